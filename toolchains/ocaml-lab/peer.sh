#!/bin/sh
# Unpacks Debian experimental's OCaml into /opt/peer, laid out like a built tree.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck disable=SC2016  # apt expands the field, not the shell
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | head -n 1)
mkdir -p lists/partial
for suite in sid experimental; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done >sources.list
set -- -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o APT::Sandbox::User=root
apt-get "$@" update
apt-get "$@" download libc6/sid 'ocaml=5.5.2*' 'ocaml-base=5.5.2*' \
    'libstdlib-ocaml=5.5.2*' 'libstdlib-ocaml-dev=5.5.2*'
for package in ./*.deb; do
    dpkg-deb --extract "$package" /opt/peer
done

cd /opt/peer
find usr -name '*.ml' -delete
ln -s "$(dirname "$(find usr -name stdlib.cma)")" stdlib
mkdir runtime
# Each program is started with the peer's own C library.
for program in ocamlc.opt runtime/ocamlrun; do
    cat >"$program" <<'END'
#!/bin/sh
libraries=/opt/peer/usr/lib/x86_64-linux-gnu
exec $libraries/ld-linux-x86-64.so.2 --library-path $libraries "/opt/peer/usr/bin/$(basename "$0")" "$@"
END
    chmod 755 "$program"
done
./ocamlc.opt -version
