#!/bin/sh
set -eu
hooks=$(dirname "$0")
sh "$hooks/build-reference.sh"
PYTHONPATH="/tests:/opt/toolchains/haxe/suites:$hooks" exec python3 -B -m hxbench
