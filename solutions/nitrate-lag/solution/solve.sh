#!/bin/sh
set -eu
cp -R /solution/nitratelag /solution/forecast.py /app/forecaster/
# These are for a person, and no part of a forecast.
cd /app/forecaster/nitratelag
rm cli.py plots.py summary.py
