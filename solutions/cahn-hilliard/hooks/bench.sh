#!/bin/sh
# One BLAS thread, so that the peer's CPU time holds no spinning.
PYTHONPATH="/tests:/tests/harness:$(dirname "$0")" OPENBLAS_NUM_THREADS=1 exec python3 -B -m chbench
