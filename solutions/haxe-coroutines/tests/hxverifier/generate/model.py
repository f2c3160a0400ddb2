"""The instruction's rules for tasks and channels, on Python's generators.

A body yields a `Wait`, and is sent its result or has its exception thrown in.
"""

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

Body = Generator["Wait", int, int]


class HaxeError(Exception):
    """Its text is what Story.describe gives."""


CANCELLED = "cancelled"
CLOSED = "closed"


@dataclass(eq=False)
class Action:
    due_ms: int
    run: Callable[[], None]


@dataclass
class Clock:
    now_ms: int = 0
    actions: list[Action] = field(default_factory=list)
    waits: Counter[str] = field(default_factory=Counter)

    def schedule(self, delay_ms: int, run: Callable[[], None]) -> Action:
        self.actions.append(Action(self.now_ms + delay_ms, run))
        return self.actions[-1]

    def withdraw(self, action: Action) -> None:
        if action in self.actions:
            self.actions.remove(action)

    def run(self) -> None:
        while self.actions:
            action = min(self.actions, key=lambda action: action.due_ms)
            self.actions.remove(action)
            self.now_ms = action.due_ms
            action.run()


@dataclass(eq=False)
class Wait:
    """`withdraw` is None for a wait that cancellation does not end."""

    task: "Task"
    reason: str
    withdraw: Callable[[], None] | None = None
    value: int = 0

    def __post_init__(self) -> None:
        self.task.clock.waits[self.reason] += 1

    def wake(self, outcome: int | HaxeError = 0) -> None:
        self.task.wait = None
        self.task.clock.schedule(0, lambda: self.task.advance(outcome))

    def queue_in(self, waits: list["Wait"]) -> "Wait":
        waits.append(self)
        self.withdraw = lambda: waits.remove(self)
        return self


class Task:
    def __init__(
        self, clock: Clock, parent: "Task | None", kind: str, body: Callable[["Task"], Body]
    ) -> None:
        self.clock, self.parent, self.kind = clock, parent, kind
        self.is_protected = parent is not None and kind != "async" and parent.shields > 0
        self.is_cancelled: bool = bool(parent and parent.is_cancelled and not self.is_protected)
        self.state = "Active"
        self.shields: int = 0
        self.wait: Wait | None = None
        self.waiters: list[Wait] = []
        self._children: list[Task] = []
        self._body: Body | None = body(self)
        self._result = 0
        self._failure: HaxeError | None = None
        if parent:
            parent._children.append(self)
        clock.schedule(0, self._start)

    def check(self) -> None:
        if self.is_cancelled and not self.shields:
            raise HaxeError(CANCELLED)

    def outcome(self) -> int:
        if self.state != "Completed":
            raise self._failure or HaxeError(CANCELLED)
        return self._result

    def cancel(self) -> None:
        if self.is_cancelled or self.state != "Active":
            return
        self.is_cancelled = True
        if self.wait and self.wait.withdraw and not self.shields:
            self.wait.withdraw()
            self.wait.wake(HaxeError(CANCELLED))
        for child in self._children:
            if not child.is_protected:
                child.cancel()

    def advance(self, outcome: int | HaxeError | None) -> None:
        assert self._body is not None
        self.wait = None
        try:
            if outcome is None:
                self.wait = next(self._body)
            elif isinstance(outcome, HaxeError):
                self.wait = self._body.throw(outcome)
            else:
                self.wait = self._body.send(outcome)
            return
        except StopIteration as end:
            self._result = end.value
        except HaxeError as error:
            if str(error) == CANCELLED:
                self.cancel()
            else:
                self._fail(error)
        self._body = None
        self._end_if_done()

    def _start(self) -> None:
        if self.is_cancelled:
            self._body = None
            self._end_if_done()
        else:
            self.advance(None)

    def _fail(self, error: HaxeError) -> None:
        self._failure = self._failure or error
        self.cancel()

    def _end_if_done(self) -> None:
        if self._body or self._children:
            return
        self.state = "Cancelled" if self.is_cancelled else "Completed"
        if self._failure:
            self.state = "Failed"
        for waiter in self.waiters:
            waiter.wake()
        if self.parent:
            self.parent._children.remove(self)
            if self._failure and self.kind == "async" and self.parent.kind != "supervisor":
                self.parent._fail(self._failure)
            self.parent._end_if_done()


@dataclass
class Channel:
    capacity: int
    is_closed: bool = False
    buffer: list[int] = field(default_factory=list)
    senders: list[Wait] = field(default_factory=list)
    receivers: list[Wait] = field(default_factory=list)

    def send(self, task: Task, value: int) -> Generator[Wait, int, None]:
        task.check()
        if self.is_closed:
            raise HaxeError(CLOSED)
        if self.receivers:
            self.receivers.pop(0).wake(value)
        elif len(self.buffer) < self.capacity:
            self.buffer.append(value)
        else:
            yield Wait(task, "send", value=value).queue_in(self.senders)

    def receive(self, task: Task) -> Body:
        task.check()
        if self.senders:
            self.buffer.append(self.senders[0].value)
            self.senders.pop(0).wake()
        if self.buffer:
            return self.buffer.pop(0)
        if self.is_closed:
            raise HaxeError(CLOSED)
        return (yield Wait(task, "receive").queue_in(self.receivers))

    def close(self) -> None:
        self.is_closed = True
        for wait in self.receivers + self.senders:
            wait.wake(HaxeError(CLOSED))
        self.receivers.clear()
        self.senders.clear()
