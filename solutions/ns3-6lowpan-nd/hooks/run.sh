#!/bin/sh
# Usage: run.sh bench | run.sh survey SEED NETWORKS
# Needs a container of the image ns3-lab.
set -eu
hooks=$(dirname "$0") module=$1
shift
sh "$hooks/build-reference.sh"
PYTHONPATH="/tests:$hooks/../tests:$hooks:/opt/upstream" exec python3 -B -m "ndlab.$module" "$@"
