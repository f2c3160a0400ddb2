"""Refuse a starter that gives away the reference, the verifier or a wrong solution."""

import hashlib
from pathlib import Path

from solvable.errors import Problem
from solvable.task.model import Task
from solvable.task.sources import Sources, as_saved_on_linux, files_under


def find_leaks(task: Task, sources: Sources, toolchain_files: Sources) -> list[Problem]:
    """Compare by content, so that a copy under another name is found too.

    The verifier may borrow a file that is public by origin. The reference may not: mapping it
    into the starter would otherwise make it public, and no leak.
    """
    public = [path for name, path in sources.items() if name.parts[0] == "starter"]
    public_origins = {path.resolve() for path in public}
    own_tests = (task.folder / "tests").resolve()

    def is_borrowed(path: Path) -> bool:
        return path.resolve() in public_origins and not path.resolve().is_relative_to(own_tests)

    private = [
        path
        for name, path in sources.items()
        if name.parts[0] == "solution" or (name.parts[0] == "tests" and not is_borrowed(path))
    ]
    for folder in (task.folder / kind for kind in ("wrong", "accepted", "shortcuts")):
        private += files_under(folder).values()
    secrets = {digest: path for path in private if (digest := content_digest(path.read_bytes()))}
    return [
        Problem(
            path,
            "",
            f"reaches the solve image, but has the content of the private {secret}; "
            "take it out, or keep one copy in the starter and map that into tests/",
        )
        for path in (*public, *toolchain_files.values())
        if (secret := secrets.get(content_digest(path.read_bytes())))
    ]


def content_digest(content: bytes) -> bytes:
    """Blind to white space; empty for a file with nothing to give away."""
    content = as_saved_on_linux(content).translate(None, b" \t\r\n")
    return hashlib.sha256(content).digest() if content else b""
