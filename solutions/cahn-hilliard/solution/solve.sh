#!/bin/sh
set -eu
rm -rf /app/solver
mkdir /app/solver
cd /app/solver
cp -R /solution/solver src
# Two units of about equal cost, so that Eigen is parsed twice and not once a file.
for file in src/*.cpp; do
    [ "$file" = src/helmholtz.cpp ] && unit=factors.cpp || unit=rest.cpp
    echo "#include \"$file\"" >>"$unit"
done
