"""The trials of ./practice. Each returns what is wrong."""

import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cadharness import faults
from cadharness.compare import IN_CADQUERY, IN_FILE, Mismatch, View, differences, unit_differences
from cadharness.encoding import plain
from cadharness.large import PARTS, large_recipe
from cadharness.races import Race
from cadharness.recipe import FORMATS
from cadharness.worker import FileWorker
from solvable.kit.speed import measure_slowdown

Trial = Callable[[], Sequence[object]]
_DAMAGED_FILES = 12


class Practice:
    def __init__(self, judge: FileWorker, probe: FileWorker) -> None:
        self._judge, self._probe = judge, probe

    def on(self, path: Path) -> Iterator[tuple[str, Trial]]:
        if path.suffix.lower() != ".json":
            yield f"{path.name} import", partial(self._import, path)
            return
        for file_format in FORMATS:
            yield f"{path.name} {file_format}", partial(self._round_trip, path, file_format)

    def bad_files(self) -> Iterator[tuple[str, Trial]]:
        old, new = (large_recipe(seed, PARTS, PARTS) for seed in ("old", "new"))
        draw, probe = random.Random(0), self._probe
        for file_format in FORMATS:
            name, path = f"model.{file_format}", self._judge.new_path(file_format)
            self._judge.call("write_plain", recipe=old, path=path)
            sound = self._judge.take(path)
            yield f"missing {name}", partial(faults.refuses, probe, name, {"other": b""}, False)
            for fault, content in faults.spoiled(sound, draw).items():
                yield (
                    f"{fault} {name}",
                    partial(faults.refuses, probe, name, {name: content}, False),
                )
            for number in range(0 if file_format == "step" else _DAMAGED_FILES):
                files = {name: faults.damaged(sound, draw)}
                yield f"damaged {name} {number}", partial(faults.refuses, probe, name, files, True)
            full_disk = partial(faults.keeps_the_old_file, probe, old, new, file_format)
            yield f"full disk {file_format}", full_disk

    def speed(self, rules: Mapping[str, Any]) -> Iterator[tuple[str, Trial]]:
        for file_format in reversed(FORMATS):
            yield f"speed {file_format}", partial(self._race, rules, file_format)

    def _race(self, rules: Mapping[str, Any], file_format: str) -> list[object]:
        cpu_s = partial(self._probe.call, "cpu_s")
        race = Race(self._judge, self._probe, cpu_s, rules["parameters"], "practice", file_format)
        found: list[object] = [*race.in_groups(), *race.in_one_level()]
        allowed_s = race.allowed_s(measure_slowdown().cpu)
        measures = {
            "cpu-time": (race.used_s / allowed_s, f"{race.used_s:.2f} s of {allowed_s:.2f} s"),
            "file-size": (race.size_ratio, "over bare OpenCascade's"),
            "growth": (race.large_s / race.small_s, f"{race.large_s:.2f} s, {race.small_s:.2f} s"),
        }
        for gate, (value, detail) in measures.items():
            limit = rules["gates"][gate]["limit"]
            print(f"     {gate} in {file_format}: {value:.2f}, limit {limit:g} ({detail})")
            if value > limit:
                found.append(f"{gate} is over its limit")
        return found

    def _import(self, path: Path) -> list[Mismatch]:
        recipe, content, truth = (
            path.parent / "truth" / f"{path.name}.json",
            path.read_bytes(),
            path,
        )
        if recipe.exists():
            expected = self._judge.tree("describe", recipe=json.loads(recipe.read_bytes()))
            view = IN_CADQUERY
        else:
            if path.suffix not in (".xml", ".xbf") and plain(content) != content:
                truth = self._judge.give({path.name: plain(content)}) / path.name
            expected = self._judge.tree("read", path=str(truth), foreign=True)
            view = View(in_file=False, real=True)
        self._probe.call("load", path=str(path))
        return differences(expected, self._probe.tree("look"), view)

    def _round_trip(self, case: Path, file_format: str) -> list[Mismatch]:
        recipe, path = json.loads(case.read_bytes()), self._probe.new_path(file_format)
        expected = self._judge.tree("describe", recipe=recipe)
        self._probe.call("build", recipe=recipe)
        self._probe.call("export", path=path, unit=recipe["unit"])
        found = differences(expected, self._judge.tree("read", path=path), IN_FILE)
        if recipe["unit"] != "MM":
            found += unit_differences(recipe["unit"], self._judge.call("units_mm", path=path))
        if found:
            return found
        self._probe.call("load", path=path)
        return differences(expected, self._probe.tree("look"), View(in_file=False, own_colors=True))
