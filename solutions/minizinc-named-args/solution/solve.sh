#!/bin/sh
set -eu
solution=$(cd "$(dirname "$0")" && pwd)
cd /app
cp -R "$solution/minizinc" .
patch -p1 <"$solution/compiler.patch"
