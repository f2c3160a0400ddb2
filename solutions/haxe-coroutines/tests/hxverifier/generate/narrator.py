"""Plays a story on the model, to find what it must print."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from hxverifier.generate.model import CLOSED, Body, Channel, Clock, HaxeError, Task, Wait
from hxverifier.generate.stories import Step, Story

Steps = Generator[Wait, int, None]

_MAX_STEPS = 1000


class EndlessStoryError(Exception):
    """A task that feeds the channel that it reads, for one, may never stop."""


@dataclass(frozen=True)
class Narration:
    """`waits` counts the suspensions, by what they waited for."""

    text: str
    waits: Counter[str]


def narrate(story: Story) -> Narration:
    narrator = _Narrator([Channel(capacity) for capacity in story.capacities])
    root = narrator.start(None, Step("async", 0, body=story.steps), {})
    narrator.clock.run()
    try:
        ending = "error deadlock" if root.state == "Active" else f"result {root.outcome()}"
    except HaxeError as error:
        ending = f"error {error}"
    return Narration(
        "".join(f"{line}\n" for line in [*narrator.lines, ending]), narrator.clock.waits
    )


class _Narrator:
    def __init__(self, channels: list[Channel]) -> None:
        self.clock = Clock()
        self.lines: list[str] = []
        self._channels = channels
        self._steps_left = _MAX_STEPS

    def start(self, parent: Task | None, step: Step, known: dict[int, Task]) -> Task:
        visible = dict(known)

        def body(task: Task) -> Body:
            yield from self._play(step.body, task, visible)
            return step.label

        return Task(self.clock, parent, step.action, body)

    def _say(self, text: str) -> None:
        self.lines.append(f"{self.clock.now_ms} {text}")

    def _play(self, steps: Sequence[Step], task: Task, known: dict[int, Task]) -> Steps:
        known = dict(known)
        for step in steps:
            self._steps_left -= 1
            if self._steps_left < 0:
                raise EndlessStoryError
            yield from self._step(step, task, known)

    def _step(self, step: Step, task: Task, known: dict[int, Task]) -> Steps:
        match step.action:
            case "say":
                self._say(f"say {step.label}")
            case "delay":
                yield from self._delay(task, step.amount)
                self._say(f"woke {step.label}")
            case "yield":
                yield from self._delay(task, 0)
                self._say(f"yielded {step.label}")
            case "generate":
                for item in range(step.label, step.label + 2):
                    yield from self._delay(task, step.amount)
                    self._say(f"generated {item}")
            case "async":
                known[step.label] = self.start(task, step, known)
            case "await" | "join":
                yield from self._join(step, task, known[step.target])
            case "cancel":
                known[step.target].cancel()
            case "state":
                state = known[step.target].state
                self._say(f"state {step.target} {state} {str(task.is_cancelled).lower()}")
            case "quit":
                task.cancel()
            case "throw":
                raise HaxeError(f"mishap {step.label}")
            case "scope" | "supervisor" | "timeout":
                yield from self._nest(step, task, known)
            case "repeat":
                for _ in range(2):
                    yield from self._play(step.body, task, known)
            case "try":
                yield from self._try(step, task, known)
            case _:
                yield from self._use_channel(step, task, known)

    def _delay(self, task: Task, duration_ms: int) -> Steps:
        task.check()
        timer = self.clock.schedule(duration_ms, lambda: task.advance(0))
        yield Wait(task, "delay" if duration_ms else "yield", lambda: self.clock.withdraw(timer))

    def _join(self, step: Step, task: Task, other: Task) -> Steps:
        task.check()
        if other.state == "Active":
            yield Wait(task, step.action).queue_in(other.waiters)
        self._say(
            f"joined {step.target}" if step.action == "join" else f"awaited {other.outcome()}"
        )

    def _nest(self, step: Step, task: Task, known: dict[int, Task]) -> Steps:
        task.check()
        child = self.start(task, step, known)
        has_expired = False

        def expire() -> None:
            nonlocal has_expired
            has_expired = child.state == "Active" and not child.is_cancelled
            child.cancel()

        timer = self.clock.schedule(step.amount, expire) if step.action == "timeout" else None
        child.waiters.append(Wait(task, step.action))
        yield child.waiters[-1]
        if timer:
            self.clock.withdraw(timer)
        if has_expired and child.state == "Cancelled":
            raise HaxeError("timeout")
        self._say(f"{'in time' if timer else step.action} {child.outcome()}")

    def _try(self, step: Step, task: Task, known: dict[int, Task]) -> Steps:
        try:
            yield from self._play(step.body, task, known)
        except HaxeError as error:
            self._say(f"caught {error}")
            task.shields += step.handler == "cleanup"
            try:
                yield from self._play(step.recovery, task, known)
            finally:
                task.shields -= step.handler == "cleanup"
            if step.handler != "swallow":
                raise

    def _use_channel(self, step: Step, task: Task, known: dict[int, Task]) -> Steps:
        channel = self._channels[step.target]
        if step.action == "close":
            channel.close()
        elif step.action == "send":
            yield from channel.send(task, step.label)
            self._say(f"sent {step.label}")
        elif step.action == "receive":
            item = yield from channel.receive(task)
            self._say(f"received {item}")
        else:
            yield from self._for_each(step, task, known)

    def _for_each(self, step: Step, task: Task, known: dict[int, Task]) -> Steps:
        while True:
            try:
                item = yield from self._channels[step.target].receive(task)
            except HaxeError as error:
                if str(error) == CLOSED:
                    return
                raise
            self._say(f"item {item}")
            yield from self._play(step.body, task, known)
