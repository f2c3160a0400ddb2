#!/bin/sh
set -eu
solution=$(cd "$(dirname "$0")" && pwd)
cd /app
cp -R "$solution/rocksdb" .
patch -p1 <"$solution/edits.patch"
