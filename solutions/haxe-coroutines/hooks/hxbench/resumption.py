"""The cost of a resumption on Node, beside JavaScript's own generators."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from hxbench.tools import REFERENCE, run
from hxverifier.batch import source_folder
from solvable.kit.bench import Figure

_SCENARIOS = {"yield": "a Generator's next value", "resume": "suspend, then resume"}
_PROCESSES = 5


def measure() -> Iterator[Figure]:
    print("Timing resumptions on Node", flush=True)
    source = Path(__file__).with_name("Resumptions.hx").read_text()
    with source_folder({"Resumptions": source}) as folder:
        flags = ("-dce", "full", "-D", "analyzer-optimize", "-D", "js-es=6")
        run(REFERENCE, folder, "haxe", "--main", "Resumptions", "--js", "out.js", *flags)
        for scenario, label in _SCENARIOS.items():
            for company in ("alone", "crowded"):
                ours_ns, native_ns = _time(folder, scenario, company)
                note = "CPU time, beside a native generator's"
                yield Figure(f"{label}, {company}", ours_ns, "ns", native_ns, native_ns, note=note)


def _time(folder: Path, scenario: str, company: str) -> tuple[float, float]:
    """The medians of both sides, which take turns so that load falls on both."""

    def time_ns(side: str) -> float:
        return float(run(REFERENCE, folder, "node", "out.js", scenario, side, company))

    pairs = [(time_ns("ours"), time_ns("native")) for _ in range(_PROCESSES)]
    ours_ns, native_ns = zip(*pairs, strict=True)
    return statistics.median(ours_ns), statistics.median(native_ns)
