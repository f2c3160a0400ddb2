#!/bin/sh
# Usage: survey.sh MODELS SEED
# Runs that many generated models on the reference. Needs a container of the image minizinc.
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="$hooks/../tests:/opt/upstream" exec python3 -B "$hooks/survey.py" "$@"
