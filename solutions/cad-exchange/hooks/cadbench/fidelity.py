"""What each program preserves of the verifier's cases, and how long it takes over them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

from cadbench.contestants import Contestant, Time
from cadbench.report import losses, print_table
from cadharness.compare import IN_CADQUERY, IN_FILE, differences
from cadharness.recipe import FORMATS, Recipe
from cadharness.tree import Tree, parse
from cadharness.worker import CallError, WorkerLostError
from cadverifier.exchanges import Exchanges
from cadverifier.families import FAMILIES, Case
from cadverifier.foreign import as_foreign
from solvable.kit.bench import Figure

_STAGES = ("export", "import", "round trip")


class Record:
    def __init__(self, contestant: Contestant, new_exchanges: Callable[[], Exchanges]) -> None:
        self.contestant, self._new_exchanges = contestant, new_exchanges
        self._exchanges = new_exchanges()
        self.tried: Counter[tuple[str, str]] = Counter()
        self.exact: Counter[tuple[str, str]] = Counter()
        self.lost: dict[str, set[str]] = defaultdict(set)
        self.times: dict[tuple[str, str], Time] = {}
        self._content: bytes | None = None

    def run(self, case: Case) -> None:
        foreign = as_foreign(case.imported, case.format)
        content = self._exchanges.write(foreign, case.format)
        self._try(case, "import", partial(self._load, case, "import", foreign, content))
        if case.exported and not case.must_warn:
            self._content = None
            self._try(case, "export", partial(self._export, case, case.exported))
            back = partial(self._load, case, "round trip", case.exported, self._content)
            self._try(case, "round trip", back)

    def score(self, family: str, stage: str) -> str:
        tried = self.tried[family, stage]
        return f"{self.exact[family, stage]}/{tried}" if tried else "-"

    def _try(self, case: Case, stage: str, trial: Callable[[], set[str]]) -> None:
        try:
            lost = trial()
        except CallError as error:
            lost = {"CRASH" if isinstance(error, WorkerLostError) else "ERROR"}
        self.tried[case.family, stage] += 1
        self.exact[case.family, stage] += not lost
        if stage != "export":
            self.lost[case.family] |= lost

    def _export(self, case: Case, recipe: Recipe) -> set[str]:
        path = self.contestant.worker.new_path(case.format)
        self.contestant.call("build", recipe=recipe)
        spent = self.contestant.timed("export", path=path, unit=recipe["unit"])
        self.times[case.name, "export"] = spent
        self._content = self.contestant.worker.take(path)
        try:
            stored = self._exchanges.read(self._content, case.format)
        except WorkerLostError:
            self._exchanges = self._new_exchanges()
            raise
        return self._losses(recipe, stored, in_file=True)

    def _load(self, case: Case, stage: str, recipe: Recipe, content: bytes | None) -> set[str]:
        if content is None:
            raise CallError("no file")
        path = self.contestant.worker.give_one(content, case.format)
        self.times[case.name, stage] = self.contestant.timed("load", path=path)
        return self._losses(recipe, parse(self.contestant.call("look")), in_file=False)

    def _losses(self, recipe: Recipe, observed: Tree, in_file: bool) -> set[str]:
        expected = self._exchanges.judge.tree("describe", recipe=recipe)
        found = differences(expected, observed, IN_FILE if in_file else IN_CADQUERY)
        return losses(found, has_part_names=self.contestant.name == "reference")


def compare_cases(cases: list[Case], ours: Record, theirs: Record) -> list[Figure]:
    for case in cases:
        ours.run(case)
        theirs.run(case)
    head = ("family", "reference", "2.8.0", "what 2.8.0's load loses")
    rows = [
        (
            family,
            *(" ".join(each.score(family, stage) for stage in _STAGES) for each in (ours, theirs)),
            ", ".join(sorted(theirs.lost[family])),
        )
        for family in FAMILIES
    ]
    print_table(f"Generated cases that are exact: {', '.join(_STAGES)}", [head, *rows])

    timings, worst = [], 0.0
    for file_format in FORMATS:
        for stage in ("export", "import"):
            keys = [k for k in ours.times.keys() & theirs.times.keys() if k[1] == stage]
            keys = [key for key in keys if key[0].endswith(file_format)]
            own, other = (sum((r.times[k] for k in keys), Time(0, 0)) for r in (ours, theirs))
            timings.append((file_format, stage, len(keys), own, other))
            worst = max(worst, own.cpu_s / other.cpu_s)
    columns = ("format", "stage", "cases", "reference", "2.8.0")
    print_table("CPU (wall) seconds over the cases that both finish", [columns, *timings])
    exact, tried = ours.exact.total(), ours.tried.total()
    return [
        Figure("exact generated cases", exact, "", theirs.exact.total(), tried, "lower"),
        Figure("generated cases: time over 2.8.0's", worst, target=1, note="the worst"),
    ]
