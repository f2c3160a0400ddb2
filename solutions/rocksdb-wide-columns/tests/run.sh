#!/bin/sh
# Runs a module of wcverifier, from where the submission cannot shadow an import.
cd /
PYTHONPATH=/tests exec python3 -P -B -m "$@"
