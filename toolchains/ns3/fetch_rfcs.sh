#!/bin/sh
# Puts the RFCs that the task rests on into /opt/rfc, from Debian's non-free doc-rfc packages.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck disable=SC2016  # apt expands the field, not the shell
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | head -n 1)

unpack() {
    file=$1_20230121-1_all.deb
    /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file \
        "${mirror}pool/non-free/d/doc-rfc/$file" "$work/$file" "SHA256:$2"
    dpkg-deb --fsys-tarfile "$work/$file" | tar -x -C "$work" --wildcards '*-standard/*.txt.gz'
}

unpack doc-rfc-std b9bfead1a230da198ab96ce70cc9fbb64dc600d914c1504eeb4c19e29f95734b
unpack doc-rfc-std-proposed b34f60b4bee98891524a2c2508f3d4dcb1e1468a2bd26e0a5f5aecf95806eea0
mkdir /opt/rfc
for number in 4861 4862 4944 6282 6775 7400 8505; do
    zcat "$work"/usr/share/doc/RFC/*-standard/"rfc$number.txt.gz" >"/opt/rfc/rfc$number.txt"
done
