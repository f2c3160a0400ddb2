"""What a trajectory in ATIF says of an agent's effort."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass

from solvable.score.documents import read_json, table, tables, text
from solvable.score.runs import Skipped, amount

_CANONICAL = json.JSONEncoder(sort_keys=True).encode


@dataclass(frozen=True)
class Effort:
    """A repeated call has the tool and the arguments of an earlier one in the run."""

    steps: int
    repeated_calls: int
    tokens: float | None
    cost_usd: float | None


def read_effort(paths: Iterable[str], skipped: list[Skipped]) -> Effort | None:
    """Of the first files of a run's trajectories; their continuations are followed."""
    waiting, seen, calls = list(paths), set[str](), []
    steps, tokens, costs = None, [], []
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
        own = [
            step
            for step in tables(trajectory, "steps")
            if step.get("source") == "agent" and not step.get("is_copied_context")
        ]
        steps = (steps or 0) + len(own)
        calls += [
            _identity(call.get("function_name"), call.get("arguments"))
            for step in own
            for call in tables(step, "tool_calls")
        ]
        if continuation := os.path.basename(text(trajectory, "continued_trajectory_ref")):
            waiting.append(os.path.join(os.path.dirname(path), continuation))
        else:  # The last part's totals are those of the whole.
            totals = table(trajectory, "final_metrics")
            tokens += [totals.get("total_prompt_tokens"), totals.get("total_completion_tokens")]
            costs.append(totals.get("total_cost_usd"))
    if steps is None:
        return None
    return Effort(steps, len(calls) - len(set(calls)), total(tokens), total(costs))


def _identity(tool: object, arguments: object) -> object:
    """Blind to the order of keys. Most calls have flat arguments, which need no encoding."""
    if isinstance(tool, str) and isinstance(arguments, dict):
        try:
            return tool, frozenset(arguments.items())
        except TypeError:
            return _CANONICAL((tool, arguments))
    return _CANONICAL((tool, arguments))


def total(values: Iterable[object]) -> float | None:
    """Of those that are amounts; None if none is."""
    known = [number for value in values if (number := amount(value)) is not None]
    return sum(known) if known else None
