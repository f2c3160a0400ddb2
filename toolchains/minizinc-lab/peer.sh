#!/bin/sh
# Unpacks Debian unstable's MiniZinc into /opt/peer, with the libraries that it needs.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck disable=SC2016  # apt expands the field, not the shell
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | head -n 1)
mkdir -p "$work/lists/partial" "$work/archives/partial"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"
: >"$work/status"
set -- -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" \
    -o Dir::Cache::Archives="$work/archives" -o APT::Sandbox::User=root
apt-get "$@" update
apt-get "$@" install -y --download-only --no-install-recommends 'minizinc=2.10.0*'
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" /opt/peer
done

# Each program gives way to a script that starts it with the peer's own C library.
mkdir /opt/peer/programs
for program in minizinc fzn-gecode; do
    mv "/opt/peer/usr/bin/$program" /opt/peer/programs
    cat >"/opt/peer/usr/bin/$program" <<'END'
#!/bin/sh
libraries=/opt/peer/usr/lib/x86_64-linux-gnu
MZN_STDLIB_DIR=/opt/peer/usr/share/minizinc exec $libraries/ld-linux-x86-64.so.2 \
    --library-path $libraries:$libraries/blas:$libraries/lapack "/opt/peer/programs/$(basename "$0")" "$@"
END
    chmod 755 "/opt/peer/usr/bin/$program"
done
echo 'var 1..2: x;' | /opt/peer/usr/bin/minizinc --solver gecode -
