#!/bin/sh
# Usage: prepare.sh FOLDER COMMAND...
# Runs COMMAND with apt's lists in place and mmdebstrap on the PATH. A missing mmdebstrap is
# unpacked into FOLDER, so that nothing is installed on this machine.
set -eu
folder=$1
shift

# One unreachable third-party source fails the update; later steps tell if that matters.
[ -n "$(apt-get indextargets 'Origin: Debian')" ] || apt-get update || true
if ! command -v mmdebstrap >/dev/null; then
    (cd "$folder" && apt-get download mmdebstrap)
    dpkg-deb --extract "$folder"/mmdebstrap_*.deb "$folder/mmdebstrap"
    PATH=$folder/mmdebstrap/usr/bin:$PATH
fi
exec "$@"
