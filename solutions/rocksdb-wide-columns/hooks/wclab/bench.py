"""Sets the reference beside the unpatched library and RocksDB 11.8.1, all built for release."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from solvable.kit.bench import Figure, report_figures
from wclab.building import PEER, PRISTINE, RELEASE, TASK, TREE, apply_reference, build, link, run

Programs = Mapping[str, Path]
_WRITING = {"load": "loading", "load-collect": "loading with collection", "merge": "small merges"}
_READING = {"read": "from the page cache", "read-cached": "from the blob cache"}
_PLAIN = {"plain-inline": "plain keys", "plain": "plain keys in blob files"}
_REPEATS = 5


def compaction_figures(programs: Programs, folder: Path) -> Iterator[Figure]:
    for workload, title in _WRITING.items():
        mb = {name: int(run(it, workload, folder / name)) / 1e6 for name, it in programs.items()}
        ours, name = mb["reference"], f"compaction writes, {title}"
        yield Figure(name, ours, "MB", peer=mb["peer"], target=mb["peer"])
        # With collection on, compactions are asked to copy the blobs.
        target = None if "collect" in workload else 10
        note = f"the unpatched library writes {mb['unpatched']:.0f} MB"
        saving = mb["unpatched"] / ours
        yield Figure(f"{name}, saved", saving, "times", target=target, bound="lower", note=note)


def reading_figures(programs: Programs, folder: Path) -> Iterator[Figure]:
    """The two take turns, and the best time of each counts."""
    for workload, title in _READING.items():
        times_us: dict[str, dict[str, list[float]]] = {}
        for name in ("reference", "peer") * _REPEATS:
            for line in run(programs[name], workload, folder / name).splitlines():
                way, time_us = line.split()
                times_us.setdefault(way, {}).setdefault(name, []).append(float(time_us))
        for way, by_name in times_us.items():
            ours, peers = min(by_name["reference"]), min(by_name["peer"])
            yield Figure(f"{way} {title}", ours, "us", peer=peers, target=peers)


def instructions(program: Path, workload: str, folder: Path) -> dict[str, int]:
    """By phase."""
    with tempfile.TemporaryDirectory() as name:
        output = f"--callgrind-out-file={name}/counts"
        run("valgrind", "--tool=callgrind", output, program, workload, folder)
        dumps = "".join(it.read_text() for it in sorted(Path(name).glob("counts.*")))
    phases = re.findall(r"Client Request: (\S+)", dumps)
    return dict(zip(phases, map(int, re.findall(r"^totals: (\d+)", dumps, re.M)), strict=True))


def plain_figures(programs: Programs, folder: Path) -> Iterator[Figure]:
    for workload, title in _PLAIN.items():
        ours, before = (
            instructions(programs[name], workload, folder / "plain")
            for name in ("reference", "unpatched")
        )
        for phase, count in ours.items():
            name = f"{phase} of {title}, instructions"
            yield Figure(name, count / before[phase], "times unpatched", target=1.01)


def main() -> None:
    apply_reference()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        libraries = {
            "reference": build(TREE, folder / "reference-library", RELEASE),
            "unpatched": build(PRISTINE, folder / "unpatched-library", RELEASE),
            "peer": PEER,
        }
        programs = {
            name: link(TASK / "hooks/bench.cc", library, folder / f"{name}-bench", RELEASE)
            for name, library in libraries.items()
        }
        parts = (compaction_figures, reading_figures, plain_figures)
        report_figures([figure for part in parts for figure in part(programs, folder)])


if __name__ == "__main__":
    main()
