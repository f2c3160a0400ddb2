#!/bin/sh
# Usage: fetch.sh REGISTRY PACKAGE VERSION FILE SHA256 FOLDER
# Unpacks a project's source into FOLDER: FILE from supplied/ beside this script if it is there,
# or else from the registry that the image is set up for. The checksum vouches for either.
set -eu
registry=$1 package=$2 version=$3 file=$4 sha256=$5 folder=$6
archive=$(dirname "$0")/supplied/$file
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

refuse() {
    echo "$1. To supply it, put $file (SHA-256 $sha256) in the task's source/" >&2
    exit 1
}

# Straight from the pool, which serves every suite and needs no index and no .dsc file.
from_debian() {
    # shellcheck disable=SC2016  # apt expands the field, not the shell
    mirrors=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | uniq)
    initial=$(echo "$package" | sed -E 's/^(lib.|.).*/\1/')
    for mirror in $mirrors; do
        for component in main contrib non-free; do
            /usr/lib/apt/apt-helper -o APT::Sandbox::User=root download-file \
                "${mirror}pool/$component/$initial/$package/$(echo "$file" | sed 's/+/%2B/g')" \
                "$work/$file" && return
        done
    done
    return 1
}

# With the hash, since pip runs the package's build back end to read its metadata.
from_pypi() {
    echo "$package==$version --hash=sha256:$sha256" >"$work/requirements.txt"
    python3 -m pip download --no-cache-dir --no-deps --no-binary "$package" --require-hashes \
        -r "$work/requirements.txt" -d "$work"
}

# `cargo info` downloads this crate alone. Resolving its dependencies could fetch a later release
# of the same project, and with it upstream's own solution.
from_cargo() {
    (cd "$work" && cargo info "$package@$version") &&
        cp "${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$file" "$work"
}

if [ ! -f "$archive" ]; then
    archive=$work/$file
    "from_$registry" || refuse "$registry did not give $package $version with this checksum"
    [ -f "$archive" ] || refuse "$registry calls it otherwise; set file to one of: $(ls -m "$work")"
fi
echo "$sha256  $archive" | sha256sum --check --status || refuse "$file has another checksum"
mkdir -p "$work/unpacked" "$folder"
python3 -c 'import shutil, sys; shutil.unpack_archive(*sys.argv[1:], "tar", filter="data")' \
    "$archive" "$work/unpacked"
# Most archives hold one folder, named after the release.
top=$work/unpacked
if [ "$(find "$top" -mindepth 1 -maxdepth 1 | wc -l)" = 1 ]; then
    top=$(find "$top" -maxdepth 1 -type d | tail -n 1)
fi
cp --archive "$top/." "$folder"
chmod -R a+rX "$folder"
