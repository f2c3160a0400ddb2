"""Collects the problems of many cases by check, and saves each failing graph with its numbers."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ptverifier.cases import FactsCase, ValuesCase
from ptverifier.control import unexcused
from ptverifier.judge import Problem, problems_of
from solvable.kit import Check
from solvable.kit.upstream.suites import list_problems

# A check that has failed this often has failed. More would only cost runs of the control.
_ENOUGH_FAILURES = 40


class Findings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._failures: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.graphs = 0
        self.excused = 0

    def judge(
        self, cases: Sequence[FactsCase | ValuesCase], answers: Sequence[Mapping[str, Any]]
    ) -> None:
        for case, answer in zip(cases, answers, strict=True):
            self.graphs += 1
            found = [
                problem
                for problem in problems_of(case, answer)
                if len(self._failures[problem.check]) < _ENOUGH_FAILURES
            ]
            problems = unexcused(case, found)
            self.excused += len(problems) < len(found)
            firsts = {problem.check: problem for problem in reversed(problems)}
            for problem in firsts.values():
                self._failures[problem.check].append((case.name, problem.what))
                self._save(case, problem)

    def check(self, name: str, of: Sequence[str] = ()) -> Check:
        """The check `name`, which stands for the checks `of` if those are given."""
        failures = [failure for check in of or [name] for failure in self._failures[check]]
        if not failures:
            return Check(name, True, detail=f"{self.graphs} graphs")
        detail = list_problems([f"{case}: {what}" for case, what in failures])
        return Check(name, False, input=failures[0][0], detail=detail)

    @property
    def failed_checks(self) -> list[str]:
        return [check for check, failures in self._failures.items() if failures]

    def _save(self, case: FactsCase | ValuesCase, problem: Problem) -> None:
        folder = self._folder / problem.check
        folder.mkdir(parents=True, exist_ok=True)
        stem = re.sub(r"[^\w.-]", "_", case.name.removesuffix(".graph"))[-200:]
        comment = "".join(f"# {line}\n" for line in problem.what.splitlines())
        (folder / f"{stem}.graph").write_text(comment + case.graph.text, encoding="utf-8")
        if problem.draw is not None:
            numbers = {"inputs": problem.draw, "expected": problem.expected}
            text = json.dumps(numbers, default=_plain)
            (folder / f"{stem}.json").write_text(text, encoding="utf-8")


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, complex) else np.asarray(value).tolist()
