"""Break source files in small ways. It goes by lines, so it needs no parser for each language."""

import difflib
import hashlib
import random
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePosixPath

_SUFFIXES = frozenset(
    [
        ".py",
        ".sh",
        ".bash",
        ".js",
        ".ts",
        ".c",
        ".h",
        ".cc",
        ".cpp",
        ".hpp",
        ".go",
        ".rs",
        ".java",
        ".ml",
        ".hx",
        ".rb",
        ".pl",
        ".sql",
        ".awk",
    ]
)
_PATCHES = (".patch", ".diff")
_REMARK = re.compile(r"\s*(?:#|//|/\*|\*|\(\*|-- |$)")
_HOUSEKEEPING = re.compile(
    r"\s*(?:set|cd|chmod|mkdir|exit|sleep|apt|apt-get|pip3?|import|from|using|open|static_assert"
    r"|assert|template|raise|throw)\b"
)
_TEXT_OR_REMARK = re.compile(r""""(?:[^"\\]|\\.)*"|\s(?://|#\s|\(\*|/\*).*""")
_CONDITION = re.compile(r"\b(?:if|elif|while|for|when|return|until|where)\b| \? ", re.IGNORECASE)
_OPPOSITES = {
    **{"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<>": "=", "&&": "||", "||": "&&"},
    **{"<": ">=", ">": "<=", "<=": ">", ">=": "<", "and": "or", "or": "and", "is not": "is"},
    **{"-eq": "-ne", "-ne": "-eq", "-lt": "-ge", "-gt": "-le", "-le": "-gt", "-ge": "-lt"},
}
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "*", "+=": "-=", "-=": "+="}
_TRUTHS = {"True": "False", "False": "True", "true": "false", "false": "true"}
_CONSTANT = re.compile(
    r"(?<![\w.$&{<-])(?:(\d+\.\d+(?:e-?\d+)?|\d+e-?\d+)(?=f?\b)|(\d+)(?![\w.>])|([Tt]rue|[Ff]alse)\b)"
)
_STATEMENT = re.compile(r"\s*[A-Za-z_][\w.\[\]>-]*(?:\(.*\)| (?:[-+*|:]?=|<-) .*[^,(\[{\\]);?")
_MAX_LINE = 400
_UNSPACED = "change an unspaced operator"
_UNSPACED_OPERATOR = re.compile(r"(?<=[\w)\]])(?<!\de)(?:[-+*]|[=!]=)(?=[\w(])")
# Where a statement needs no semicolon, and none need stand in for it.
_WITHOUT_PASS = (".go", ".js", ".ts", ".rb", ".rs", ".awk")


@dataclass(frozen=True)
class Mutant:
    """Lines `first` up to `end` of `file` become `lines`."""

    file: str
    operator: str
    first: int
    end: int
    lines: tuple[str, ...]

    def apply(self, text: str) -> str:
        old = text.split("\n")
        return "\n".join([*old[: self.first], *self.lines, *old[self.end :]])

    def name(self, text: str) -> str:
        """It stays the same while the lines around do."""
        around = text.split("\n")[max(0, self.first - 1) : self.end + 1]
        return "m" + hashlib.sha256(repr((self.file, around, self.lines)).encode()).hexdigest()[:7]

    def diff(self, text: str) -> str:
        sides = (text.split("\n"), self.apply(text).split("\n"))
        names = (f"a/{self.file}", f"b/{self.file}")
        return "\n".join(difflib.unified_diff(*sides, *names, n=2, lineterm=""))


def is_source(path: str, content: bytes) -> bool:
    return PurePosixPath(path).suffix in {*_SUFFIXES, *_PATCHES} or content.startswith(b"#!")


def draw_mutants(sources: Mapping[str, str], seed: int) -> list[Mutant]:
    """All of them, in an order that the seed fixes, with the operators taking turns."""
    by_operator: dict[str, list[Mutant]] = defaultdict(list)
    for file, text in sorted(sources.items()):
        for mutant in _of_patch(file, text) if file.endswith(_PATCHES) else _of_code(file, text):
            by_operator[mutant.operator].append(mutant)
    for mutants in by_operator.values():
        random.Random(seed).shuffle(mutants)
    doubtful = by_operator.pop(_UNSPACED, [])  # It may be a hyphen or a pointer, so these go last.
    turns = zip_longest(*by_operator.values())
    return [*(mutant for turn in turns for mutant in turn if mutant), *doubtful]


def spoil_outputs(script: str, text: str, outputs: Mapping[str, bytes]) -> Iterator[Mutant]:
    """Mutants of the shell script `script` that damage, as it ends, a file that it wrote."""
    line = int(text.startswith("#!"))
    for path, content in sorted(outputs.items()):
        edits = ["s/.*/junk/"]
        edits += ["y/0123456789/1234567891/"] if re.search(rb"\d", content) else []
        edits += ["2,$d"] if b"\n" in content.strip() else []
        for edit in edits:
            command = shlex.quote(shlex.join(["sed", "-i", edit, path]))
            yield Mutant(script, "spoil an output", line, line, (f"trap {command} EXIT",))


def _of_code(file: str, text: str) -> Iterator[Mutant]:
    closing = ""  # What ends the comment or docstring that we are in.
    for number, line in enumerate(text.split("\n")):
        if closing:
            closing = "" if closing in line else closing
        elif line.count('"""') == 1 or (
            line.lstrip().startswith(("/*", "(*")) and line[-2:-1] != "*"
        ):
            closing = '"""' if '"""' in line else "*/" if "/*" in line else "*)"
        else:
            for operator, changed in _of_line(line, file):
                yield Mutant(file, operator, number, number + 1, (changed,))


def _of_patch(file: str, text: str) -> Iterator[Mutant]:
    lines = text.split("\n")
    starts = [n for n, line in enumerate(lines) if line.startswith("@@ ")]
    headers = [n for n, line in enumerate(lines[1:]) if line.startswith("+++ ")]
    stops = sorted([*starts, *headers, *(n for n, s in enumerate(lines) if s.startswith("diff "))])
    for start in starts:
        end = next((stop for stop in stops if stop > start), len(lines) - 1)
        is_alone = start - 2 in headers and end not in starts  # Its file's header goes too.
        yield Mutant(file, "drop a hunk", start - 2 * is_alone, end, ())
    for number, line in enumerate(lines):
        if line.startswith("+") and not line.startswith("+++"):
            for operator, changed in _of_line(line[1:], file):
                yield Mutant(file, operator, number, number + 1, (f"+{changed}",))


def _of_line(line: str, file: str) -> Iterator[tuple[str, str]]:
    if len(line) > _MAX_LINE or _REMARK.match(line) or _HOUSEKEEPING.match(line):
        return
    # In a shell script, quoted text is often the program itself.
    in_shell = file.endswith((".sh", ".bash"))
    code = line if in_shell else _TEXT_OR_REMARK.sub(lambda found: "\0" * len(found[0]), line)

    def swaps(table: Mapping[str, str]) -> Iterator[str]:
        pattern = "(?<= )(?:" + "|".join(map(re.escape, table)) + ")(?= )"
        for found in re.finditer(pattern, code):
            yield line[: found.start()] + table[found[0]] + line[found.end() :]

    if _CONDITION.search(code):
        yield from (("flip a condition", changed) for changed in swaps(_OPPOSITES))
    yield from (("change an operator", changed) for changed in swaps(_ARITHMETIC))
    for found in _UNSPACED_OPERATOR.finditer(code):
        if not in_shell or found[0] not in ("-", "*"):
            swapped = {**_OPPOSITES, **_ARITHMETIC}[found[0]]
            yield _UNSPACED, line[: found.start()] + swapped + line[found.end() :]
    for found in _CONSTANT.finditer(code):
        real, whole, truth = found.groups()
        new = repr(2 * float(real) or 1.0) if real else int(whole) + 1 if whole else _TRUTHS[truth]
        yield "change a constant", f"{line[: found.start()]}{new}{line[found.end() :]}"
    balanced = all(code.count(a) == code.count(b) for a, b in ("()", "[]", "{}"))
    if balanced and _STATEMENT.fullmatch(code.rstrip("\0")):
        indent = line[: len(line) - len(line.lstrip())]
        if not code.rstrip("\0").endswith(";"):
            nothing = "" if file.endswith(_WITHOUT_PASS) else f"{indent}pass"
            yield from [] if file.endswith(".ml") else [("drop a statement", nothing)]
        else:
            yield "drop a statement", indent + ("();" if file.endswith(".ml") else "{}")
