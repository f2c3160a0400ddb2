#!/bin/sh
# Run in the unpacked archive. Lists its sources for project/CMakeLists.txt, and configures that.
set -eu
project=$(dirname "$0")/project
rm -r docs java
# The second list is what upstream's Makefile adds on Linux.
sed -n '/^LIB_SOURCES =/,/^$/p; /^RANGE_TREE_SOURCES =/,/^$/p' src.mk | grep -o '[^ ]*\.cc' |
    grep -v '^port/win/\|^util/build_version' >"$project/library.txt"
find . -name '*.cc' -printf '%P\n' | sort >"$project/released.txt"
cmake -S "$project" -B build -G Ninja -DTREE="$PWD" -DCMAKE_CXX_COMPILER=clang++-19
