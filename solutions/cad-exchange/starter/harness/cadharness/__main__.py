"""Try CadQuery on cases (.json: export and round trip) and files (.step, .xml, .xbf: import).

Without either, it tries all of cases/, then bad files, then speed and size.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cadharness.practice import Practice, Trial
from cadharness.worker import CallError, FileWorker, WorkerLostError, python_command

_HARNESS = Path(__file__).parent.parent
_APP = _HARNESS.parent
_CALL_LIMIT_S = 600
_SHOWN = 5
_GROUPS = ("cases", "bad-files", "speed")


def trials(practice: Practice, paths: list[Path], groups: list[str]) -> Iterator[tuple[str, Trial]]:
    if paths or "cases" in groups:
        cases = (path for path in (_APP / "cases").glob("*.*") if path.suffix != ".md")
        for path in paths or sorted(cases):
            yield from practice.on(path)
    if "bad-files" in groups:
        yield from practice.bad_files()
    if "speed" in groups:
        yield from practice.speed(json.loads((_APP / "gates.json").read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="practice", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--only", choices=_GROUPS, action="append", help="can be repeated")
    options, failures = parser.parse_args(), 0
    groups = options.only or ([] if options.paths else list(_GROUPS))
    with tempfile.TemporaryDirectory() as name:

        def start(module: str, *folders: Path) -> "closing[FileWorker]":
            command = python_command(module, _HARNESS, *folders)
            return closing(FileWorker(command, _CALL_LIMIT_S, Path(name), Path(name)))

        with start("cadharness.judge") as judge, start("cadharness.probe", _APP) as probe:
            for title, trial in trials(Practice(judge, probe), options.paths, groups):
                try:
                    faults = [str(fault) for fault in trial()]
                except WorkerLostError as error:
                    sys.exit(f"FAIL {title}: {error}")
                except (CallError, OSError, ValueError) as error:
                    faults = [str(error)]
                verdict = "FAIL" if faults else "pass"
                print(f"{verdict} {title}", *faults[:_SHOWN], sep="\n    ", flush=True)
                failures += bool(faults)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
