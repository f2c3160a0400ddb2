"""CPU time and file size on large assemblies, beside bare OpenCascade's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cadharness.compare import IN_CADQUERY, IN_FILE, Mismatch, differences
from cadharness.large import first_instances, large_recipe, with_all_instances
from cadharness.recipe import Recipe
from cadharness.worker import FileWorker

# A shorter time would be mostly noise.
_LEAST_SMALL_S = 0.1


@dataclass
class Race:
    """`cpu_s` reads the submission's CPU time. That runs from the moment that it learns of an input
    until it has shown its result, so nothing is gained by working early or late."""

    judge: FileWorker
    probe: FileWorker
    cpu_s: Callable[[], float]
    parameters: Mapping[str, float]
    seed: object
    file_format: str
    used_s: float = 0.0
    bare_s: float = 0.0
    size_ratio: float = 0.0
    small_s: float = 0.0
    large_s: float = 0.0

    def allowed_s(self, slowdown: float) -> float:
        factor = self.parameters["step_cpu_factor" if self.file_format == "step" else "cpu_factor"]
        return factor * self.bare_s + self.parameters["cpu_grace_s"] * slowdown

    def in_groups(self) -> list[Mismatch]:
        """Sets `used_s`, `bare_s` and `size_ratio`."""
        judge, probe, file_format = self.judge, self.probe, self.file_format
        counts = int(self.parameters["instances"]), int(self.parameters["group_size"])
        exported = large_recipe(f"{self.seed} out {file_format}", *counts)
        imported = large_recipe(f"{self.seed} in {file_format}", *counts)
        # By the judge's own clock, which the submission cannot run up.
        start_s = judge.call("cpu_s")
        bare_file = self._write(imported)
        judge.call("open", path=judge.give_one(bare_file, file_format))
        self.bare_s = judge.call("cpu_s") - start_s

        start_s, path = self.cpu_s(), probe.new_path(file_format)
        probe.call("build", recipe=exported)
        probe.call("export", path=path)
        content = probe.take(path)
        self.used_s = self.cpu_s() - start_s
        load_s, faults = self._load(bare_file, imported)
        self.used_s += load_s
        self.size_ratio = len(content) / len(bare_file)
        stored = judge.tree("read", path=judge.give_one(content, file_format))
        return differences(judge.tree("describe", recipe=exported), stored, IN_FILE) + faults

    def in_one_level(self) -> list[Mismatch]:
        """Sets `small_s` and `large_s`, the times of loading a tenth of the instances and all."""
        judge, count = self.judge, int(self.parameters["instances"])
        small, large = (large_recipe(f"{self.seed} {n}", n, n) for n in (count // 10, count))
        content = self._write_flat(small)
        start_s = judge.call("cpu_s")
        judge.call("open", path=judge.give_one(content, self.file_format))
        bare_s = judge.call("cpu_s") - start_s
        small_s, faults = self._load(content, small, is_fresh=True)
        # Or dawdling here would excuse any time for the large one.
        most_s = self.parameters["cpu_factor"] * bare_s + 2 * _LEAST_SMALL_S
        self.small_s = max(min(small_s, most_s), _LEAST_SMALL_S)
        self.large_s, more = self._load(self._write_flat(large), large, is_fresh=True)
        return faults + more

    def _load(
        self, content: bytes, recipe: Recipe, is_fresh: bool = False
    ) -> tuple[float, list[Mismatch]]:
        if is_fresh:  # Freeing the last assembly is no part of loading this one.
            self.probe.call("forget")
        start_s = self.cpu_s()
        self.probe.call("load", path=self.probe.give_one(content, self.file_format))
        loaded = self.probe.tree("look")
        used_s = self.cpu_s() - start_s
        return used_s, differences(self.judge.tree("describe", recipe=recipe), loaded, IN_CADQUERY)

    def _write(self, recipe: Recipe) -> bytes:
        path = self.judge.new_path(self.file_format)
        self.judge.call("write_plain", recipe=recipe, path=path)
        return self.judge.take(path)

    def _write_flat(self, recipe: Recipe) -> bytes:
        if self.file_format != "step":
            return self._write(recipe)
        return with_all_instances(self._write(first_instances(recipe)).decode(), recipe).encode()
