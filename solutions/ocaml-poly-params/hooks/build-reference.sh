#!/bin/sh
# Turns the starter of this container into the reference.
set -eu
echo "Bootstrapping the reference" >&2
sh "$(dirname "$0")/../solution/solve.sh" >/dev/null
ocaml-rebuild >/tmp/build.log 2>&1 || { tail -n 40 /tmp/build.log >&2; exit 1; }
grep Fixpoint /tmp/build.log >&2
