"""Find the user's STEP files, and refuse those that the judge could not take as the truth."""

import re
from pathlib import Path, PurePosixPath

from cadharness.encoding import plain

MAX_FILES = 2000
MAX_BYTES = 500 << 20

_SUFFIXES = (".step", ".stp", ".p21")
_LINK = re.compile(
    rb"(?:DOCUMENT_FILE|EXTERNAL_IDENTIFICATION_ASSIGNMENT)\s*\(\s*'([^']+\.(?i:ste?p))'"
)


class DataError(Exception):
    """Its message has a line for each problem."""


def read_step_files(folder: Path, label: str) -> dict[str, bytes]:
    """The files by their paths within `folder`, which the user knows as `label`."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES and path.is_file() and not path.name.startswith("._")
    ]
    if not paths:
        raise DataError(f"{label} holds no {', '.join(_SUFFIXES)} file; name a folder that does")
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise DataError(f"{label} holds over {MAX_FILES} files or {MAX_BYTES >> 20} MB; split it")
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    links = {name: _links(name, content) for name, content in files.items()}
    problems = [
        f"{label}/{name}: {problem}"
        for name, content in files.items()
        if (problem := _problem(plain(content)) or _link_problem(name, links))
    ]
    if problems:
        raise DataError("\n".join(problems))
    return files


def linked_files(files: dict[str, bytes]) -> set[str]:
    """Those that others refer to."""
    return {link for name, content in files.items() for link in _links(name, content)}


def _problem(content: bytes) -> str | None:
    if not content.strip():
        return "the file is empty; copy it again or remove it"
    if b"ISO-10303-21" not in content[:65536]:
        return "line 1: not STEP, which starts with ISO-10303-21; unpack it or remove it"
    if b"END-ISO-10303-21" not in content[-65536:]:
        last_line = content.count(b"\n") + 1
        return f"line {last_line}: truncated before END-ISO-10303-21; copy it again"
    return None


def _links(name: str, content: bytes) -> set[str]:
    folder = PurePosixPath(name).parent
    written = {re.sub(rb"[\r\n]", b"", link) for link in _LINK.findall(plain(content))}
    # Escapes and paths are left to the judge.
    simple = (
        link.decode() for link in written if link.isascii() and not re.search(rb"[\\/]", link)
    )
    return {str(folder / link) for link in simple}


def _link_problem(name: str, links: dict[str, set[str]]) -> str | None:
    if missing := sorted(links[name] - links.keys()):
        return f"refers to {missing[0]}, which is missing; add it, in that letter case"
    reached, pending = set(), list(links[name])
    while pending:
        if (linked := pending.pop()) not in reached:
            reached.add(linked)
            pending += links.get(linked, ())
    return "its external references lead back to it; remove one" if name in reached else None
