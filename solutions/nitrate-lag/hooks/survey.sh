#!/bin/sh
# Usage: survey.sh SEEDS FIRST_SEED. Needs a container of the image hydro-lab.
set -eu
hooks=$(dirname "$0")
root=$hooks/../../..
export OPENBLAS_NUM_THREADS=1 PYTHONPATH="$hooks/../tests:$root/solvers/nitrate:$root/src"
exec python3 -B "$hooks/survey.py" "$@"
