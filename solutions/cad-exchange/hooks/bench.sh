#!/bin/sh
PYTHONPATH="/tests:/tests/harness:$(dirname "$0")" exec python3 -B -m cadbench
