"""Compiles and runs a program with one tree of OCaml."""

import contextlib
import functools
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlverifier.case import LIBRARY, MAIN, Files, Outcome, Way
from solvable.kit.upstream import Finished, Runner

SUBMITTED, UNPATCHED = Path("/app/ocaml"), Path("/opt/ocaml")

_ERROR = re.compile(r'^File "(?:\./)?([^"\n]+)", lines? (\d+)[^\n]*\nError', re.M)
_QUIET = ("-w", "-a", "-alert", "-all", "-error-style", "short")
_PRINCIPAL = ("-principal", "-w", "+18", "-warn-error", "+18")


class _NotCompiledError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class Compiler:
    """`ocamlc` names the bytecode compiler, which is native code only after a whole build."""

    runner: Runner
    tree: Path
    ocamlc: str = "ocamlc.opt"

    def run(self, folder: Path, program: str, *arguments: str) -> Finished:
        library = ("-nostdlib", "-I", str(self.tree / "stdlib"))
        interpreter = [] if program.endswith(".opt") else [self.tree / "runtime/ocamlrun"]
        return self.runner.run([*interpreter, self.tree / program, *library, *arguments], folder)

    def outcome(self, files: Files, options: Sequence[str], way: Way) -> Outcome:
        # With an empty interface, the main file may keep weak type variables.
        sources = {file: files[file] for file in (LIBRARY,) if file in files}
        sources |= {"main.mli": "", MAIN: files[MAIN]}
        flags = [*_QUIET, *options, *(_PRINCIPAL if way == "principal" else ())]
        try:
            if way in ("interface", "reprinted"):
                sources = self._printed(sources, flags, way)
            with folder_of(sources) as folder:
                finished = self._execute(folder, flags, list(sources), way)
        except _NotCompiledError as error:
            return error.outcome
        if finished.status != 0:
            return Outcome("fails as it runs", finished.describe(), is_crash=True)
        return Outcome.prints(finished.stdout)

    def _printed(self, sources: Files, flags: list[str], way: Way) -> dict[str, str]:
        with folder_of(sources) as folder:
            if way == "interface":
                interface = self._compile(folder, self.ocamlc, *flags, "-i", LIBRARY).stdout
                return {"lib.mli": interface, **sources}
            parse = (self.ocamlc, *flags, "-dsource", "-stop-after", "parsing")
            return {file: self._compile(folder, *parse, file).stderr for file in sources}

    def _execute(self, folder: Path, flags: list[str], files: list[str], way: Way) -> Finished:
        match way:
            case "typing":
                return self._compile(folder, self.ocamlc, *flags, "-c", *files)
            case "toplevel":
                return self.run(folder, "ocaml", *flags, MAIN)
            case "native":
                self._compile(folder, "ocamlopt.opt", *flags, *files, "-o", "program")
                return self.runner.run(["./program"], folder)
        self._compile(folder, self.ocamlc, *flags, *files, "-o", "program")
        return self.runner.run([self.tree / "runtime/ocamlrun", "program"], folder)

    def _compile(self, folder: Path, program: str, *arguments: str) -> Finished:
        finished = self.run(folder, program, *arguments)
        if finished.status == 0:
            return finished
        error, log = _ERROR.search(finished.stderr), finished.describe()
        if finished.status == 2 and error and "Fatal error" not in finished.stderr:
            raise _NotCompiledError(Outcome.rejected(error[1], int(error[2]), log))
        raise _NotCompiledError(Outcome("crashes the compiler", log, is_crash=True))


@functools.cache
def _scratch() -> str:
    """Under fuse-overlayfs, each folder that is removed from /tmp itself slows down the next."""
    folder = tempfile.mkdtemp(prefix="cases-")
    Path(folder).chmod(0o711)
    return folder


@contextlib.contextmanager
def folder_of(files: Files) -> Iterator[Path]:
    """Another user can add to it."""
    with tempfile.TemporaryDirectory(dir=_scratch(), ignore_cleanup_errors=True) as name:
        for file, text in files.items():
            Path(name, file).write_text(text, encoding="utf-8")
        Path(name).chmod(0o1777)
        yield Path(name)
