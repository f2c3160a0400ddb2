#!/bin/sh
# Runs a module of ptverifier. The PyTensor that it imports is the pristine one, never the submission.
cd /
export OMP_NUM_THREADS=1 PYTENSOR_FLAGS=cxx=,linker=vm
PYTHONPATH=/tests:/opt/pytensor exec python3 -P -B -m "$@"
