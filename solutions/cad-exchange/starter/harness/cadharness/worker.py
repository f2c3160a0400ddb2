"""Ask a worker process to do things. It may crash, hang or talk nonsense."""

import contextlib
import json
import os
import secrets
import select
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cadharness.tree import Tree, parse

_MAX_REPLY_BYTES = 128 << 20
_SHOWN_BYTES = 1500


class CallError(Exception):
    """The operation raised an exception, or gave nothing of use."""


class WorkerLostError(CallError):
    """The worker crashed or ran out of time, and is gone."""


class Worker:
    def __init__(self, argv: Sequence[str], call_limit_s: float) -> None:
        self.call_limit_s = call_limit_s
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            argv, stdin=pipe, stdout=pipe, stderr=self._log, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._requests, False)

    def call(self, operation: str, **arguments: Any) -> Any:
        line = self._exchange(json.dumps([operation, arguments]).encode() + b"\n")
        try:
            reply = json.loads(line)
            if "error" not in reply:
                return reply["value"]
            complaint = str(reply["error"])
        except (ValueError, TypeError, LookupError, RecursionError):
            raise self._lost("gave a reply that makes no sense") from None
        raise CallError(complaint)

    def tree(self, operation: str, **arguments: Any) -> Tree:
        try:
            return parse(self.call(operation, **arguments))
        except ValueError as error:
            raise CallError(str(error)) from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            if stream:
                stream.close()

    def _exchange(self, request: bytes) -> bytearray:
        if self._log.closed:
            raise WorkerLostError("the process is gone")
        deadline, reply = time.monotonic() + self.call_limit_s, bytearray()
        while not reply.endswith(b"\n"):
            left_s = deadline - time.monotonic()
            if left_s <= 0:
                raise self._lost(f"took over {self.call_limit_s:.0f} s")
            waiting = [self._requests] if request else []
            readable, writable, _ = select.select([self._replies], waiting, [], left_s)
            if writable:
                try:
                    request = request[os.write(self._requests, request[: 1 << 16]) :]
                except BlockingIOError:
                    continue
                except BrokenPipeError:
                    raise self._crashed() from None
            if readable:
                if not (chunk := os.read(self._replies, 1 << 20)):
                    raise self._crashed()
                reply += chunk
                if len(reply) > _MAX_REPLY_BYTES:
                    raise self._lost("gave an endless reply")
        return reply

    def _crashed(self) -> WorkerLostError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        return self._lost(f"ended with status {self._process.returncode}")

    def _lost(self, how: str) -> WorkerLostError:
        size = os.fstat(self._log.fileno()).st_size
        ending = os.pread(self._log.fileno(), _SHOWN_BYTES, max(0, size - _SHOWN_BYTES))
        self.close()
        return WorkerLostError(f"the process {how}\n{ending.decode(errors='replace')}".strip())


class FileWorker(Worker):
    """Files are given to it in `home`, and it writes its own in `folder`."""

    def __init__(self, argv: Sequence[str], call_limit_s: float, home: Path, folder: Path) -> None:
        self.home, self.folder = home, folder
        super().__init__(argv, call_limit_s)

    def give(self, files: dict[str, bytes]) -> Path:
        """A new folder with these files."""
        folder = self.home / secrets.token_hex(8)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    def give_one(self, content: bytes, file_format: str) -> str:
        return str(self.give({f"model.{file_format}": content}) / f"model.{file_format}")

    def new_path(self, file_format: str) -> str:
        return str(self.folder / f"{secrets.token_hex(8)}.{file_format}")

    def take(self, path: str) -> bytes:
        return Path(path).read_bytes()


def python_command(module: str, *folders: object, python: str = "python3") -> list[str]:
    """Run `module` from `folders`. They come last on the path, and no start-up file is read."""
    path = [str(folder) for folder in folders]
    code = (
        f"import runpy, sys; sys.path += {path!r}; runpy.run_module({module!r}, None, '__main__')"
    )
    return ["env", "OPENBLAS_NUM_THREADS=1", python, "-I", "-c", code]
