# shellcheck shell=bash
# A checkpoint's side in the container, run as root. With every other process stopped, it lists
# those processes and all files, reads the names of the files to save, and writes them as tar.
# Each record ends in a null byte, and each list in an empty record.

export LC_ALL=C
cd / || exit
for tool in find tar; do
    type "$tool" >/dev/null 2>&1 || { echo "the container has no $tool" >&2; exit 1; }
done

# Twice, for what forked meanwhile. Children go on before their parents, so that no shell sees a
# job of its own stopped. A process that was stopped already stays so.
stopped=()
trap 'for ((i = ${#stopped[@]} - 1; i >= 0; i--)); do kill -CONT "${stopped[i]}"; done 2>/dev/null' EXIT
trap 'exit 1' HUP PIPE TERM
seen=([1]=1 [$$]=1)
for _ in 1 2; do
    for entry in /proc/[0-9]*; do
        pid=${entry#/proc/} line=
        IFS= read -r -d '' line <"$entry/stat"
        [[ ${seen[pid]} || ${line##*) } != [RSD]* ]] || seen[pid]=new
    done
    for pid in "${!seen[@]}"; do
        [[ ${seen[pid]} == new ]] && seen[pid]=1 && kill -STOP "$pid" && stopped+=("$pid")
    done
done 2>/dev/null
printf '%(%s)T %s\0' -1 "${stopped[*]}"

# Volumes and /dev/shm too, but not the kernel's own folders.
roots=(/)
while read -r _ point _ options _; do
    printf -v point %b "${point//\\/\\0}"
    case $point in
    /dev/shm) roots+=("$point") ;;
    / | /proc | /proc/* | /sys | /sys/* | /dev | /dev/*) ;;
    *) [[ -d $point && $options == rw* ]] && roots+=("$point") ;;
    esac
done </proc/mounts

kinds=(-xdev \( -type f -o -type d -o -type l -o -type p \))
format=()
if find / -maxdepth 0 -printf '' 2>/dev/null; then
    find "${roots[@]}" "${kinds[@]}" -printf '%D:%i %n %C@ %s %M %U %G %T@ %p\0' 2>/dev/null
else # BusyBox
    find "${roots[@]}" "${kinds[@]}" -exec stat -c '%d:%i %h %Z %s %A %u %g %Y %n' {} + 2>/dev/null |
        tr -s '\n' '\0'
fi
printf '\0'

names=()
while IFS= read -r -d '' name && [[ $name ]]; do names+=(".$name"); done
((${#names[@]})) || exit 0
[[ $(tar --version 2>&1) == *GNU* ]] && format=(--format=posix --numeric-owner --no-unquote)
while ((${#names[@]} > ${next:=0})); do
    tar -cf - "${format[@]}" --no-recursion -- "${names[@]:next:400}"
    (($? <= 1)) || exit 1 # 1 is for a file that changed as it was read.
    next=$((next + 400))
done
