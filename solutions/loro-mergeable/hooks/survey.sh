#!/bin/sh
# Usage: survey.sh HISTORIES SEED
# Runs that many generated histories on the reference. Needs a container of the image loro.
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="$hooks/../tests:/opt/upstream" exec python3 -B "$hooks/survey.py" "$@"
