#!/bin/sh
# The bench hook. The peer needs the host bindings to survey each installation.
set -eu
meson setup -Dbindings=enabled /tmp/host /repo/firmware >/out/meson.log
meson compile -C /tmp/host >>/out/meson.log
PYTHONPATH=/tmp/host/nav:/tests:/tests/harness OPENBLAS_NUM_THREADS=1 NUMBA_CACHE_DIR=/tmp/numba \
    exec python3 -B /repo/solutions/gnss-nav/hooks/bench.py
