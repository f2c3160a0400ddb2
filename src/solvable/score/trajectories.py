"""What a trajectory in ATIF says of an agent's effort."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from solvable.score.documents import Table, read_json, table, text
from solvable.score.runs import Skipped, amount

_CANONICAL = json.JSONEncoder(sort_keys=True).encode


@dataclass(frozen=True)
class Effort:
    """A repeated call has the tool and the arguments of an earlier one in the run."""

    steps: int
    repeated_calls: int
    tokens: float | None
    cost_usd: float | None
    model: str
    reasoning_effort: str


def read_effort(paths: Iterable[str], skipped: list[Skipped]) -> Effort | None:
    """Of the first files of a run's trajectories; their continuations are followed."""
    waiting, seen, calls = list(paths), set[str](), list[object]()
    steps, tokens, costs, model, effort = None, [], [], "", ""
    while waiting:
        if (path := waiting.pop()) in seen or not os.path.lexists(path):
            continue
        seen.add(path)
        try:
            trajectory = read_json(path)
            if not isinstance(trajectory.get("steps"), list):
                raise ValueError("has no steps, so it is no ATIF trajectory")
        except ValueError as error:
            skipped.append(Skipped(path, f"{error}; the run is scored without it"))
            continue
        if steps is None:
            model, effort = _model_and_effort(trajectory)
        steps = (steps or 0) + _gather_calls(trajectory["steps"], calls)
        if continuation := os.path.basename(text(trajectory, "continued_trajectory_ref")):
            waiting.append(os.path.join(os.path.dirname(path), continuation))
        else:  # The last part's totals are those of the whole.
            totals = table(trajectory, "final_metrics")
            tokens += [totals.get("total_prompt_tokens"), totals.get("total_completion_tokens")]
            costs.append(totals.get("total_cost_usd"))
    if steps is None:
        return None
    return Effort(steps, len(calls) - len(set(calls)), total(tokens), total(costs), model, effort)


def _model_and_effort(trajectory: Table) -> tuple[str, str]:
    """The agent's, or else those of its first step. Later ones may be of its helpers."""
    agent, steps = table(trajectory, "agent"), map(table, trajectory["steps"])
    first = next((step for step in steps if step.get("source") == "agent"), {})
    effort = _effort(table(agent, "extra")) or _effort(first)
    return text(agent, "model_name") or text(first, "model_name"), effort


def _effort(holder: Table) -> str:
    """ATIF allows a word or a number."""
    number = amount(holder.get("reasoning_effort"))
    return text(holder, "reasoning_effort") if number is None else f"{number:g}"


def _gather_calls(steps: list[Any], calls: list[object]) -> int:
    """Counts the agent's own steps, and adds their calls in a form blind to the order of keys.

    One loop with no helper, since most of the time to score a job is spent here.
    """
    count = 0
    for step in steps:
        if type(step) is not dict or step.get("source") != "agent" or step.get("is_copied_context"):
            continue
        count += 1
        made = step.get("tool_calls")
        for call in made if type(made) is list else ():
            if type(call) is not dict:
                continue
            tool, arguments = call.get("function_name"), call.get("arguments")
            if type(tool) is str and type(arguments) is dict:
                try:  # Most calls have flat arguments, which need no encoding.
                    calls.append((tool, frozenset(arguments.items())))
                    continue
                except TypeError:
                    pass
            calls.append(_CANONICAL((tool, arguments)))
    return count


def total(values: Iterable[object]) -> float | None:
    """Of those that are amounts; None if none is."""
    known = [n for value in values if value is not None and (n := amount(value)) is not None]
    return sum(known) if known else None
