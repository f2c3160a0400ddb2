#!/bin/sh
# Usage: fetch_headers.sh FOLDER
# Takes the headers that a module needs from TORCS's source archive, and nothing else.
set -eu
folder=$1
sha256=e496ded17dcae1698abe43bb7b564f7d48082f9bbebd127b0cabb0107191bbbf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck disable=SC2016  # apt expands the field, not the shell
for mirror in $(apt-get indextargets --no-release-info --format '$(REPO_URI)' | uniq); do
    /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file \
        "${mirror}pool/main/t/torcs/torcs_1.3.7%2Bdfsg.orig.tar.xz" "$work/source.tar.xz" \
        "SHA256:$sha256" && break
done
tar -xf "$work/source.tar.xz" -C "$work" --strip-components 2 --wildcards '*/src/*.h'
mkdir -p "$folder/tmath"
cd "$work"
cp interfaces/*.h libs/tgf/tgf.h libs/robottools/robottools.h linux/osspec.h "$folder"
cp libs/math/*.h "$folder/tmath"
