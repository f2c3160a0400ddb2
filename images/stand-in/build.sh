#!/bin/sh
# Usage: build.sh SUITE ROOTFS.tar [PYTHON]
# Makes an equivalent of python:PYTHON-slim-SUITE, or else of debian:SUITE, from this machine's own
# package sources, for sites that reach no container registry. The result trusts this machine's
# certificates: keep it local.
set -eu
suite=$1
rootfs=$2
python=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
overlay=$work/overlay
mkdir -p "$overlay/etc/apt/sources.list.d" "$overlay/etc/apt/apt.conf.d" \
    "$overlay/usr/local/share/ca-certificates" "$overlay/opt"

debian_mirror() {
    # shellcheck disable=SC2016  # apt expands the field, not the shell
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | head -n 1
}

# The same file name and layout as the official image, because Dockerfiles edit it.
add_source() {
    printf 'Types: deb\nURIs: %s\nSuites: %s\nComponents: main\nSigned-By: %s\n\n' \
        "$1" "$2" /usr/share/keyrings/debian-archive-keyring.gpg >>"$work/debian.sources"
}

[ -n "$(debian_mirror Debian)" ] || apt-get update
mirror=$(debian_mirror Debian)
if [ -z "$mirror" ]; then
    echo "apt on this machine has no Debian source to build the base from" >&2
    exit 1
fi
if [ "$suite" = sid ]; then
    add_source "$mirror" sid
else
    add_source "$mirror" "$suite $suite-updates"
    security_mirror=$(debian_mirror Debian-Security)
    [ -z "$security_mirror" ] || add_source "$security_mirror" "$suite-security"
fi
cp "$work/debian.sources" "$overlay/etc/apt/sources.list.d/"

apt-config dump | grep -iE '^Acquire::(Check-Valid-Until|Check-Date|https?::Proxy) ' \
    >"$work/apt.conf" || true
echo 'Acquire::Languages "none";' >>"$work/apt.conf"
echo 'DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";' >"$overlay/etc/apt/apt.conf.d/no-cache"

cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" \
    "$overlay/usr/local/share/ca-certificates/host.crt"
printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' >"$overlay/etc/pip.conf"
index=${PIP_INDEX_URL:-$(python3 -m pip config get global.index-url 2>/dev/null || true)}
case $index in
http://* | https://*) echo "index-url = $index" >>"$overlay/etc/pip.conf" ;;
esac

# A virtual environment at /usr/local puts python and pip where the official image has them,
# without letting conda's libraries shadow Debian's. mmdebstrap's hooks get the new root as $1.
set -- --include=ca-certificates,tzdata
if [ -n "$python" ]; then
    micromamba create --yes --quiet --always-copy --prefix "$overlay/opt/python" \
        --relocate-prefix /opt/python --channel conda-forge "python=$python"
    rm -rf "$overlay/opt/python/share/man" "$overlay/opt/python/share/doc" \
        "$overlay/opt/python/conda-meta"
    headers=include/python$python
    set -- "$@" --include=netbase \
        --customize-hook="chroot \"\$1\" env -i /opt/python/bin/python$python -m venv /usr/local" \
        --customize-hook="rm -rf \"\$1\"/usr/local/$headers" \
        --customize-hook="ln -s /opt/python/$headers \"\$1\"/usr/local/$headers" \
        --customize-hook="ln -s /opt/python/bin/python3-config \"\$1\"/usr/local/bin/"
fi
tar -C "$overlay" --owner=0 --group=0 -cf "$work/overlay.tar" etc opt usr

# shellcheck disable=SC2016  # mmdebstrap expands $1
mmdebstrap --variant=minbase \
    --aptopt="$work/apt.conf" \
    --dpkgopt='force-unsafe-io' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/info/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --customize-hook='rm -f "$1"/etc/apt/sources.list "$1"/etc/apt/sources.list.d/*' \
    --customize-hook="tar-in $work/overlay.tar /" \
    --customize-hook='chroot "$1" update-ca-certificates' \
    "$@" "$suite" "$rootfs" "$work/debian.sources"
