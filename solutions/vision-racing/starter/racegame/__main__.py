"""Practise, record and replay races: python -m racegame --help"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from racegame.program import DriverError, race_program
from racegame.race import CUT_OFF, Race, race_oracle, race_robot
from racegame.recording import Recording, replay
from racegame.records import Frame
from racegame.torcs import ROBOTS, GameError, Track
from racegame.tracks import make_track


def practise(options: argparse.Namespace) -> int:
    subprocess.run(["make", "--silent", "-C", options.driver], check=True)
    losses = 0
    for name in options.tracks:
        frames: list[Frame] = []
        with tempfile.TemporaryDirectory() as folder:
            track, oracle = _find(name, Path(folder))
            watch = frames.append if options.record else None
            race, cpu_s = race_program(options.driver, track, CUT_OFF * oracle.time_s, watch)
        if options.record:
            options.record.mkdir(parents=True, exist_ok=True)
            Recording(race, frames).save(options.record / f"{track.name}.npz")
        last = race.states[-1]
        losses += (lost := race.time_s > oracle.time_s)
        ours = f"{race.time_s:.2f} s" if last["finished"] else f"stopped at {last['raced_m']:.0f} m"
        verdict = "lost" if lost else "won"
        cost = f"{1000 * cpu_s / len(race.states):.1f} ms of CPU time for a frame"
        print(f"{track.name}: {verdict}, {ours} against {oracle.time_s:.2f} s; {cost}", flush=True)
    return int(losses > 0)


def record_robot(options: argparse.Namespace) -> int:
    frames: list[Frame] = []
    with tempfile.TemporaryDirectory() as folder:
        race = race_robot(_find(options.track, Path(folder))[0], options.robot, frames.append)
    Recording(race, frames).save(options.file)
    return 0


def make_film(options: argparse.Namespace) -> int:
    replay(options.file, options.film, max(options.step, 1))
    return 0


def _find(name: str, scratch: Path) -> tuple[Track, Race]:
    if name.isdecimal():
        return make_track(scratch / f"practice-{name}", int(name))
    if not Path(name).is_file():
        raise GameError(f"{name} is neither a practice track's number nor a track's XML file")
    oracle = race_oracle(track := Track(Path(name)))
    if not oracle.states[-1]["finished"]:
        raise GameError(f"neither of TORCS's drivers finishes {name}, so there is no time to beat")
    return track, oracle


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m racegame")
    commands = parser.add_subparsers(required=True)
    track_help = "any whole number, for a practice track, or a TORCS track's XML file"
    race = commands.add_parser("race", help="build your driver and race it against the oracle")
    race.add_argument("tracks", nargs="+", help=track_help)
    race.add_argument("--driver", type=Path, default=Path("driver"), help="its folder")
    race.add_argument("--record", type=Path, metavar="FOLDER", help="save frames and true states")
    race.set_defaults(run=practise)
    record = commands.add_parser("record", help="save a race of one of TORCS's drivers")
    record.add_argument("track", help=track_help)
    record.add_argument("file", type=Path, help="FILE.npz")
    record.add_argument("--robot", choices=ROBOTS, default=ROBOTS[0])
    record.set_defaults(run=record_robot)
    film = commands.add_parser("replay", help="make a film of a saved race")
    film.add_argument("file", type=Path, help="FILE.npz")
    film.add_argument("film", type=Path, help="FILM.webp or FILM.gif")
    film.add_argument("--step", type=int, default=2, help="show every STEP-th frame")
    film.set_defaults(run=make_film)
    options = parser.parse_args()
    try:
        return int(options.run(options))
    except (DriverError, GameError, OSError, ValueError) as error:
        print(f"racegame: {error}", file=sys.stderr)
    except subprocess.CalledProcessError:
        print("racegame: the driver did not build", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
