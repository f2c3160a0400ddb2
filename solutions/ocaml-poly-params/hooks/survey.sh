#!/bin/sh
# Usage: survey.sh PROGRAMS SEED
# Runs that many generated programs on the reference, and then all of OCaml's own tests.
# Needs a container of the image ocaml.
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="$hooks/../tests:/opt/upstream" python3 -B "$hooks/survey.py" "$@"
ocaml-tests '*'
