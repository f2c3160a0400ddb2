#!/bin/sh
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="/tests:/opt/peer" exec python3 -B "$hooks/bench.py"
