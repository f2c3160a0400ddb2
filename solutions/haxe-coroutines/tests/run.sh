#!/bin/sh
# Runs a module of hxverifier, from where the submission cannot shadow an import.
cd /
PYTHONPATH=/tests:/opt/toolchains/haxe/suites exec python3 -P -B -m "$@"
