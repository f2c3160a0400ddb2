#!/bin/sh
# Usage: run.sh MODULE [ARGUMENT...]. Needs a container of the image torcs or torcs-lab.
set -eu
hooks=$(realpath "$(dirname "$0")")
root=$hooks/../../..
export OMP_NUM_THREADS=1
export PYTHONPATH="$hooks:$hooks/../tests:$hooks/../starter:$root/solvers/racing:$root/src"
exec python3 -B -m "$@"
