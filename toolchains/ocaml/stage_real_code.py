"""Usage: stage_real_code.py TREE OUT

Lays the libraries under TREE/real-code out flat and preprocessed, so that `ocamlc` alone compiles
them. Each library's `build.json` has its files in order, with their options. A file that needs a
library which is not here is left out.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

TREE, OUT = (Path(argument).absolute() for argument in sys.argv[1:])
_INCLUDES = [
    "-nostdlib",
    *(f"-I={TREE / folder}" for folder in ("stdlib", "otherlibs/unix", "otherlibs/str")),
]
_VERSION_SWITCH = re.compile(r"^\[@@@(?:el)?if(ge|lt) [\d.]+\]$|^\[@@@(else_|endif)\]$", re.M)


def _run(folder: Path, program: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([TREE / program, *arguments], cwd=folder, capture_output=True)


def _prefilter(file: Path) -> None:
    script = str(TREE / "real-code/batteries/build/prefilter.ml")
    arguments = (str(TREE / "ocaml"), *_INCLUDES, "str.cma", script, file.name)
    filtered = _run(file.parent, "runtime/ocamlrun", *arguments)
    filtered.check_returncode()
    file.write_bytes(filtered.stdout)


def _keep_latest_branch(file: Path) -> None:
    """Every version that Containers asks about is older than ours."""
    kept, is_taken, is_on = [], False, True
    for line in file.read_text(encoding="utf-8").split("\n"):
        if switch := _VERSION_SWITCH.match(line):
            is_on = switch[2] == "endif" or (switch[1] != "lt" and not is_taken)
            is_taken = switch[2] != "endif" and (is_taken or is_on)
        kept.append(line if is_on and not switch else "")
    file.write_text("\n".join(kept), encoding="utf-8")


@dataclass(frozen=True)
class Library:
    """`generated` stands in for what its build writes. A `wrapper` module holds all the others."""

    name: str
    folders: tuple[str, ...]
    options: tuple[str, ...] = ()
    preprocess: Callable[[Path], None] = lambda _: None
    generated: Mapping[str, str] = field(default_factory=dict)
    wrapper: str = ""


_BATTERIES_GENERATED = {"batConcreteQueue.ml": "include BatConcreteQueue_403"}
_MENHIR_GENERATED = {
    "profile.ml": "let release = true",
    "standard_mly.ml": 'let contents = ""',
    "menhirLibSource.ml": 'let impl = "" and intf = ""',
}
_PROJECTS = {
    "batteries": [Library("batteries", ("src",), (), _prefilter, _BATTERIES_GENERATED)],
    "containers": [
        Library("monomorphic", ("src/monomorphic",), (), _keep_latest_branch),
        Library("core", ("src/core",), ("-nolabels", "-open=CCMonomorphic"), _keep_latest_branch),
        Library("data", ("src/data", "src/pvec", "src/pp", "src/scc"), (), _keep_latest_branch),
    ],
    "dune": [
        Library("pp", ("vendor/pp/src", "vendor/csexp/src", "otherlibs/ordering", "otherlibs/dyn")),
        Library("re", ("vendor/re/src",), wrapper="Re"),
        Library("cmdliner", ("vendor/cmdliner/src",)),
        Library("stubs", ("otherlibs/stdune/dune_filesystem_stubs",)),
        Library("stdune", ("otherlibs/stdune/src",), wrapper="Stdune"),
        Library("sexp", ("src/dune_sexp",), wrapper="Dune_sexp"),
    ],
    "menhir": [
        Library("fix", ("fix/src",), wrapper="Vendored_fix"),
        Library("pprint", ("pprint/src",)),
        Library("lib", ("lib",), wrapper="MenhirLib"),
        Library("sdk", ("sdk",), generated={"version.ml": 'let version = ""'}, wrapper="MenhirSdk"),
        Library(
            "menhir",
            ("src", "src/StackLang", "src/stage1"),
            ("-open=MenhirSdk",),
            generated=_MENHIR_GENERATED,
        ),
    ],
}


def _lay_out(source: Path, library: Library, folder: Path) -> list[str]:
    """Returns its files, each after those that it seems to need."""
    folder.mkdir(parents=True)
    for file in (file for name in library.folders for file in (source / name).glob("*.ml*")):
        library.preprocess(Path(shutil.copyfile(file, folder / file.name)))
    for name, text in library.generated.items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")
    for pattern, program in (("*.mll", "lex/ocamllex.opt"), ("*[pP]arser.mly", "yacc/ocamlyacc")):
        for file in folder.glob(pattern):
            _run(folder, program, file.name).check_returncode()
    files = sorted(it.name for it in folder.iterdir() if it.suffix in (".ml", ".mli"))
    return _run(folder, "tools/ocamldep.opt", "-sort", *files).stdout.decode().split() or files


def _wrap(folder: Path, files: list[str], wrapper: str) -> tuple[str, list[str]]:
    """As Dune does it. Returns the module of aliases, and the files by their new names."""
    modules = {file: Path(file[0].upper() + file[1:]).stem for file in files}
    aliases = f"{wrapper}__" if wrapper in modules.values() else wrapper
    inner = sorted(set(modules.values()) - {wrapper})
    lines = (f"module {module} = {wrapper}__{module}\n" for module in inner)
    (folder / f"{aliases}.ml").write_text("".join(lines), encoding="utf-8")
    renamed = [f"{aliases}.ml"]
    for file, module in modules.items():
        name = file if module == wrapper else f"{wrapper}__{module}{Path(file).suffix}"
        renamed.append((folder / file).rename(folder / name).name)
    return aliases, renamed


def _stage(source: Path, library: Library, folder: Path, earlier: list[str]) -> None:
    files = _lay_out(source, library, folder)
    common = ["-w=-a", "-no-alias-deps", *library.options, *(f"-I=../{it}" for it in earlier)]
    options = dict.fromkeys(files, common)
    if library.wrapper:
        aliases, files = _wrap(folder, files, library.wrapper)
        options = {files[0]: common} | {it: [*common, f"-open={aliases}"] for it in files[1:]}

    def compiles(file: str) -> bool:
        return not _run(folder, "ocamlc.opt", *_INCLUDES, *options[file], "-c", file).returncode

    built: dict[str, list[str]] = {}
    while more := {it: options[it] for it in files if it not in built and compiles(it)}:
        built |= more
    (folder / "build.json").write_text(json.dumps(built), encoding="utf-8")
    lines = sum((folder / file).read_bytes().count(b"\n") for file in built)
    print(f"{source.name}/{library.name}: {len(built)} of {len(files)} files, {lines} lines")


if __name__ == "__main__":
    for project, libraries in _PROJECTS.items():
        names = [f"{number}-{library.name}" for number, library in enumerate(libraries)]
        for number, library in enumerate(libraries):
            source = TREE / "real-code" / project
            _stage(source, library, OUT / project / names[number], names[:number])
    for compiled in OUT.rglob("*.cm[io]"):
        compiled.unlink()
