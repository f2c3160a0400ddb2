#!/bin/sh
# Sets the reference beside the unpatched PyTensor and the peer.
set -eu
hooks=$(cd "$(dirname "$0")" && pwd)
reference=$(mktemp -d)
cp -R /opt/pytensor/pytensor "$reference"
(cd "$reference" && sh "$hooks/../solution/solve.sh" >/dev/null)
cd /
export OMP_NUM_THREADS=1 PYTENSOR_FLAGS=cxx=,linker=vm
PYTHONPATH=$hooks:/tests:/opt/pytensor exec python3 -P -B -m ptbench "$reference"
