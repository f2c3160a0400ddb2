#!/bin/sh
# Usage: record.sh SUITE-FOLDER RECORDING [HIDDEN-PATTERN...] -- COMMAND...
# Keeps what each command prints on the unpatched project. As in a verifier, the commands run
# unprivileged, in a copy of the folder that they can only add to.
set -eu
source=$1 recording=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
folder=$work/$(basename "$source")
cp --archive "$source" "$folder"
find "$folder" -type d -exec chmod 1777 {} +
mkdir -m 1777 "$work/.home"
while [ "$1" != -- ]; do
    find "$folder" -type f -name "$1" -delete
    shift
done
shift

mkdir -p "$recording"
number=0
for command; do
    echo "Recording $(basename "$recording"): $command"
    status=0
    setpriv --reuid=65534 --regid=65534 --clear-groups env --chdir="$folder" HOME="$work/.home" \
        sh -c "$command" </dev/null >"$recording/$number.stdout" 2>"$recording/$number.stderr" ||
        status=$?
    echo "$status" >"$recording/$number.status"
    number=$((number + 1))
done
