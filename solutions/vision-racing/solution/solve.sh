#!/bin/sh
set -eu
rm /app/driver/driver.py
cp -R /solution/src /solution/Makefile /solution/weights.bin /app/driver/
