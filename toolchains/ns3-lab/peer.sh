#!/bin/sh
# Unpacks Debian forky's ns-3.48 into /opt/peer, with the libraries that it needs.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
# shellcheck disable=SC2016  # apt expands the field, not the shell
apt-get indextargets --no-release-info --format 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) forky main' |
    head -n 1 >"$work/sources.list"
set -- -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o Dir::State::status=/dev/null \
    -o Dir::Cache::Archives="$work/archives" -o APT::Sandbox::User=root
apt-get "$@" update
apt-get "$@" install -y --download-only --no-install-recommends 'libns3.48=3.48-*'
# Alone, since it depends on forky's compiler.
(cd "$work/archives" && apt-get "$@" download 'libns3-dev=3.48-*')
find "$work/archives" -name '*.deb' -exec dpkg-deb --extract {} /opt/peer \;
