#!/bin/sh
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="/tests:$hooks" exec python3 -B -m mzbench
