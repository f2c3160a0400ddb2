"""Random programs with tasks, as trees of steps that both the model and Haxe can run."""

import itertools
import random
from collections.abc import Mapping
from dataclasses import dataclass, replace

CHANNELS = 2
_MAX_DEPTH = 4
_NESTING = frozenset({"async", "scope", "supervisor", "timeout", "try", "repeat", "forEach"})
_ON_A_TASK = frozenset({"await", "join", "cancel", "state"})
_HANDLERS = ("swallow", "rethrow", "cleanup")
_DURATIONS_MS = (0, 1, 2, 5, 5, 10, 10, 20)


@dataclass(frozen=True)
class Step:
    """`label` is unique. `target` is the label of a task, or the index of a channel."""

    action: str
    label: int
    amount: int = 0
    target: int = 0
    body: tuple["Step", ...] = ()
    handler: str = ""
    recovery: tuple["Step", ...] = ()


@dataclass(frozen=True)
class Story:
    capacities: tuple[int, ...]
    steps: tuple[Step, ...]


def make_story(actions: Mapping[str, int], draw: random.Random) -> Story:
    """`actions` weighs what the steps do."""
    author = _Author(actions, draw)
    # The first task closes the channels late, which ends most waits that would last for ever.
    closing = [author.step("close", target=index) for index in range(CHANNELS)]
    steps = [author.step("async", body=(author.step("delay", amount=60), *closing))]
    tasks: tuple[int, ...] = ()
    for _ in range(draw.randint(2, 4)):
        worker = author.step("async", body=author.steps(1, tasks))
        tasks += (worker.label,)
        steps.append(worker)
    steps += author.steps(0, tasks)
    if "supervisor" in actions and draw.random() < 0.6:
        steps = [author.step("supervisor", body=tuple(steps))]
    return Story(tuple(draw.randint(0, 2) for _ in range(CHANNELS)), tuple(steps))


class _Author:
    def __init__(self, actions: Mapping[str, int], draw: random.Random) -> None:
        self._actions = actions
        self._draw = draw
        self._labels = itertools.count(1)

    def step(
        self, action: str, amount: int = 0, target: int = 0, body: tuple[Step, ...] = ()
    ) -> Step:
        return Step(action, next(self._labels), amount, target, body)

    def steps(self, depth: int, tasks: tuple[int, ...]) -> tuple[Step, ...]:
        steps = []
        for _ in range(self._draw.randint(2, 6 - depth)):
            step = self._random_step(depth, tasks)
            if step.action == "async":
                tasks += (step.label,)
            steps.append(step)
        return tuple(steps)

    def _random_step(self, depth: int, tasks: tuple[int, ...]) -> Step:
        actions = [
            action
            for action in self._actions
            if (depth < _MAX_DEPTH or action not in _NESTING)
            and (tasks or action not in _ON_A_TASK)
        ]
        (action,) = self._draw.choices(actions, [self._actions[action] for action in actions])
        step = self.step(
            action,
            amount=self._draw.choice(_DURATIONS_MS),
            target=self._draw.choice(tasks if action in _ON_A_TASK else range(CHANNELS)),
            body=self.steps(depth + 1, tasks) if action in _NESTING else (),
        )
        # A closed channel would otherwise end nearly every story with the same failure.
        may_fail = "throw" in self._actions and self._draw.random() < 0.2
        if action in ("send", "receive") and not may_fail:
            return replace(self.step("try", body=(step,)), handler="swallow")
        if action != "try":
            return step
        recovery = self.steps(_MAX_DEPTH, tasks)
        return replace(step, handler=self._draw.choice(_HANDLERS), recovery=recovery)
