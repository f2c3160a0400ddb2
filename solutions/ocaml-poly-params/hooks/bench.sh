#!/bin/sh
set -eu
sh "$(dirname "$0")/build-reference.sh"
PYTHONPATH="/tests:$(dirname "$0")" exec python3 -B -m mlbench
