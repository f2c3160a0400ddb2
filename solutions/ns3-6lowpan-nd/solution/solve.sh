#!/bin/sh
set -eu
solution=$(cd "$(dirname "$0")" && pwd)
cd /app
cp -R "$solution/ns-3" .
patch -p1 <"$solution/module.patch"
