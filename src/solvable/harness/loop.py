"""The loop: ask the model, run the tools that it calls, and show it the results.

It is the same for every model, and under Harbor. Read it from `Loop.run` down.
"""

import asyncio
import contextlib
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from solvable.errors import UsageError
from solvable.harness import tools
from solvable.harness.model import Model, RefusalError, TooLongError, UnavailableError, as_history
from solvable.harness.trajectory import StepLog, Totals

PROMPT = """\
Complete the task below in a Linux container, working on your own: nobody will answer questions. \
Use the tools `bash` and `read`, and call `submit` when the work is finished. If time runs out, \
the work is graded as it stands.

{instruction}"""
CHECK_YOUR_WORK = (
    "Before this is graded, check your work against every requirement of the task, and fix what "
    "falls short. Call submit again to end the run."
)
NO_CALL = "Your reply called no tool. Call bash, read or submit."
SUMMARISE = (
    "Your context is nearly full. The steps above will be replaced by a summary that you write "
    "now; the task and your latest steps will stay. Summarise what you did and learned, the state "
    "of the files, what failed, and what is left to do. Reply with the summary alone."
)
EARLIER_STEPS = "\n\nYour earlier steps were replaced by these notes:\n\n{summary}"
NO_SUMMARY = "\n\nSome steps did not fit, and were dropped with their output. Their last calls:"
RESUMED = (
    "The run was interrupted, and has resumed from a checkpoint. Your files are as they were at "
    "this point, but your processes are gone: start again any background job that you need."
)

_FULL_SHARE = 0.8  # Of the context. The rest is room for a reply, or for the summary.
_KEPT_SHARE = 0.2  # Of the conversation, kept word for word.
_BYTES_PER_TOKEN = 3  # Code and logs take fewer than prose.
_IMAGE_TOKENS = 2000  # Errs high, as does the line above.
_MAX_SHOWN_BYTES = 30_000
_FIRST_WAIT_S, _LONGEST_WAIT_S = 1.0, 60.0

Ending = Literal["submit", "time", "cost"]


class Exchange(BaseModel):
    """One step: a reply, and the results or correction that answered it."""

    reply: ModelResponse
    answer: ModelRequest
    tokens: int


class State(BaseModel):
    """All that a checkpoint needs of the loop. `context_tokens` estimates the next request."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    summary: str = ""
    exchanges: list[Exchange] = []
    context_tokens: int = 0
    totals: Totals = Totals()
    has_submitted: bool = False
    ended_by: Ending | None = None


class Clock:
    """Counts working time. `limit_s` is infinite where it is not known."""

    def __init__(self, limit_s: float, used_s: float = 0) -> None:
        self.limit_s = limit_s
        self._zero, self._stopped_at_s = time.monotonic() - used_s, math.inf

    @property
    def used_s(self) -> float:
        return min(time.monotonic() - self._zero, self._stopped_at_s)

    @property
    def left_s(self) -> float:
        return max(0.0, self.limit_s - self.used_s)

    @contextlib.contextmanager
    def stopped(self, at_s: float | None = None) -> Iterator[None]:
        """`at_s` first puts it back to an earlier reading."""
        self._stopped_at_s = self.used_s if at_s is None else at_s
        try:
            yield
        finally:
            self._zero, self._stopped_at_s = time.monotonic() - self._stopped_at_s, math.inf

    def __str__(self) -> str:
        is_known = math.isfinite(self.limit_s)
        minutes, seconds = divmod(int(self.left_s if is_known else self.used_s), 60)
        span = f"{minutes // 60} h {minutes % 60} min {seconds} s"
        return f"[Time left: {span}]" if is_known else f"[Time left: unknown. Time used: {span}]"


@dataclass
class Loop:
    """`after_step` is called whenever the state, the clock and the files agree.

    An outage is waited out for `patience_s`. `activity` and `outage` are for onlookers.
    """

    instruction: str
    model: Model
    shell: tools.Shell
    clock: Clock
    log: StepLog
    state: State
    patience_s: float
    max_cost_usd: float = math.inf
    after_step: Callable[[], None] = lambda: None
    activity: str = ""
    outage: UnavailableError | None = None

    async def run(self) -> Ending:
        """Raises a ProviderError only between steps."""
        state = self.state
        if self.log.is_empty:
            self.log.instruction(self._prompt())
        while not state.ended_by:
            if not self.clock.left_s:
                state.ended_by = "time"
            elif (state.totals.cost_usd or 0) >= self.max_cost_usd:
                state.ended_by = "cost"
            else:
                with contextlib.suppress(TimeoutError):  # Time ran out while the model thought.
                    await self._step()
                if not state.ended_by:
                    self.after_step()
        return state.ended_by

    def resume(self) -> None:
        """Tell the model, along with the last results, that its container is a new one."""
        if exchanges := self.state.exchanges:
            answer = exchanges[-1].answer
            if getattr(answer.parts[-1], "content", None) != RESUMED:
                answer.parts = [*answer.parts, UserPromptPart(RESUMED)]
        elif self.state.summary:
            self.state.summary += f"\n\n{RESUMED}"
        self.log.notice(RESUMED)

    async def _step(self) -> None:
        state = self.state
        is_full = state.context_tokens > _FULL_SHARE * self.model.context_tokens
        if is_full and len(state.exchanges) > 1:
            return await self._compact()
        try:
            reply = await self._ask(self._messages(state.exchanges))
        except TooLongError as error:
            if not state.exchanges and not state.summary:
                raise UsageError(f"the instruction alone is too long ({error})") from None
            return await self._compact()
        may_end = state.has_submitted  # Two submits in one reply have had no check between them.
        results = [await self._answer(call, may_end) for call in reply.tool_calls]
        answer = ModelRequest(results if results else [UserPromptPart(f"{NO_CALL}\n{self.clock}")])
        reply_tokens = reply.usage.output_tokens or _estimate_tokens(reply)
        tokens = reply_tokens + _estimate_tokens(answer)
        state.exchanges.append(Exchange(reply=as_history(reply), answer=answer, tokens=tokens))
        before = reply.usage.input_tokens or state.context_tokens or self._prompt_tokens()
        state.context_tokens = before + tokens
        state.totals.steps += 1
        self.log.step(reply, answer, self.model.cost_usd(reply.usage), self.clock.used_s)

    async def _answer(self, call: ToolCallPart, may_end: bool) -> ToolReturnPart:
        try:
            output = await self._perform(tools.parse(call), may_end)
        except tools.MalformedCallError as correction:
            output = tools.Output(str(correction))
        text = f"{output.text}\n{self.clock}"
        content = [text, output.image] if output.image else text
        return ToolReturnPart(call.tool_name, content, call.tool_call_id)

    async def _perform(
        self, call: tools.Bash | tools.Read | tools.Submit, may_end: bool
    ) -> tools.Output:
        if self.state.ended_by or not self.clock.left_s:
            return tools.Output("Not run: the run has ended.")
        if isinstance(call, tools.Submit):
            self.activity, self.state.has_submitted = "submit", True
            self.state.ended_by = "submit" if may_end else None
            return tools.Output("Submitted." if may_end else CHECK_YOUR_WORK)
        self.activity = call.command if isinstance(call, tools.Bash) else f"read {call.path}"
        # In a small context, one result takes a sixth of it at most.
        shown_bytes = min(_MAX_SHOWN_BYTES, self.model.context_tokens * _BYTES_PER_TOKEN // 6)
        toolbox = tools.Tools(self.shell, shown_bytes, self.model.image_side_px)
        return await toolbox.run(call, self.clock.left_s)

    async def _compact(self) -> None:
        """Replace the earlier steps, at least half of all, by the model's summary of them."""
        state, self.activity = self.state, "summarising its context"
        exchanges = state.exchanges
        room = _KEPT_SHARE * min(state.context_tokens, self.model.context_tokens)
        kept = min(1, len(exchanges) // 2)
        while kept < len(exchanges) // 2 and sum(e.tokens for e in exchanges[-kept - 1 :]) <= room:
            kept += 1
        earlier, latest = exchanges[: len(exchanges) - kept], exchanges[len(exchanges) - kept :]
        reply = await self._summarise(earlier)
        words = (reply.text or "").strip() if reply else ""
        # Some servers allow calls all the same, and the words beside one may be no summary.
        if reply and words and not reply.tool_calls:
            state.summary = words
        elif earlier:  # Better the last summary and the last calls than nothing.
            calls = [call.args_as_json_str()[:200] for e in earlier for call in e.reply.tool_calls]
            notes = state.summary.partition(NO_SUMMARY)[0]
            state.summary = "\n".join([notes + NO_SUMMARY, *calls[-10:], words])
        else:  # The summary itself is too long.
            state.summary = state.summary[: len(state.summary) // 2]
        state.exchanges = latest
        state.context_tokens = self._prompt_tokens() + sum(e.tokens for e in latest)
        state.totals.compactions += 1
        cost_usd = self.model.cost_usd(reply.usage) if reply else None
        self.log.compaction(state.summary, kept, reply, cost_usd)

    async def _summarise(self, exchanges: Sequence[Exchange]) -> ModelResponse | None:
        """If even these are too long, the oldest are left out."""
        while exchanges:
            *messages, last = self._messages(exchanges)
            assert isinstance(last, ModelRequest)
            request = replace(last, parts=[*last.parts, UserPromptPart(SUMMARISE)])
            try:
                return await self._ask([*messages, request], text_only=True)
            except TooLongError:
                exchanges = exchanges[math.ceil(len(exchanges) / 4) :]
        return None

    async def _ask(self, messages: list[ModelMessage], *, text_only: bool = False) -> ModelResponse:
        """Failed requests, and the waits between them, are off the clock."""
        asked_at_s, backoff_s = self.clock.used_s, _FIRST_WAIT_S
        gives_up_at = math.inf
        while True:
            try:
                left_s = self.clock.left_s
                async with asyncio.timeout(left_s if math.isfinite(left_s) else None):
                    reply = await self.model.reply(messages, text_only=text_only)
                break
            except UnavailableError as outage:
                self.outage = outage
                gives_up_at = min(gives_up_at, time.monotonic() + self.patience_s)
                # At random, so that runs that failed together do not come back together.
                wait_s = max(outage.wait_s or 0, backoff_s * random.uniform(0.5, 1))
                backoff_s = min(2 * backoff_s, _LONGEST_WAIT_S)
                with self.clock.stopped(asked_at_s):
                    if (patience_left_s := gives_up_at - time.monotonic()) <= 0:
                        reason = f"{outage.fault} for over {self.patience_s:g} s ({outage})"
                        raise UnavailableError(reason, outage.fault) from None
                    await asyncio.sleep(min(wait_s, patience_left_s))
        self.outage = None
        cost_usd = self.model.cost_usd(reply.usage)
        if reply.parts and cost_usd is None and math.isfinite(self.max_cost_usd):
            raise RefusalError("the server reports no usage, so leave out --max-cost")
        self.state.totals.add(reply.usage, cost_usd)
        return reply

    def _prompt(self) -> str:
        summary = self.state.summary and EARLIER_STEPS.format(summary=self.state.summary)
        return PROMPT.format(instruction=self.instruction) + summary

    def _prompt_tokens(self) -> int:
        return len(self._prompt().encode()) // _BYTES_PER_TOKEN

    def _messages(self, exchanges: Sequence[Exchange]) -> list[ModelMessage]:
        messages: list[ModelMessage] = [ModelRequest([UserPromptPart(self._prompt())])]
        for exchange in exchanges:
            messages += (exchange.reply, exchange.answer)
        return messages


def _estimate_tokens(message: ModelMessage) -> int:
    """For what the provider has not counted yet, or never does."""
    size_bytes = images = 0
    for part in message.parts:
        if isinstance(part, ToolReturnPart):
            text, images = part.model_response_str(), images + len(part.files)
        else:
            text = str(getattr(part, "args", None) or getattr(part, "content", ""))
        size_bytes += len(text.encode())
    return size_bytes // _BYTES_PER_TOKEN + images * _IMAGE_TOKENS
