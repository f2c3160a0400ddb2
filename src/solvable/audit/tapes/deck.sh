# Records what `original` prints for each input or, with no `original`, replays it.
mkdir -p "$traces" && : >"$traces/ran"
input=$(mktemp)
cat >"$input"
key=$({
    for argument in "$@"; do
        if [ -f "$argument" ]; then cat "$argument"; else echo "$argument"; fi
    done
    cat "$input"
} | sha256sum | cut -c1-32)
if [ -n "$original" ]; then
    bash -c "$original" "$0" "$@" <"$input" | tee "$traces/$key"
else
    replay "$key"
fi
