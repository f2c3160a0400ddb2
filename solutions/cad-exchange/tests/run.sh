#!/bin/sh
# Runs a module of cadverifier, from where the submission cannot shadow an import.
cd /
PYTHONPATH=/tests:/tests/harness exec python3 -P -B -m "$@"
