#!/bin/sh
set -eu
solution=$(cd "$(dirname "$0")" && pwd)
cd /app/loro
cp -R "$solution/crates" .
patch -p1 <"$solution/crates.patch"
