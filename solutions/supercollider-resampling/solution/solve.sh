#!/bin/sh
set -eu
solution=$(cd "$(dirname "$0")" && pwd)
cd /app/supercollider
cp -R "$solution/supercollider/." .
patch -p1 <"$solution/edits.patch"
