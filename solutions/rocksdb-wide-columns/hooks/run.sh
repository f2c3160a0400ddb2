#!/bin/sh
# Usage: run.sh bench | run.sh survey SEED OPERATIONS
# Needs a container of the image rocksdb-lab.
set -eu
hooks=$(dirname "$0") module=$1
shift
PYTHONPATH="/tests:$hooks/../tests:$hooks:/opt/upstream" exec python3 -B -m "wclab.$module" "$@"
