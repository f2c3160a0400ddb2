#!/bin/sh
# Runs a module of nlverifier, from where the submission cannot shadow an import.
cd /
OPENBLAS_NUM_THREADS=1 PYTHONPATH=/tests:/tests/library exec python3 -P -B -m "$@"
