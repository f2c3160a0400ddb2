"""Break source files in small ways. It goes by lines, so it needs no parser for each language."""

import difflib
import hashlib
import random
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, zip_longest

from solvable.audit.languages import Language, language_of

_PATCHES = (".patch", ".diff")
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_TRUTHS = {"True": "False", "False": "True", "true": "false", "false": "true"}
_CONSTANT = re.compile(
    r"(?<![\w.$&{<-])(?:(\d+\.\d+(?:e-?\d+)?|\d+e-?\d+)(?=f?\b)|(\d+)(?![\w.>])|([Tt]rue|[Ff]alse)\b)"
)
_MAX_LINE = 400
_UNSPACED = "change an unspaced operator"
_UNSPACED_OPERATOR = re.compile(r"(?<=[\w)\]])(?<!\de)(?:[-+*]|[=!]=)(?=[\w(])")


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
    return bool(path.endswith(_PATCHES) or language_of(path) or content.startswith(b"#!"))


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
    lines = text.split("\n")
    if language := language_of(file, lines[0]):
        for number, line in _outside_blocks(enumerate(lines), language):
            for operator, changed in _of_line(line, language):
                yield Mutant(file, operator, number, number + 1, (changed,))


def _of_patch(file: str, text: str) -> Iterator[Mutant]:
    """Each added line is changed in the language of the file that it is added to."""
    lines = text.split("\n")
    hunks = list(_hunks(lines))
    for patched, start, end in hunks:
        is_alone = sum(other == patched for other, _, _ in hunks) == 1  # Its header goes too.
        has_header = lines[start - 1].startswith("+++ ") and start >= 2
        yield Mutant(file, "drop a hunk", start - 2 * (is_alone and has_header), end, ())
    for patched, start, end in hunks:
        new = [(n, lines[n][1:]) for n in range(start + 1, end) if not lines[n].startswith("-")]
        if language := language_of(patched, new[0][1] if new else ""):
            # Context may start within a docstring, so what looks like its start may be its end.
            for is_added, run in groupby(new, key=lambda entry: lines[entry[0]].startswith("+")):
                for number, line in _outside_blocks(run if is_added else (), language):
                    for operator, changed in _of_line(line, language):
                        yield Mutant(file, operator, number, number + 1, (f"+{changed}",))


def _hunks(lines: list[str]) -> Iterator[tuple[str, int, int]]:
    """The patched file, and the hunk's first line and end. They go by the counts in its header,
    since the added line `++ i;` looks like a file's header."""
    patched, number = "", 0
    while number < len(lines):
        start, number = number, number + 1
        if lines[start].startswith("+++ "):
            patched = lines[start][4:].partition("\t")[0].strip().strip('"')
        elif header := _HUNK.match(lines[start]):
            old, new = (int(count or 1) for count in header.groups())
            for line in lines[number:]:
                if not line.startswith("\\"):  # "No newline at end of file" is no line.
                    if old <= 0 and new <= 0:
                        break
                    old, new = old - (line[:1] != "+"), new - (line[:1] != "-")
                number += 1
            yield patched, start, number


def _outside_blocks(
    lines: Iterable[tuple[int, str]], language: Language
) -> Iterator[tuple[int, str]]:
    """Those that are no part of a comment or a docstring of several lines."""
    closing = ""
    for number, line in lines:
        if closing:
            closing = "" if closing in line else closing
        elif not (closing := _left_open(line, language)):
            yield number, line


def _left_open(line: str, language: Language) -> str:
    """What closes the block that starts on this line and goes on; empty if none does."""
    for opening, closing in language.blocks.items():
        if opening == closing:
            if line.count(opening) == 1:
                return closing
        elif (found := re.search(rf"(?:^|\s){re.escape(opening)}(?=[\s*!]|$)", line)) and (
            closing not in line[found.end() :]
        ):
            return closing
    return ""


def _of_line(line: str, language: Language) -> Iterator[tuple[str, str]]:
    if len(line) > _MAX_LINE or re.match(language.skipped, line.lstrip()):
        return
    code = re.sub(language.inert, lambda found: "\0" * len(found[0]), line)

    def swaps(table: Mapping[str, str], start: int = 0) -> Iterator[str]:
        pattern = re.compile("(?<= )(?:" + "|".join(map(re.escape, table)) + ")(?= )")
        for found in pattern.finditer(code, start):
            yield line[: found.start()] + table[found[0]] + line[found.end() :]

    if condition := re.search(language.condition, code, re.IGNORECASE):
        yield from (("flip a condition", new) for new in swaps(language.opposites, condition.end()))
    yield from (("change an operator", changed) for changed in swaps(language.arithmetic))
    for found in _UNSPACED_OPERATOR.finditer(code):
        if found[0] in language.unspaced:
            swapped = {**language.opposites, **language.arithmetic}[found[0]]
            yield _UNSPACED, line[: found.start()] + swapped + line[found.end() :]
    for found in _CONSTANT.finditer(code):
        real, whole, truth = found.groups()
        new = repr(2 * float(real) or 1.0) if real else int(whole) + 1 if whole else _TRUTHS[truth]
        yield "change a constant", f"{line[: found.start()]}{new}{line[found.end() :]}"
    if all(code.count(a) == code.count(b) for a, b in ("()", "[]", "{}")):
        # Text at the end of a line is a remark, unless the statement's end is in it.
        statement, indent = (
            re.sub(r"(?:\s+\0+)?\s*$", "", code).lstrip(),
            line[: -len(line.lstrip())],
        )
        for pattern, nothing in language.drops.items():
            if re.fullmatch(pattern, statement):
                yield "drop a statement", indent + nothing if nothing else ""
                break
