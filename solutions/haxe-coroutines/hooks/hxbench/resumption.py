"""The cost of a resumption on Node, beside JavaScript's own generators."""

import statistics
from pathlib import Path

from hxbench.tools import REFERENCE, run, verdict
from hxverifier.batch import source_folder

_SCENARIOS = {"yield": "a Generator's next value", "resume": "suspend, then resume"}
_PROCESSES = 5


def report() -> None:
    print("A resumption on Node, in nanoseconds of CPU time")
    print(f"  {'':36}{'ours':>6}{'native':>8}{'ratio':>7}")
    source = Path(__file__).with_name("Resumptions.hx").read_text()
    with source_folder({"Resumptions": source}) as folder:
        flags = ("-dce", "full", "-D", "analyzer-optimize", "-D", "js-es=6")
        run(REFERENCE, folder, "haxe", "--main", "Resumptions", "--js", "out.js", *flags)
        for scenario, label in _SCENARIOS.items():
            for company in ("alone", "crowded"):
                ours_ns, native_ns = _time(folder, scenario, company)
                print(
                    f"  {f'{label}, {company}':36}{ours_ns:6.1f}{native_ns:8.1f}"
                    f"{ours_ns / native_ns:7.2f}  target 1: {verdict(ours_ns <= native_ns)}",
                    flush=True,
                )


def _time(folder: Path, scenario: str, company: str) -> tuple[float, float]:
    """The medians of both sides, which take turns so that load falls on both."""

    def time_ns(side: str) -> float:
        return float(run(REFERENCE, folder, "node", "out.js", scenario, side, company))

    pairs = [(time_ns("ours"), time_ns("native")) for _ in range(_PROCESSES)]
    ours_ns, native_ns = zip(*pairs, strict=True)
    return statistics.median(ours_ns), statistics.median(native_ns)
