"""A command for the driver, with the answers that are right."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from wcverifier.storage import Job

_SHOWN_CHARACTERS = 300


class Counters(NamedTuple):
    """Of one command. Bytes and calls are of blob files, as the file system saw them."""

    read_bytes: int
    read_calls: int
    written_bytes: int
    faults: int
    relocated: int
    relocated_bytes: int
    job_blobs_read: int
    job_bytes_read: int
    operands_filtered: int
    blob_columns_filtered: int


@dataclass(frozen=True)
class Answer:
    text: str
    counters: Counters

    @classmethod
    def parse(cls, line: str) -> "Answer | None":
        text, _, counters = line.rpartition("\t")
        try:
            return cls(text, Counters(*map(int, json.loads(counters))))
        except (ValueError, TypeError, OverflowError, RecursionError):
            return None


@dataclass(frozen=True)
class Item:
    """One key's or one move's part of an answer. `size` counts against a soft limit."""

    right: Collection[str]
    may_need_blob: bool = True
    size: int = 0


@dataclass(frozen=True)
class Step:
    """`line` is the history's line that it comes from, counted from 1.

    `excuses` may stand for any item, and with `stops` they end the answer. An error is excused
    only where a fault struck, and with `must_fail` it is then the one right answer.
    """

    command: str
    items: Sequence[Item] = (Item({"ok"}),)
    excuses: Collection[str] = ()
    stops: bool = False
    must_fail: bool = False
    soft_limit: int | None = None
    must_return_one: bool = False
    job: Job | None = None
    needs: Mapping[str, int] = field(default_factory=dict)
    line: int = 0
    library: str = "patched"

    def problem(self, answer: Answer) -> str | None:
        has_struck = answer.counters.faults > 0
        if has_struck and self.must_fail:
            failed = answer.text.startswith("error")
            return None if failed else "the file system failed, and the operation did not"
        if "incomplete" in self.excuses and answer.counters.read_calls:
            return "it read a blob file, though only the cache was allowed"
        parts, returned = answer.text.split(" | "), []
        for number, (item, part) in enumerate(zip_longest(self.items, parts), start=1):
            is_error = str(part).startswith("error")
            if item and ("error" if is_error else part) in item.right:
                returned.append(item.size)
                continue
            is_fault = has_struck and is_error
            if not item or not (part in self.excuses or (is_fault and item.may_need_blob)):
                wanted = " or ".join(sorted(item.right)) if item else None
                return f"item {number} is {_brief(part)}, and should be {_brief(wanted)}"
            if self.stops:
                break
        # The release lets the entity that crosses the limit through.
        if self.must_return_one and "aborted" in parts and not any(returned) and not has_struck:
            return "it gave no value, so a caller that asks again would never get further"
        if self.soft_limit and sum(returned) - max(returned, default=0) > self.soft_limit:
            return f"it gave {sum(returned)} bytes of values, against a limit of {self.soft_limit}"
        return None


def _brief(text: str | None) -> str:
    if text is None:
        return "missing"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}..."
