"""One bash that stays open in a container, since a call to the engine takes 50 ms or more."""

import asyncio
import contextlib
import os
import secrets
import shlex
import signal
from asyncio.subprocess import PIPE, STDOUT, Process

from solvable.engine.client import answer_timeout_s
from solvable.engine.container import Command, Container
from solvable.engine.ownership import cache_folder
from solvable.errors import InfrastructureError
from solvable.harness.tools import FUNCTIONS, ShellLostError

# Each script follows its length in bytes, which lets `read` take it in blocks.
_SERVE = (
    "exec 2>/dev/null; "
    'while read -r length && LC_ALL=C IFS= read -r -N "$length" script; '
    'do eval "$script" </dev/null; done'
)
_MAX_ANSWER_BYTES = 80 << 20
_CLOSE_S = 5.0


class Channel:
    """A `Shell` that opens itself when it is first called, and again after it is lost."""

    def __init__(self, container: Container, user: str | int | None, workdir: str) -> None:
        self._container = container
        self._command = Command(["bash", "-c", _SERVE], user=user, workdir="/")
        # Before each script, since the model may remove the folder and make it again.
        self._enter = f"cd {shlex.quote(workdir)} || cd /"
        self._end_mark = secrets.token_hex(16).encode()
        self._process: Process | None = None

    async def call(self, script: str, timeout_s: float) -> bytes:
        process = self._process
        if process is None or process.returncode is not None:
            process = await self._open()
        return await self._exchange(process, script, timeout_s)

    async def _open(self) -> Process:
        await self.close()
        self._process = await asyncio.create_subprocess_exec(
            *self._container.exec_argv(self._command, "--interactive"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            limit=_MAX_ANSWER_BYTES,
            cwd=cache_folder("work"),
            start_new_session=True,
        )
        await self._exchange(self._process, FUNCTIONS, answer_timeout_s())
        return self._process

    async def _exchange(self, process: Process, script: str, timeout_s: float) -> bytes:
        assert process.stdin and process.stdout
        framed = f"{self._enter}\n{script}\nprintf ".encode(errors="replace") + self._end_mark
        try:
            async with asyncio.timeout(timeout_s):
                process.stdin.write(b"%d\n%s" % (len(framed), framed))
                return (await process.stdout.readuntil(self._end_mark))[: -len(self._end_mark)]
        except asyncio.IncompleteReadError as error:
            reason = error.partial[-300:].decode(errors="replace").strip() or "the shell ended"
        except (TimeoutError, asyncio.LimitOverrunError, ConnectionError):
            reason = "the shell stopped answering"
        await self.close(patience_s=0)
        template = "{{.State.Running}}"
        inspection = ("container", "inspect", "--format", template, self._container.name)
        if self._container.engine.call(*inspection).strip() != "true":
            raise InfrastructureError("the attempt's container has stopped")
        raise ShellLostError(reason)

    async def close(self, patience_s: float = _CLOSE_S) -> None:
        """Background jobs live on."""
        process, self._process = self._process, None
        if process is None:
            return
        assert process.stdin
        process.stdin.close()
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(), patience_s)
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()
