# shellcheck shell=bash
# The tools' side in the container. tools.py calls these functions, and reads what they print:
# a line of fields, then content. An ordinary command starts no program but itself and one `cat`.

hash cat

# save_command COMMAND: sets `folder` to the first that has room for it. In a file, a command can
# have any length, and its `pkill -f` does not find itself.
save_command() {
    for folder in {/tmp,/var/tmp,/dev/shm}/.solvable-$UID; do
        { [[ -d $folder ]] || mkdir -p "$folder"; } &&
            printf '%s\n' "$1" >"$folder/command" && : >"$folder/output" && return
    done
}

# collect KEPT_MB: copies that much of its input, and after that only the very end.
collect() {
    trap '' XFSZ
    ulimit -S -f $(($1 << 10))
    cat && return
    ulimit -S -f hard
    printf '\n[cut at %d MB; the end follows]\n' "$1"
    tail -c 65536
}

# launch NAME KEPT_MB: prints the command's process group, and later its exit status. It ends once
# the command and its background jobs have all closed their output.
launch() {
    exec 4> >(exec >>"$folder/output" && collect "$2")
    local collector=$!
    set -m
    SOLVABLE_COMMAND=$1 "$BASH" "$folder/command" </dev/null >&4 2>&4 4>&- &
    set +m
    exec 4>&-
    echo $!
    wait $!
    echo $?
    wait "$collector" || sleep 0.1 # Before 4.4, bash cannot wait for it.
}

is_marked() {
    local variable
    while IFS= read -r -d '' variable; do
        [[ $variable == "SOLVABLE_COMMAND=$2" ]] && return
    done <"/proc/$1/environ"
    return 1
}

# doom_more NAME: adds to `doomed`, and fails if there was none to add. `timeout` and `setsid` leave
# the group, so descendants and whatever inherited the command's mark go too. Each is stopped when
# found, so that none forks meanwhile.
doom_more() {
    local name=$1 found=0 entry line pid parent group
    for entry in /proc/[0-9]*; do
        pid=${entry#/proc/} line=
        [[ ${doomed[$pid]} ]] && continue
        IFS= read -r -d '' line <"$entry/stat"
        [[ $line ]] || continue
        set -- ${line##*) }
        parent=$2 group=$3
        if [[ ${doomed[$parent]} || ${doomed[$group]} ]] || is_marked "$pid" "$name"; then
            doomed[$pid]=1
            kill -STOP "$pid" && found=1
        fi
    done
    ((found))
}

# end_command NAME [GROUP]
end_command() {
    local -A doomed=()
    [[ $2 ]] && doomed[$2]=1 && kill -STOP -- "-$2"
    while doom_more "$1"; do :; done
    kill -KILL "${!doomed[@]}"
    # One may have forked after all: the kernel resumes a stopped group when it is orphaned.
    while doom_more "$1"; do kill -KILL "${!doomed[@]}"; done
}

# show_output NAME SHOWN_BYTES STATUS IS_OPEN <OUTPUT: all of it, or its two ends and its place.
show_output() {
    local name=$1 half=$(($2 / 2)) status=$3 is_open=$4 text size path=-
    # `read` fails if the file ends before the limit, and before any null byte.
    if ((!is_open)) && ! LC_ALL=C IFS= read -r -d '' -n $((2 * half)) text; then
        printf '%s 0 0 -\n%s' "$status" "$text"
        return
    fi
    mv "$folder/output" "$folder/$name.log" && path=$folder/$name.log
    size=$(wc -c </dev/stdin)
    echo "$status $is_open $((size)) $path"
    if ((size > 2 * half)); then
        head -c "$half" </dev/stdin
        tail -c "$half" </dev/stdin
    else
        head -c $((size)) </dev/stdin
    fi
}

# run_command NAME SHOWN_BYTES KEPT_MB TIMEOUT_S COMMAND
run_command() {
    local folder group status
    save_command "$5" || { echo unsaved 0 0 -; return; }
    {
        read -r -u 3 group
        read -r -u 3 -t "$4" status
        if (($? > 128)); then
            end_command "$1" "$group"
            read -r -u 3 -t 5
            status=timeout
        elif [[ ! $status ]]; then
            end_command "$1" "$group"
            status=lost
        fi
        read -r -u 3 -t 0.5
        show_output "$1" "$2" "$status" $(($? > 128))
    } <"$folder/output" 3< <(launch "$1" "$3" </dev/null)
}

# recover_command NAME SHOWN_BYTES: for a command that has ended the shell that watched it.
recover_command() {
    local folder
    end_command "$1"
    for folder in {/tmp,/var/tmp,/dev/shm}/.solvable-$UID; do
        show_output "$1" "$2" lost 0 <"$folder/output" && return
    done
    echo lost 0 0 -
}

home_folder() {
    printf '\n%s' ~
}

# describe_file PATH: what it is, and for a file its size and first bytes.
describe_file() {
    if [[ ! -e $1 ]]; then echo missing 0
    elif [[ -d $1 ]]; then echo folder 0
    elif [[ ! -f $1 ]]; then echo special 0
    elif [[ ! -r $1 ]]; then echo forbidden 0
    else echo file $(($(wc -c <"$1"))); head -c 1024 <"$1"
    fi
}

# read_lines PATH FIRST COUNT MOST_BYTES: the number of lines in the file, then those asked for.
read_lines() {
    echo $(($(wc -l <"$1") + $(tail -c 1 <"$1" | tr -d '\n' | wc -c)))
    tail -n "+$2" <"$1" | head -n "$3" | head -c "$4"
}

# read_bytes PATH MOST_BYTES
read_bytes() {
    echo
    head -c "$2" <"$1"
}
