"""Try CadQuery on cases (.json: export and round trip) and files (.step, .xml, .xbf: import)."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from cadharness.compare import Mismatch, View, differences, unit_differences
from cadharness.encoding import plain
from cadharness.recipe import FORMATS
from cadharness.worker import CallError, Worker, WorkerLostError, python_command

_HARNESS = Path(__file__).parent.parent
_CALL_LIMIT_S = 600
_SHOWN = 5

Trial = Callable[[], list[Mismatch]]


class Practice:
    def __init__(self, judge: Worker, probe: Worker, scratch: Path) -> None:
        self._judge, self._probe, self._scratch = judge, probe, scratch

    def trials(self, path: Path) -> Iterator[tuple[str, Trial]]:
        if path.suffix.lower() != ".json":
            yield "import", partial(self._import, str(path))
            return
        for file_format in FORMATS:
            yield file_format, partial(self._round_trip, path, file_format)

    def _import(self, path: str) -> list[Mismatch]:
        truth, content = Path(path), Path(path).read_bytes()
        if truth.suffix not in (".xml", ".xbf") and plain(content) != content:
            truth = self._scratch / truth.name
            truth.write_bytes(plain(content))
        expected = self._judge.tree("read", path=str(truth), foreign=True)
        self._probe.call("load", path=path)
        return differences(expected, self._probe.tree("look"), View(in_file=False, real=True))

    def _round_trip(self, case: Path, file_format: str) -> list[Mismatch]:
        recipe, path = json.loads(case.read_bytes()), str(self._scratch / f"case.{file_format}")
        expected = self._judge.tree("describe", recipe=recipe)
        self._probe.call("build", recipe=recipe)
        self._probe.call("export", path=path, unit=recipe["unit"])
        found = differences(expected, self._judge.tree("read", path=path), View(in_file=True))
        if recipe["unit"] != "MM":
            found += unit_differences(recipe["unit"], self._judge.call("units_mm", path=path))
        if found:
            return found
        self._probe.call("load", path=path)
        return differences(expected, self._probe.tree("look"), View(in_file=False, own_colors=True))


def main() -> int:
    parser = argparse.ArgumentParser(prog="practice", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="by default, all of cases/")
    cases = sorted(path for path in (_HARNESS.parent / "cases").iterdir() if path.suffix != ".md")
    paths, failures = parser.parse_args().paths or cases, 0
    with (
        closing(Worker(python_command("cadharness.judge", _HARNESS), _CALL_LIMIT_S)) as judge,
        closing(
            Worker(python_command("cadharness.probe", _HARNESS, _HARNESS.parent), _CALL_LIMIT_S)
        ) as probe,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for path in paths:
            for name, trial in Practice(judge, probe, Path(scratch)).trials(path):
                try:
                    faults = [str(fault) for fault in trial()]
                except WorkerLostError as error:
                    sys.exit(f"FAIL {path.name} {name}: {error}")
                except (CallError, OSError, ValueError) as error:
                    faults = [str(error)]
                verdict = "FAIL" if faults else "pass"
                print(f"{verdict} {path.name} {name}", *faults[:_SHOWN], sep="\n    ")
                failures += bool(faults)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
