#!/bin/sh
# Usage: run.sh bench | run.sh survey SEED GRAPHS
# Needs a container of the image supercollider-lab.
set -eu
task=$(cd "$(dirname "$0")/.." && pwd)
echo "Building the reference" >&2
sh "$task/solution/solve.sh" >/dev/null
log=$(ninja -C /app/supercollider/build -j "$(nproc)" servers 2>&1) || { echo "$log" >&2; exit 1; }
module=sclab.$1
shift
PYTHONPATH="/tests:$task/tests:$task/hooks:/opt/upstream" exec python3 -B -m "$module" "$@"
