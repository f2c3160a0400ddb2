#!/bin/sh
# Runs a module of vrverifier, from where the submission cannot shadow an import.
cd /
OMP_NUM_THREADS=1 PYTHONPATH=/tests exec python3 -P -B -m "$@"
