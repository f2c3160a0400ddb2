#!/bin/sh
# Turns the starter of this container into the reference, and links /app/driver against it.
set -eu
task=$(dirname "$0")/..
echo "Building the reference" >&2
sh "$task/solution/solve.sh" >/dev/null
ninja -C /app/ns-3/cmake-cache -j "$(nproc)" libsixlowpan >/tmp/build.log 2>&1 || { cat /tmp/build.log >&2; exit 1; }
ns3-link -O1 -o /app/driver "$task/tests/driver/driver.cc"
