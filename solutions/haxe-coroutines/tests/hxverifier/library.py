"""The library suite: programs with the lines that they log, and programs to reject.

In tests/library, a static function is a test if comments `// expect: A, B` precede it. In
tests/rejected, `// ---` parts programs, and `// error` marks the line to be reported. The compiler
sees neither kind of comment.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from hxverifier.batch import source_folder
from hxverifier.program import TESTS, Program, read_support
from solvable.kit.upstream import Finished, Runner

_EXPECTATION = re.compile(r"// expect: (.*)")
_TEST = re.compile(r"((?:\t*// expect: .*\n)+)\t*(?:public static )?function (\w+)\(\)")
_ERROR_MARK = " // error"
_PRELUDE = "import haxe.coro.*;\n@:coroutine function nap():Int return 1;\n"


@dataclass(frozen=True)
class Rejection:
    name: str
    source: str
    line: int


def read_tests() -> list[Program]:
    support = read_support("Probe")
    tests = []
    for path in sorted((TESTS / "library").glob("*.hx")):
        text = path.read_text(encoding="utf-8")
        modules = support | {path.stem: _EXPECTATION.sub("", text)}
        for comments, function in _TEST.findall(text):
            lines = ", ".join(_EXPECTATION.findall(comments)).split(", ")
            entry = f"{path.stem}.{function}"
            tests.append(Program(entry, modules, entry, "".join(f"{line}\n" for line in lines)))
    return tests


def read_rejections() -> list[Rejection]:
    rejections = []
    for path in sorted((TESTS / "rejected").glob("*.hx")):
        for part in path.read_text(encoding="utf-8").split("// --- ")[1:]:
            name, _, body = part.partition("\n")
            source = _PRELUDE + body
            line = source[: source.index(_ERROR_MARK)].count("\n") + 1
            rejections.append(Rejection(name, source.replace(_ERROR_MARK, ""), line))
    return rejections


def find_wrongly_accepted(runner: Runner, rejections: list[Rejection], jobs: int) -> list[str]:
    """The marked line must be reported, and the program must compile once that line is gone."""

    def check(source: str) -> Finished:
        """Alone and under one name, so that only its text tells which of the two it is."""
        with source_folder({"Main": source}) as folder:
            return runner.run(["haxe", "Main", "--js", "out.js", "--no-output"], folder)

    def attempt(rejection: Rejection) -> str:
        lines = rejection.source.split("\n")
        mended = "\n".join(lines[: rejection.line - 1] + lines[rejection.line :])
        wrong, control = check(rejection.source), check(mended)
        if wrong.status != 1 or not re.search(rf"Main\.hx:{rejection.line}: ", wrong.stderr):
            return f"{rejection.name}: no error on line {rejection.line}; haxe {wrong.describe()}"
        if control.status != 0:
            return f"{rejection.name}: without the wrong line, haxe {control.describe()}"
        return ""

    with ThreadPoolExecutor(jobs) as pool:
        return [problem for problem in pool.map(attempt, rejections) if problem]
