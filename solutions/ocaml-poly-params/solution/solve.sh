#!/bin/sh
set -eu
patch -d /app/ocaml -p1 <"$(dirname "$0")/compiler.patch"
