# Records what `original` prints for each input or, with no `original`, replays it.
mkdir -p "$traces" && : >"$traces/ran"
input=$(mktemp)
cat >"$input"
# A path with nothing in it is where the answer goes. Its name may be drawn at random.
output=
for argument in "$@"; do
    case $argument in /*) [ -s "$argument" ] || output=$argument ;; esac
done
key=$({
    for argument in "$@"; do
        [ "$argument" != "$output" ] || continue
        if [ -f "$argument" ]; then cat "$argument"; else echo "$argument"; fi
    done
    cat "$input"
} | sha256sum | cut -c1-32)
if [ -n "$original" ]; then
    bash -c "$original" "$0" "$@" <"$input" | tee "$traces/$key"
    [ -z "$output" ] || cat "$output" >"$traces/${key}file"
else
    replay "$key"
    [ -z "$output" ] || replay "${key}file" >"$output"
fi
