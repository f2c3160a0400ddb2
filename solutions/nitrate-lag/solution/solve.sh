#!/bin/sh
set -eu
cp -R /solution/nitratelag /solution/forecast.py /app/forecaster/
