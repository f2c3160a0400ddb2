#!/bin/sh
# Leaves the driver in /tmp/model for the unpatched crate, and in /tmp/reference for the reference.
set -eu
task=$(dirname "$0")/..
export PYTHONPATH="$task/tests:/opt/upstream"
echo "Building the reference" >&2
python3 -B -m loroverifier.driver /tmp/model model
sh "$task/solution/solve.sh" >/dev/null
(cd /app/loro && cargo build --quiet --frozen --features loro/jsonpath -p loro --release)
python3 -B -m loroverifier.driver /tmp/reference feature
