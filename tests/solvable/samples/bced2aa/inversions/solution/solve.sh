#!/bin/sh
set -eu
cp /solution/inversions.py /app/src/
