"""A task's run-time limits: how much of each a trial used, and how to write new ones."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tomlkit

from solvable.errors import UsageError
from solvable.support.files import write_text
from solvable.task.model import Task
from solvable.task.reading import read_text, read_toml
from solvable.task.steps import steps
from solvable.trial.result import Phase, Result, Verdict

Kind = Literal["gate", "timeout", "memory", "attempt"]
TomlPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Use:
    """`is_cut` if the limit in force ended the run, so that `value` is only a lower bound."""

    value: float
    is_cut: bool = False


@dataclass(frozen=True)
class Limit:
    """`name` is a gate's, or else the key in task.toml. `step` is whose timeout it is.

    A memory limit holds for `phases`, each a name and a step.
    """

    kind: Kind
    name: str
    path: TomlPath
    present: float
    unit: str = "s"
    step: str | None = None
    target: float | None = None
    phases: tuple[tuple[str, str | None], ...] = ()

    @property
    def is_writable(self) -> bool:
        """Memory is a hardware budget, and the hours of an attempt come from agents' runs."""
        return self.kind in ("gate", "timeout")

    @property
    def catches(self) -> str:
        """What a wrong solution's expect.toml calls it."""
        return Verdict.TIMEOUT.value if self.kind == "timeout" else self.name

    def use(self, result: Result) -> Use | None:
        outcome = result.outcome
        if self.kind == "gate":
            uses = [
                Use(check.value, not check.passed)
                for check in outcome.checks
                if check.name == self.name and check.value is not None
            ]
        elif self.kind == "memory":
            killed = outcome.verdict is Verdict.OUT_OF_MEMORY
            uses = [
                Use(max(0, p.peak_mb - p.cache_mb), killed and p.name == outcome.phase)
                for p in result.phases
                if p.peak_mb and (p.name, p.step) in self.phases
            ]
        else:
            name = "verify" if self.kind == "timeout" else "solve"
            phases = [p for p in result.phases if (p.name, p.step) == (name, self.step)]
            late = outcome.verdict is Verdict.TIMEOUT
            uses = [Use(p.wall_s, late and p.exit_code is None) for p in phases]
        return max(uses, key=lambda use: (use.is_cut, use.value), default=None)

    def scaled_use(self, result: Result) -> Use | None:
        """Harbor scales no timeout, so what a fast machine measured is raised to the reference."""
        use = self.use(result)
        if use is None or self.kind != "timeout":
            return use
        phase = next(p for p in result.phases if (p.name, p.step) == ("verify", self.step))
        stretch = max(0.0, 1 / (result.machine.slowdown or 1) - 1)
        return Use(round(use.value + stretch * _busy_s(phase), 2), use.is_cut)


def _busy_s(phase: Phase) -> float:
    return min(phase.wall_s, phase.wall_s if phase.cpu_s is None else phase.cpu_s)


def limits_of(task: Task) -> list[Limit]:
    """Gates come first, since the verifier's timeout must cover them."""
    config, gates = task.config, task.config.settings.gates
    limits = [
        Limit(
            *("gate", name, ("metadata", "solvable", "gates", name, "limit"), gates[name].limit),
            target=gates[name].target,
        )
        for name in config.settings.calibration.limits
    ]
    for index, step in enumerate(steps(config, task.folder)):
        table: TomlPath = ("steps", index) if step.name else ()
        prefix = f"steps[{index}]." if step.name else ""
        roles: tuple[tuple[Kind, str, float | None], ...] = (
            ("timeout", "verifier", step.verifier.timeout_s),
            ("attempt", "agent", step.agent.timeout_s),
        )
        limits += [
            Limit(kind, f"{prefix}{role}.timeout_sec", path, timeout_s, step=step.name)
            for kind, role, timeout_s in roles
            for path in [(*table, role, "timeout_sec")]
            if timeout_s
        ]
    return [*limits, *_memory_limits(task)]


def _memory_limits(task: Task) -> Iterator[Limit]:
    """One for the attempt's container, and one for each verifier's that has another size."""
    own_mb = task.config.environment.memory_limit_mb
    phases: dict[tuple[TomlPath, int | None], list[tuple[str, str | None]]] = defaultdict(list)
    for index, step in enumerate(steps(task.config, task.folder)):
        size_mb = (
            step.verifier_environment.config.memory_limit_mb
            if step.verifier_environment
            else own_mb
        )
        in_step: TomlPath = ("steps", index) if step.name else ()
        table = () if size_mb == own_mb else (*in_step, "verifier")
        phases[(), own_mb].append(("solve", step.name))
        phases[table, size_mb].append(("verify", step.name))
    for (table, size_mb), held in phases.items():
        path = (*table, "environment", "memory_mb")
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        if size_mb:
            yield Limit("memory", name[1:], path, size_mb, "MB", phases=tuple(held))


def write_limits(task: Task, values: Mapping[TomlPath, float]) -> None:
    path = Path(os.path.realpath(task.config_file))
    if read_toml(path) != task.document:
        raise UsageError(f"{path} was edited meanwhile, so it is left alone; calibrate again")
    text, saved = read_text(path), path.read_bytes().decode()
    document = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")
    for (*tables, key), value in values.items():
        table: Any = document
        for part in tables:
            if isinstance(part, str) and part not in table:
                table[part] = {}
            table = table[part]
        keeps_point = isinstance(table.get(key), float) and "timeout" in str(key)
        table[key] = int(value) if value.is_integer() and not keeps_point else value
    text = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in saved else "\n")
    write_text(path, "\ufeff" * saved.startswith("\ufeff") + text)
