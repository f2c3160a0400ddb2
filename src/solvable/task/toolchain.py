"""One of the repository's images, flattened with those that it stands on."""

import re
from dataclasses import dataclass
from pathlib import Path

from solvable.errors import InvalidTaskError, Problem, UsageError, suggest
from solvable.task.reading import read_text
from solvable.task.sources import Sources, copy_files, files_under, write_file

_OUR_IMAGES = "localhost/solvable/"
_HEADER = re.compile(r"(?:#.*\n|\n)*ARG BASE=(\S+)\nFROM \$\{BASE\}\n")


@dataclass(frozen=True)
class Toolchain:
    """`steps` are the Dockerfile's lines after FROM; `files` are what they copy.

    `names` are those of the images that were flattened.
    """

    base: str
    steps: str
    files: Sources
    names: tuple[str, ...]

    def write_context(self, folder: Path, last_steps: str = "") -> None:
        dockerfile = f"ARG BASE={self.base}\nFROM ${{BASE}}\n{self.steps}{last_steps}"
        write_file(folder, "Dockerfile", dockerfile.encode())
        copy_files(self.files, folder)


def load_toolchain(root: Path, name: str, dependants: tuple[str, ...] = ()) -> Toolchain:
    path = root / "images" / name / "Dockerfile"
    if not path.is_file():
        names = [file.parent.name for file in root.glob("images/*/Dockerfile")]
        raise UsageError(f"{path} is missing; {suggest(name, names)}")
    if name in dependants:
        raise InvalidTaskError([Problem(path, "ARG BASE", "the image stands on itself")])
    text = read_text(path).rstrip("\n") + "\n"
    header = _HEADER.match(text)
    if not header:
        message = "must start with the lines `ARG BASE=IMAGE` and `FROM ${BASE}`"
        raise InvalidTaskError([Problem(path, "", message)])
    pins = files_under(root / "toolchains" / name)
    files = {f"toolchains/{name}" / relative: file for relative, file in pins.items()}
    base, steps = header[1], text[header.end() :]
    if not base.startswith(_OUR_IMAGES):
        return Toolchain(base, steps, files, (name,))
    below = load_toolchain(root, base.removeprefix(_OUR_IMAGES), (*dependants, name))
    return Toolchain(below.base, below.steps + steps, below.files | files, (*below.names, name))
