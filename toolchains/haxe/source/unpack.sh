#!/bin/sh
# Usage: unpack.sh FOLDER
# Unpacks Haxe's source: the tarball beside this script if there is one, else Debian's.
set -eu
name=haxe_4.3.7.orig.tar.gz
sha256=74fc28aa722057abccb2948f0004ea9af61b62e986e42f79e0adce5a6b9d6490
tarball=$(dirname "$0")/$name
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

refuse() {
    echo "$1. Put $name (SHA-256 $sha256) in toolchains/haxe/source/" >&2
    exit 1
}

# The checksum vouches for the tarball, so the suite's signing key is not needed.
download() {
    mkdir "$work/sources" "$work/lists"
    sed -e '/^$/,$d' -e 's/^Types:.*/Types: deb-src/' -e 's/^Suites:.*/Suites: forky/' \
        -e 's/^Signed-By:.*/Trusted: yes/' /etc/apt/sources.list.d/debian.sources \
        >"$work/sources/forky.sources"
    set -- -o Dir::Etc::SourceParts="$work/sources" -o Dir::State::Lists="$work/lists" \
        -o APT::Sandbox::User=root
    apt-get "$@" update && (cd "$work" && apt-get "$@" source --download-only haxe)
}

if [ ! -f "$tarball" ]; then
    tarball=$work/$name
    download && [ -f "$tarball" ] || refuse "Debian's forky suite did not give Haxe 4.3.7"
fi
echo "$sha256  $tarball" | sha256sum --check --status || refuse "$name has another checksum"
mkdir -p "$1"
tar -xzf "$tarball" -C "$1" --strip-components=1 --no-same-owner
