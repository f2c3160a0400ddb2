#!/bin/sh
# Applies the reference to the PyTensor sources in the current folder.
set -eu
solution=$(dirname "$0")
patch -p1 <"$solution/pytensor.patch"
cp -R "$solution/assumptions" pytensor/assumptions
