#!/bin/sh
# Checks types with the reference inside a patched copy of PyTensor, whose own types are not strict.
set -eu
task=$(cd "$(dirname "$0")/.." && pwd)
patched=$(mktemp -d)
cp -R /opt/pytensor/pytensor "$patched"
(cd "$patched" && sh "$task/solution/solve.sh" >/dev/null)
cat "$MYPY_CONFIG" - >"$patched/mypy.ini" <<'END'
[mypy-pytensor.*,scipy.*,numba.*]
follow_imports = skip
ignore_missing_imports = True
[mypy-pytensor.assumptions.*]
follow_imports = normal
END
MYPYPATH="$patched:$MYPYPATH" \
    find "$patched/pytensor/assumptions" "$task/tests" "$task/hooks" toolchains/pytensor/suites \
    -name '*.py' -exec mypy --config-file "$patched/mypy.ini" \
    --allow-untyped-decorators --allow-subclassing-any {} +
