#!/bin/sh
# Usage: survey.sh PROGRAMS SEED
# Runs that many generated programs on the reference. Needs a container of the image haxe.
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="$hooks/../tests:/opt/toolchains/haxe/suites" exec python3 -B "$hooks/survey.py" "$@"
