#!/bin/sh
# Puts the dependencies of the workspace in this folder into /opt/vendor, and has Cargo use them.
set -eu
registry="${CARGO_HOME:-$HOME/.cargo}/registry"
settings=$(cargo vendor --locked --respect-source-config /opt/vendor)
mkdir .cargo
echo "$settings" >.cargo/config.toml

cd /opt/vendor
# These crates compile their READMEs, which their manifests have Cargo 1.85 leave out.
for crate in append-only-bytes generic-btree; do
    cp "$registry"/src/*/"$crate"-*/README.md "$crate"
done
# One module of heapless needs Rust 1.87, and nothing here uses it.
sed -i '/^pub .*c_string/d' heapless/src/lib.rs
sed -i 's|"src/lib.rs":"[0-9a-f]*",||' heapless/.cargo-checksum.json
chmod -R a+rX .
rm -rf "$registry"
