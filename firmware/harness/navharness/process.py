"""Runs the tools that touch a submission: wrapped, limited, and never left behind."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .errors import HarnessError

Wrap = Callable[[Sequence[str]], list[str]]
"""Turns a command into one that execs it as an unprivileged user."""

_GRACE_S = 2.0


@dataclass(frozen=True)
class Exit:
    status: int
    timed_out: bool


def require(*tools: str) -> None:
    missing = [tool for tool in tools if shutil.which(tool) is None]
    if missing:
        raise HarnessError(f"not installed, or not on PATH: {', '.join(missing)}")


@contextlib.contextmanager
def spawn(
    argv: Sequence[str], cwd: Path, wrap: Wrap, output: IO[bytes], pass_fds: Sequence[int] = ()
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a command, and on leaving kill it with all its children."""
    try:
        child = subprocess.Popen(
            wrap(argv),
            cwd=cwd,
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TMPDIR": str(cwd)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=pass_fds,
            process_group=0,
        )
    except OSError as error:
        raise HarnessError(f"cannot start {argv[0]}: {error}") from error
    try:
        yield child
    finally:
        # Until the child is reaped, its id cannot pass to another group.
        if child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def run(
    argv: Sequence[str],
    cwd: Path,
    wrap: Wrap,
    output: IO[bytes],
    timeout_s: float,
    pass_fds: Sequence[int] = (),
) -> Exit:
    """Run a command to its end. At the time-out it gets SIGTERM, and a moment to report."""
    with spawn(argv, cwd, wrap, output, pass_fds) as child:
        ended = threading.Event()

        def watch() -> None:
            with contextlib.suppress(ChildProcessError):
                os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            ended.set()

        # Popen.wait(timeout) would poll, adding up to 50 ms to every run, and reap too early.
        threading.Thread(target=watch, daemon=True).start()
        timed_out = not ended.wait(timeout_s)
        if timed_out:
            os.killpg(child.pid, signal.SIGTERM)
            ended.wait(_GRACE_S)
    return Exit(child.returncode, timed_out)


def read_text(output: IO[bytes], max_bytes: int) -> str:
    """The start of what a command wrote."""
    output.seek(0)
    text = output.read(max_bytes).decode(errors="replace").strip()
    return text + "\n[cut short]" if output.read(1) else text


def make_folder(work_dir: Path, prefix: str) -> Path:
    """A new folder in `work_dir`. Call `hand_over` once it is filled."""
    work_dir.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=prefix, dir=work_dir)).resolve()


def hand_over(folder: Path) -> None:
    """Give what root wrote to the owner of the folder above, who is the wrapped user."""
    if os.geteuid() == 0:
        owner = folder.parent.stat()
        for path in (*folder.rglob("*"), folder):
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
