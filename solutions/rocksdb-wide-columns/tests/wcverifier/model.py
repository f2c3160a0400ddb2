"""A database in memory. It knows nothing of files, levels or blobs."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wcverifier.records import Record, show

FAMILIES = ("a", "b")


@dataclass(eq=False)
class Version:
    """A key after one write. Snapshots share it, so they see what a filter does to it.

    After a merge it has the `operand`, and the version that came `before`.
    """

    record: Record | None = None
    operand: str | None = None
    before: "Version | None" = None

    def operand_lists(self) -> Iterator[str]:
        """What GetMergeOperands may give, since any older part may have been merged already."""
        later: list[str] = []
        version: Version | None = self
        while version:
            base = [show(version.record.value())] if version.record else []
            yield ",".join(base + later) or "absent"
            later.insert(0, show((version.operand or "").encode()))
            version = version.before


State = Mapping[str, Mapping[str, Version]]


@dataclass
class Family:
    """`is_settled`: a full compaction has left one version of each key, and nothing came since."""

    versions: dict[str, Version] = field(default_factory=dict)
    is_settled: bool = False
    deleted_ranges: list[tuple[str, str]] = field(default_factory=list)
    keys_with_operands: set[str] = field(default_factory=set)
    # SingleDelete is defined only for a key whose writes alternate with it.
    _alternating: dict[str, bool] = field(default_factory=dict)

    def at(self, key: str) -> Version:
        return self.versions.get(key) or Version()

    def put(self, key: str, record: Record) -> None:
        alternates = self._alternating.get(key, True) and not self.at(key).record
        self._write(key, Version(record), alternates)

    def merge(self, key: str, edits: str) -> bool:
        """Returns whether it is made. With or without blobs, the release's lookup stops at a table
        with a range deletion, and misses a newer base that lies in the next table of that level."""
        before = self.at(key)
        if before.record and any(first <= key < end for first, end in self.deleted_ranges):
            return False
        self.keys_with_operands.add(key)
        self._write(key, Version((before.record or Record()).edited(edits), edits, before))
        return True

    def delete(self, key: str) -> None:
        self._write(key, Version())

    def single_delete(self, key: str) -> bool:
        """Returns whether it is allowed."""
        is_allowed = bool(self._alternating.get(key) and self.at(key).record)
        if is_allowed:
            self._write(key, Version(), alternates=True)
        return is_allowed

    def drop(self, first: str, end: str) -> None:
        for key in [key for key in self.versions if first <= key < end]:
            self.delete(key)

    def settle(self) -> None:
        self.versions = {key: Version(it.record) for key, it in self.versions.items()}
        self.is_settled, self.keys_with_operands = True, set()

    def filter(self, key: str, edits: str) -> str:
        """Applies a filter's edits to the key's newest version, and returns what the filter saw.

        Beside a merge's edits there are NAME? (look), `whole` (read all), `remove` and >KEY (skip).
        """
        version = self.versions[key]
        record = version.record
        assert record
        seen = [key, "plain" if record.is_plain else f"{{{','.join(sorted(record.columns))}}}"]
        for edit in edits.split(","):
            if edit.endswith("?"):
                seen.append(show(record.value(edit[:-1])))
            elif edit.startswith(">"):
                self.drop(key, edit[1:])
            elif edit == "remove":
                version.record, self._alternating[key] = None, False
            elif edit != "whole":
                version.record = record = record.edited(edit)
        return " ".join(seen)

    def _write(self, key: str, version: Version, alternates: bool = False) -> None:
        self.versions[key], self._alternating[key] = version, alternates
        self.is_settled = False


class Cursor:
    """An iterator over a family, over `both` coalesced, or over their attribute `groups`."""

    def __init__(self, state: State, over: str) -> None:
        self.over, self._position = over, -1
        self._records: dict[str, dict[str, Record]] = {}
        for family in (over,) if over in FAMILIES else FAMILIES:
            for key, version in state[family].items():
                if version.record:
                    self._records.setdefault(key, {})[family] = version.record
        self._keys = sorted(self._records)

    def expand(self, moves: Sequence[str]) -> list[str]:
        """`all` and `all-back` stand for every step of a scan."""
        count = len(self._keys)
        macros = {"all": ["first"] + count * ["next"], "all-back": ["last"] + count * ["prev"]}
        return [step for move in moves for step in macros.get(move, [move])]

    def move(self, move: str) -> str:
        step, count = move.removesuffix("!"), len(self._keys)
        if step in ("first", "last"):
            self._position = 0 if step == "first" else count - 1
        elif step.startswith(">"):
            self._position = bisect_left(self._keys, step[1:])
        elif step.startswith("<"):
            self._position = bisect_right(self._keys, step[1:]) - 1
        elif 0 <= self._position < count:
            self._position += 1 if step == "next" else -1
        if not 0 <= self._position < count:
            return "end"
        key = self._keys[self._position]
        return key if move.endswith("!") else key + self._contents(self._records[key])

    def _contents(self, records: Mapping[str, Record]) -> str:
        if self.over == "groups":
            return "".join(f" {family}{it.shown()}" for family, it in records.items())
        joined = Record({k: v for it in records.values() for k, v in it.columns.items()})
        return f" {show(joined.value())} {joined.shown()}"
