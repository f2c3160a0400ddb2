#!/bin/sh
# Runs one of the verifier's modules. -P keeps the submission's folder off the import path.
cd /
PYTHONPATH=/tests:/tests/harness OPENBLAS_NUM_THREADS=1 exec python3 -P -B -m "$@"
