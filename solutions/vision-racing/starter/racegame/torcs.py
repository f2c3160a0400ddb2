"""Runs the unmodified TORCS binary in lock-step, through the cockpit module."""

import io
import os
import signal
import socket
import struct
import subprocess
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from racegame.parameters import Section, parameter_file
from racegame.records import (
    CENTRE_LINE,
    FRAME_BYTES,
    FRAME_SHAPE,
    LAPS,
    STATE,
    Controls,
    Frame,
    Road,
)

LIBRARY_DIR = Path("/usr/lib/x86_64-linux-gnu/torcs")
DATA_DIR = Path("/usr/share/games/torcs")
# Both drive car1-trb1 as their third car. A driver from outside gets the first one's set-up.
ROBOTS = ("berniw", "inferno")
_SILENCE_S = 300
Mode = Literal["watch", "drive", "look"]


class GameError(Exception):
    """TORCS could not load or run a track."""


@dataclass(frozen=True)
class Track:
    """A track's XML file. The 3D model and the textures that it names are beside it."""

    description: Path

    @property
    def folder(self) -> Path:
        return self.description.parent

    @property
    def name(self) -> str:
        return self.description.stem


@dataclass
class Game:
    """One run of TORCS. `cpu_s` is what it cost, once it has ended."""

    channel: io.BufferedRWPair
    road: Road = field(init=False)
    cpu_s: float = 0.0

    def __post_init__(self) -> None:
        count, length_m = struct.unpack("2d", self._read(16))
        points = self._read(int(count) * CENTRE_LINE.itemsize)
        self.road = Road(length_m, np.frombuffer(points, CENTRE_LINE))

    def state(self) -> np.void:
        """The last one of a race is `finished`, or `retired` if TORCS took the car out."""
        state: np.void = np.frombuffer(self._read(STATE.itemsize), STATE)[0]
        return state

    def frame(self) -> Frame:
        return np.frombuffer(self._read(FRAME_BYTES), np.uint8).reshape(FRAME_SHAPE)

    def control(self, controls: Controls) -> None:
        self._write(*controls)

    def look(self, station_m: float, offset_m: float, angle_rad: float) -> Frame:
        """In the mode "look": the view from a car that stands there."""
        self._write(station_m, offset_m, angle_rad)
        return self.frame()

    def _read(self, size: int) -> bytes:
        if len(raw := self.channel.read(size)) < size:
            raise EOFError
        return raw

    def _write(self, *numbers: float) -> None:
        self.channel.write(struct.pack(f"{len(numbers)}d", *numbers))
        self.channel.flush()


@contextmanager
def run_torcs(track: Track, mode: Mode, *, camera: bool, robot: str = ROBOTS[0]) -> Iterator[Game]:
    ours, theirs = socket.socketpair()
    ours.settimeout(_SILENCE_S)
    with ours, tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        settings = {
            "COCKPIT_MODE": mode,
            "COCKPIT_CAMERA": str(int(camera)),
            "COCKPIT_SOCKET": str(theirs.fileno()),
            "LD_LIBRARY_PATH": str(LIBRARY_DIR / "lib"),
            "LD_PRELOAD": str(LIBRARY_DIR / "lib/libheadless.so"),
            # Mesa draws on one thread, with its quicker filter, and keeps its memory.
            "LP_NUM_THREADS": "0",
            "GALLIVM_PERF": "brilinear",
            "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
            "MALLOC_TRIM_THRESHOLD_": str(1 << 28),
            "MESA_SHADER_CACHE_DISABLE": "true",
        }
        with theirs:
            process = subprocess.Popen(
                lay_out_race(Path(folder), track, robot),
                cwd=folder,
                env=settings,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        game = None
        try:
            yield (game := Game(ours.makefile("rwb")))
        except (EOFError, ConnectionError, TimeoutError):
            log.seek(0)
            last_words = " ".join(log.read().decode(errors="replace").split())[-300:]
            raise GameError(
                f"TORCS stopped on {track.name}: {last_words or 'it crashed'}"
            ) from None
        finally:
            # Not Popen's own kill and wait, which would lose the account of its CPU time.
            os.kill(process.pid, signal.SIGKILL)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if game:
                game.cpu_s = usage.ru_utime + usage.ru_stime


def lay_out_race(folder: Path, track: Track, robot: str, physics: str = "cockpit") -> list[str]:
    """Makes `folder` TORCS's data and settings folder, and gives the command to run in it."""
    for name in ("cars", "categories", "data", "drivers", "wheels"):
        (folder / name).symlink_to(DATA_DIR / name)
    # File by file, since a track finds TORCS's list of surfaces by a relative path.
    (track_dir := folder / "tracks/road/track").mkdir(parents=True)
    (track_dir / "track.xml").write_bytes(track.description.read_bytes().removeprefix(BOM_UTF8))
    for path in track.folder.iterdir():
        if path.name != "track.xml":
            (track_dir / path.name).symlink_to(path.resolve())
    # The model is looked for under the category that the track claims.
    for category in ("oval", "dirt"):
        (folder / "tracks" / category).symlink_to("road")
    files: dict[str, Section] = {
        "raceengine": {"Modules": {"track": "track", "simu": physics}},
        "sound": {"Sound Settings": {"state": "disabled"}},
        "graph": _view(),
        "race": _race(robot),
    }
    (folder / "config").mkdir()
    for name, sections in files.items():
        (folder / f"config/{name}.xml").write_text(parameter_file(name, sections))
    paths = ("-l", str(folder), "-L", str(LIBRARY_DIR), "-D", str(folder))
    return [str(LIBRARY_DIR / "torcs-bin"), *paths, "-r", str(folder / "config/race.xml")]


def _view() -> Section:
    """The camera that is fixed to the car and does not show it, with every gauge off."""
    gauges = ("driver board", "driver counter", "leader board", "debug info", "G graph")
    screen: Section = {"camera head list": 0, "camera": 4, "map mode": 1}
    return {
        "Graphic": {"smoke value": 0, "skid value": 0, "wheel rendering": "simple"},
        "Display Mode": {"0": {**screen, "enable mirror": 0, **dict.fromkeys(gauges, 0)}},
    }


def _race(robot: str) -> Section:
    grid: Section = {"rows": 1, "distance to start": 10, "initial height": 0.2}
    return {
        "Header": {"name": "Race"},
        "Tracks": {"1": {"name": "track", "category": "road"}},
        "Races": {"1": {"name": "Race"}},
        "Race": {"type": "race", "laps": LAPS, "fuel consumption factor": 0, "Starting Grid": grid},
        "Drivers": {"1": {"module": robot, "idx": 3}},
    }
