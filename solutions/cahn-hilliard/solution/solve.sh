#!/bin/sh
set -eu
rm -rf /app/solver
cp -R /solution/solver /app/solver
