#!/bin/sh
set -eu
hooks=$(dirname "$0")
export OPENBLAS_NUM_THREADS=1 PYTHONPATH="/tests:$hooks:$hooks/../../../solvers/nitrate"
exec python3 -B -m nlbench
