#!/bin/sh
# Applies the reference to the CadQuery sources in the current folder.
set -eu
solution=$(dirname "$0")
patch -p1 <"$solution/cadquery.patch"
cp -R "$solution/exchange" cadquery/occ_impl/exchange
