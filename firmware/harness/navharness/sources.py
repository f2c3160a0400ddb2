"""Collects the sources of a submitted engine."""

import os
from collections.abc import Iterator
from pathlib import Path

from .errors import BuildError

MAX_SOURCE_FILES = 200
MAX_SOURCE_BYTES = 4 << 20
MAX_ENTRIES = 10_000
MAX_DEPTH = 16


def _walk(folder: Path, depth: int = 0) -> Iterator[Path]:
    if depth > MAX_DEPTH:
        raise BuildError(f"the engine's folders nest deeper than {MAX_DEPTH}")
    for path in sorted(folder.iterdir()):
        yield path
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, depth + 1)


def _find(engine_dir: Path) -> list[Path]:
    if engine_dir.is_symlink() or not engine_dir.is_dir():
        raise BuildError(f"{engine_dir} is not a folder")
    files = []
    for count, path in enumerate(_walk(engine_dir), start=1):
        if count > MAX_ENTRIES:
            raise BuildError(f"the engine's folder holds more than {MAX_ENTRIES} entries")
        if path.suffix not in (".c", ".h") or path.name == "nav.h" or path.is_dir():
            continue
        # The caller may be root, so a link could lead to what the compiler must not read.
        if path.is_symlink() or not path.is_file():
            raise BuildError(f"{os.fsencode(path.name).decode(errors='replace')} is no plain file")
        files.append(path.relative_to(engine_dir))

    if not any(file.suffix == ".c" for file in files):
        raise BuildError("there is no .c file in the engine's folder")
    if len(files) > MAX_SOURCE_FILES:
        raise BuildError(f"{len(files)} .c and .h files; the limit is {MAX_SOURCE_FILES}")
    total_bytes = sum((engine_dir / file).stat().st_size for file in files)
    if total_bytes > MAX_SOURCE_BYTES:
        raise BuildError(f"{total_bytes} bytes of source; the limit is {MAX_SOURCE_BYTES}")
    return files


def read_sources(engine_dir: Path) -> dict[Path, bytes]:
    """Every .c and .h file by relative path, but for any nav.h: the harness's own stands in."""
    try:
        return {file: (engine_dir / file).read_bytes() for file in _find(engine_dir)}
    except OSError as error:
        raise BuildError(f"cannot read the engine's sources: {error}") from error
