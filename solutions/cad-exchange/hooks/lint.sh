#!/bin/sh
# Checks types with the reference inside a patched copy of CadQuery, where it runs.
set -eu
task=$(cd "$(dirname "$0")/.." && pwd)
patched=$(mktemp -d)
cp -R /opt/cadquery/cadquery "$patched"
(cd "$patched" && sh "$task/solution/solve.sh" >/dev/null)
MYPYPATH="$patched:$MYPYPATH" \
    find "$patched/cadquery/occ_impl/exchange" "$task" -name solution -prune -o -name '*.py' \
    -exec mypy --config-file "$MYPY_CONFIG" {} +
