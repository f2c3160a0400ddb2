"""Runs a build of scsynth or supernova on a score."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from scverifier.score import KINDS, Kind, Samples, Score, decode_sound
from solvable.kit import open_plain
from solvable.kit.upstream import Runner

UNPATCHED = Path("/opt/unpatched")
_HEADER_BYTES = 4096


class Failure(Exception):
    """What a server, or the language, did wrong."""


@dataclass(frozen=True)
class Rendering:
    samples: Samples
    stdout: str
    stderr: str


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """One that another user can add files to."""
    with tempfile.TemporaryDirectory(prefix="sc-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o1777)
        yield Path(name)


@contextmanager
def tidy_shared_memory(pattern: str) -> Iterator[None]:
    """A server that is killed leaves its shared memory behind, and a container has only 64 MB."""
    try:
        yield
    finally:
        for path in Path("/dev/shm").glob(pattern):
            with suppress(OSError):
                path.unlink()


def read_output(path: Path, most_bytes: int) -> bytes:
    try:
        with open_plain(path) as file:
            return file.read(most_bytes)
    except OSError as error:
        raise Failure(f"wrote no {path.name}: {error.strerror}") from None


def install(build: Path) -> Path:
    """Links to a build's servers and plug-ins alone, as in UNPATCHED.

    A server searches the whole folder of its plug-ins, which would count as a cost.
    """
    folder = Path(tempfile.mkdtemp(prefix="installed-"))
    folder.chmod(0o755)
    for pattern in ("server/plugins/*.so", *(f"server/{kind}/{kind}" for kind in KINDS)):
        for path in build.glob(pattern):
            link = folder / path.relative_to(build)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    return folder


@dataclass(frozen=True)
class Server:
    """`build` holds the folder `server`. `native` holds what native.py compiled."""

    kind: Kind
    build: Path
    native: Path
    runner: Runner

    @property
    def command(self) -> list[str]:
        plugins = f"{self.build}/server/plugins:{self.native}/{self.kind}"
        return [f"{self.build}/server/{self.kind}/{self.kind}", "-U", plugins]

    def render(self, score: Score, under: Sequence[str] = ()) -> Rendering:
        # supernova opens no port for a score, but names its shared control buses after one.
        port = threading.get_native_id()
        with scratch_folder() as folder, tidy_shared_memory(f"SuperColliderServer_{port}"):
            score.write(folder, self.kind)
            argv = ["env", f"HOME={folder}", *under, *self.command]
            argv += ["-u", str(port)] if self.kind == "supernova" else []
            argv += score.arguments(self.kind)
            finished = self.runner.run(argv, folder)
            if finished.status != 0:
                raise Failure(finished.describe())
            size = _HEADER_BYTES + 4 * score.frames * score.channels
            content = read_output(folder / "out.au", size)
        try:
            samples = decode_sound(content, score.frames, score.channels)
        except (ValueError, OverflowError):
            raise Failure(f"rendered fewer than {score.frames} frames") from None
        return Rendering(samples, finished.stdout, finished.stderr)
