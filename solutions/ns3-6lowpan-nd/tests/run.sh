#!/bin/sh
# Runs a module of ndverifier, from where the submission cannot shadow an import.
cd /
PYTHONPATH=/tests exec python3 -P -B -m "$@"
