#!/bin/sh
# Turns the starter of this container into the reference.
set -eu
echo "Building the reference" >&2
sh "$(dirname "$0")/../solution/solve.sh" >/dev/null
ninja -C /app/minizinc/build -j "$(nproc)" >/tmp/build.log 2>&1 || { cat /tmp/build.log >&2; exit 1; }
