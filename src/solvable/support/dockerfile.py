"""Read a Dockerfile as a builder does, and rewrite the images that it starts from."""

import platform
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

_DEFAULT_REGISTRY = "docker.io"
_DIRECTIVES = re.compile(r"(?:[ \t]*#[ \t]*\w+[ \t]*=.*\n)*")
_BACKTICK_ESCAPE = re.compile(r"#[ \t]*escape[ \t]*=[ \t]*`", re.IGNORECASE)
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S)++""")
_HEREDOC = re.compile(r"""\d*<<(?P<dash>-?)(?P<quote>["']?)(?P<name>[^<"']+)(?P=quote)""")
_VARIABLE = re.compile(r"\$\{(\w+)(?:(:?[-+]|##?|%%?)([^{}]*))?\}")
_NATIVE_PLATFORM = re.compile(r"""--platform=["']?\$\{?(BUILD|TARGET)PLATFORM\b""", re.IGNORECASE)


@dataclass(frozen=True)
class _Heredoc:
    """`text` has the closing line too."""

    word: str
    text: str
    body: str
    is_quoted: bool


@dataclass(frozen=True)
class _Instruction:
    """`line` has its continuations joined. A comment or an empty line has no keyword."""

    source: str
    line: str = ""
    heredocs: tuple[_Heredoc, ...] = ()

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.line)

    @property
    def keyword(self) -> str:
        return "".join(self.words[:1]).upper()


def _instructions(dockerfile: str) -> Iterator[_Instruction]:
    directives = _DIRECTIVES.match(dockerfile)
    escape = "`" if directives and _BACKTICK_ESCAPE.search(directives[0]) else "\\"
    all_lines = re.findall(r".*\n|.+", dockerfile)
    lines, whole_lines = iter(all_lines), {line.lstrip("\t").rstrip("\r\n") for line in all_lines}
    for source in lines:
        if _is_blank(source):
            yield _Instruction(source)
            continue
        line = source.rstrip()
        while line.endswith(escape) and (following := next(lines, "")):
            source += following
            if not _is_blank(following):
                line = line[:-1] + following.rstrip()
        words = _WORD.findall(line)
        takes_heredocs = words[0].upper() in ("RUN", "COPY", "ADD", "ONBUILD")
        openings = filter(None, map(_HEREDOC.fullmatch, words if takes_heredocs else ()))
        # What no line closes is the shell's own, as in $((1 <<2)).
        heredocs = tuple(_read_heredoc(o, lines) for o in openings if o["name"] in whole_lines)
        yield _Instruction(source + "".join(h.text for h in heredocs), line, heredocs)


def _is_blank(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def _read_heredoc(opening: re.Match[str], lines: Iterator[str]) -> _Heredoc:
    text = body = ""
    for line in lines:
        text += line
        content = line.lstrip("\t") if opening["dash"] else line
        if content.rstrip("\r\n") == opening["name"]:
            break
        body += content
    return _Heredoc(opening[0], text, body, bool(opening["quote"]))


def _expand(word: str, variables: Mapping[str, str]) -> str:
    """Innermost variables first, as in ${A:-${B}}."""

    def value_of(match: re.Match[str]) -> str:
        value, operator, operand = variables.get(match[1], ""), match[2] or "", match[3]
        is_set = bool(value) or (operator[:1] != ":" and match[1] in variables)
        if operator.endswith("-"):
            value = value if is_set else operand
        elif operator.endswith("+"):
            value = operand if is_set else ""
        elif operator:
            value = _trimmed(value, operator, operand)
        return value.replace("$", "")

    word, count = re.sub(r"\$(\w+)", r"${\1}", re.sub("[\"']", "", word)), 1
    while count:
        word, count = _VARIABLE.subn(value_of, word)
    return word


def _trimmed(value: str, operator: str, pattern: str) -> str:
    cuts = [(value[:index], value[index:]) for index in range(len(value) + 1)]
    if operator[0] == "%":
        cuts = [(end, start) for start, end in reversed(cuts)]
    kept = [rest for cut, rest in cuts if fnmatchcase(cut, pattern)] or [value]
    return kept[-1] if len(operator) == 2 else kept[0]


def _platform_variables() -> dict[str, str]:
    machine = platform.machine().lower()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    values = {"PLATFORM": f"linux/{processor}", "OS": "linux", "ARCH": processor}
    return {side + key: value for side in ("BUILD", "TARGET") for key, value in values.items()}


def replace_bases(
    dockerfile: str,
    replace: Callable[[str], str],
    *,
    replace_copied: Callable[[str], str] = str,
    build_arguments: Mapping[str, str] | None = None,
) -> str:
    """Pass the image of each FROM through `replace`, except `scratch` and earlier stages.

    Images that `COPY --from` names go through `replace_copied`.
    """
    instructions = list(_instructions(dockerfile))
    variables, given = _platform_variables(), build_arguments or {}
    stages, has_begun, parts = {"scratch"}, False, []
    all_stages = {i.words[-1].lower() for i in instructions if i.keyword == "FROM" and i.words[2:]}

    def copied(option: re.Match[str]) -> str:
        is_stage = option[2].isdecimal() or option[2].lower() in all_stages
        return option[0] if is_stage else option[1] + replace_copied(option[2])

    for instruction in instructions:
        source, words = instruction.source, instruction.words[1:]
        options = [word for word in words if word.startswith("--")]
        if instruction.keyword == "ARG" and not has_begun:
            for name, equals, default in (word.partition("=") for word in words):
                if name in given or equals:
                    variables[name] = given.get(name, _expand(default, variables))
        elif instruction.keyword == "FROM" and words[len(options) :]:
            has_begun = True
            image, *naming = words[len(options) :]
            image = _expand(image, variables)
            if image and image.lower() not in stages:
                image = replace(image)
            stages.update(name.lower() for name in naming[1:])
            # The native platform is the default, and older builders lack its variables.
            options = [option for option in options if not _NATIVE_PLATFORM.match(option)]
            line = " ".join([instruction.words[0], *options, image, *naming])
            source = line + "\n" * source.count("\n") if image else source
        elif instruction.keyword == "COPY" and not instruction.heredocs:
            source = re.sub(r"(\s--from=)([\w./:@-]+)(?=\s)", copied, source, count=1)
        parts.append(source)
    return "".join(parts)


def has_heredocs(dockerfile: str) -> bool:
    return any(instruction.heredocs for instruction in _instructions(dockerfile))


def without_heredocs(dockerfile: str) -> str:
    """For builders that predate them: each becomes a RUN of one line, with the same effect."""
    parts, stage, users = [], "", dict[str, str]()
    for instruction in _instructions(dockerfile):
        words = [word.lower() for word in instruction.words[1:] if not word.startswith("--")]
        if instruction.keyword == "FROM" and words:
            stage = words[-1] if words[1:] else ""
            users[stage] = users.get(words[0], "")
        elif instruction.keyword == "USER":
            users[stage] = instruction.line
        if not instruction.heredocs or instruction.keyword == "ONBUILD":
            parts.append(instruction.source)
            continue
        script = _run_script if instruction.keyword == "RUN" else _copy_script
        escaped = "".join(
            chr(byte) if re.fullmatch(rb"[\w ./=:,+-]", bytes([byte])) else f"\\0{byte:03o}"
            for byte in script(instruction).encode()
        )
        line = f"RUN eval \"$(printf '%b' '{escaped}')\""
        if instruction.keyword != "RUN" and users.get(stage):  # COPY writes as root.
            line = f"USER 0:0\n{line}\n{users[stage]}"
        parts.append(line + "\n" * max(1, instruction.source.count("\n") - line.count("\n")))
    return "".join(parts)


def _run_script(instruction: _Instruction) -> str:
    command = re.sub(r"^\s*\S+\s+(--\S+\s+)*", "", instruction.line)
    first = instruction.heredocs[0]
    if command != first.word:
        return "".join([f"{command}\n", *(heredoc.text for heredoc in instruction.heredocs)])
    if not first.body.startswith("#!"):
        return first.body
    return (
        f"file=$(mktemp) && printf %s {shlex.quote(first.body)} >$file && chmod +x $file"
        " && $file && rm $file"
    )


def _copy_script(instruction: _Instruction) -> str:
    destination, lines = instruction.words[-1], ["set -e"]
    options = dict(word.split("=", 1) for word in instruction.words if re.match("--.+=", word))
    for heredoc in instruction.heredocs:
        name = heredoc.word.lstrip("<-").strip("\"'")
        # COPY fills in variables, but runs no command.
        inert = re.sub(r"`|\$(?=\()|\\(?!\$)", r"\\\g<0>", heredoc.body)
        content = (
            f'printf %s {shlex.quote(heredoc.body)} >"$file"'
            if heredoc.is_quoted
            else f'cat >"$file" <<{name}\n{inert}{name}'
        )
        lines += [
            f'file={destination}; case $file in */) mkdir -p "$file";; esac',
            f'[ ! -d "$file" ] || file=$file/{name}; mkdir -p "$(dirname "$file")"',
            content,
            *(
                f'{t} {options[f"--{t}"]} "$file"'
                for t in ("chmod", "chown")
                if f"--{t}" in options
            ),
        ]
    return "\n".join(lines)


def qualified(image: str) -> str:
    """With the registry and the tag that Docker takes for granted."""
    name, at, digest = image.partition("@")
    registry, slash, path = name.partition("/")
    if not slash or not (registry == "localhost" or "." in registry or ":" in registry):
        registry, path = _DEFAULT_REGISTRY, name
    if registry == _DEFAULT_REGISTRY and "/" not in path:
        path = f"library/{path}"
    return f"{registry}/{path}{'' if at or ':' in path else ':latest'}{at}{digest}"


def replacement(image: str, bases: Mapping[str, str]) -> str | None:
    """What `bases` gives for `image`, however either is spelt. A name comes before a pattern."""
    spellings = (qualified(image), qualified(image.partition("@")[0]))
    for old in sorted(bases, key=lambda old: "*" in old):
        pattern = qualified(old).removesuffix(":latest") if old.endswith("*") else qualified(old)
        if any(fnmatchcase(spelling, pattern) for spelling in spellings):
            return bases[old]
    return None
