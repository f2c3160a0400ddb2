#!/bin/sh
set -eu
rm -rf /app/engine
cp -R /solution/engine /app/engine
