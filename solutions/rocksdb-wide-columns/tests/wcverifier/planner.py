"""Plays a history on the model, and so gives the driver's commands with their right answers.

A line that makes no sense where it stands, such as a read from a released snapshot, is left out.
So any part of a history is a history, which is what shrinking needs.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wcverifier.model import FAMILIES, Cursor, Family, State
from wcverifier.options import OF_DATABASE, OF_FAMILY, as_word, open_command, starting
from wcverifier.reading import LOOKUPS, lookup_step, scan_step
from wcverifier.records import Record, show, value_of
from wcverifier.steps import Item, Step
from wcverifier.storage import Job

Words = Sequence[str]
Steps = Iterator[Step]
WRITES = ("put", "entity", "merge", "delete", "single-delete", "delete-range")
JOBS = ("flush", "compact", "push", "compact-range", "filter")
_WITHOUT_OPERANDS = ("read-only", "compacted", "secondary")
_BACK_INLINE = (
    "enable_blob_files=false",
    "enable_blob_garbage_collection=true",
    "blob_garbage_collection_age_cutoff=1",
)


def plan(history: Sequence[str]) -> list[Step]:
    planner, steps = Planner(), []
    for number, line in enumerate(history, start=1):
        for step in planner.steps(line.split()):
            steps.append(replace(step, line=number, library=planner.library))
    return steps


class Planner:
    def __init__(self) -> None:
        self.library = "patched"
        self._families = {name: Family() for name in FAMILIES}
        self._options = {name: starting(OF_FAMILY) for name in FAMILIES}
        self._database_options = starting(OF_DATABASE)
        self._snapshots: dict[str, State] = {}
        self._cursors: dict[str, tuple[Cursor, Words]] = {}
        self._view, self._is_open, self._least_blob = "main", False, math.inf

    def steps(self, words: Words) -> Steps:
        match words:
            case []:
                pass
            case ["needs", amounts, *rest]:
                needs = {k: int(v) for k, v in (it.split("=") for it in amounts.split(","))}
                steps = list(self.steps(rest))
                last = max(n for n, it in enumerate(steps) if not it.job)
                yield from (*steps[:last], replace(steps[last], needs=needs), *steps[last + 1 :])
            case ["library", name]:
                self.library = name
                yield from self._open()
            case ["open", *settings]:
                yield from self._reopen(settings)
            case _ if not self._is_open:
                yield from self._open()
                yield from self.steps(words)
            case [verb, *_] if verb in (*LOOKUPS, "scan"):
                yield from self._read(words)
            case _:
                yield from self._use("main")
                yield from self._act(words)

    def _act(self, words: Words) -> Steps:
        match words:
            case [verb, family, key, *rest] if verb in WRITES:
                if self._write(verb, self._families[family], key, rest):
                    yield Step(" ".join(words))
            case [verb, *_] if verb in JOBS:
                yield from self._job(words)
            case ["drop-files", family, first, end]:
                yield from self._drop_files(family, first, end)
            case ["set", family, *settings]:
                changes = dict(it.split("=") for it in settings)
                self._options[family].update(changes)
                self._note_threshold()
                yield Step(f"set {family} {as_word(changes)}")
            case ["fault", kind, spared, *rest]:
                yield from self._fault(kind, f"fault {kind} {spared} ", rest)
            case ["kill"]:
                yield Step("kill")
                yield from self._open()
                yield self._inspection()
            case ["use", view]:
                yield from self._use(view)
            case ["overlay", family, key, edits]:
                record = (self._families[family].at(key).record or Record()).edited(edits)
                shown = (record.shown(), show(record.value()), record.shown())
                yield Step(" ".join(words), [Item({it}) for it in shown], stops=True)
            case ["downgrade"]:
                yield from self._reopen(_BACK_INLINE)
                for family in FAMILIES:
                    yield from self._job(["compact", family])
                yield from self.steps(["library", "unpatched"])
            case _:
                yield from self._hold(words)

    def _open(self) -> Steps:
        # With or without blobs, the release crashes if an existing, empty database gets tiers.
        if self._is_open and not any(it.versions for it in self._families.values()):
            self._database_options["preclude_last_level_data_seconds"] = "0"
        self._snapshots, self._cursors, self._view, self._is_open = {}, {}, "main", True
        # RocksDB supports no row cache beside range deletions.
        if any(it.deleted_ranges for it in self._families.values()):
            self._database_options["row_cache"] = "0"
        self._note_threshold()
        yield Step(open_command(self._database_options, self._options))

    def _reopen(self, settings: Words) -> Steps:
        was_quiet = [name for name in FAMILIES if self._is_open and self._is_quiet(name)]
        if self._is_open:
            yield self._inspection()
        for name, value in (it.split("=") for it in settings):
            targets = [self._database_options] if name in OF_DATABASE else self._options.values()
            for options in targets:
                options[name] = value
        yield from self._open()
        yield self._inspection(was_quiet)

    def _note_threshold(self) -> None:
        sizes = [int(it["min_blob_size"]) for it in self._options.values()]
        self._least_blob = min(self._least_blob, *sizes)

    def _is_quiet(self, family: str) -> bool:
        return self._options[family]["disable_auto_compactions"] == "true"

    def _is_all_quiet(self) -> bool:
        return all(map(self._is_quiet, FAMILIES))

    def _inspection(self, families: Words = (), *, is_filtered: bool = False) -> Step:
        """`families` have had one flush or compaction since the last inspection."""
        judged = [it for it in families if self._is_quiet(it) and self.library == "patched"]
        if self._database_options["preclude_last_level_data_seconds"] != "0":
            # A job for the last level may then write to the one above, which has no blobs.
            judged = [it for it in judged if self._options[it]["blob_file_starting_level"] != "3"]
        options = {name: dict(self._options[name]) for name in judged}
        return Step("inspect", job=Job(options, bool(self._cursors), is_filtered))

    def _write(self, verb: str, family: Family, key: str, rest: Words) -> bool:
        match verb:
            case "put":
                family.put(key, Record({"": value_of(rest[0])}, is_plain=True))
            case "entity":
                family.put(key, Record().edited(",".join(rest)) if rest else Record())
            case "merge":
                return family.merge(key, rest[0])
            case "delete":
                family.delete(key)
            case "single-delete":
                return family.single_delete(key)
            case _ if self._database_options["row_cache"] != "0" or key >= rest[0]:
                return False
            case _:
                family.drop(key, rest[0])
                family.deleted_ranges.append((key, rest[0]))
                family.is_settled = False
        return True

    def _drop_files(self, name: str, first: str, end: str) -> Steps:
        """It is open which keys of the range are left, so all are then deleted."""
        # Snapshots would lose keys too, and the release does not count the garbage.
        if self._snapshots or first >= end or self.library != "patched":
            return
        yield from (
            self._inspection(),
            Step(f"drop-files {name} {first} {end}"),
            self._inspection(),
        )
        for key in sorted(it for it in self._families[name].versions if first <= it < end):
            yield from self._act(["delete", name, key])

    def _job(self, words: Words) -> Steps:
        verb, name = words[:2]
        if verb in ("compact", "filter"):
            yield Step(f"flush {name}")
        yield self._inspection()
        yield self._filter(words) if verb == "filter" else Step(" ".join(words))
        if verb in ("compact", "filter") and not self._snapshots:
            self._families[name].settle()
        is_one_job = verb != "compact-range"
        yield self._inspection([name] if is_one_job else [], is_filtered=verb == "filter")

    def _filter(self, words: Words, *, only_looks: bool = False) -> Step:
        """A key is filtered only if its newest write is a value, so others lose their rule."""
        _, name, api, *rules = words
        family, kept, reports = self._families[name], [], []
        for key, edits in sorted(dict(it.split(":") for it in rules).items()):
            version = family.at(key)
            if only_looks:
                edits = ",".join(it for it in edits.split(",") if it.endswith("?"))
            # A skip takes versions from snapshots, and the release filters those under an operand.
            is_deep = self._snapshots and (">" in edits or key in family.keys_with_operands)
            if edits and version.record and not version.operand and not is_deep:
                kept.append(f"{key}:{edits}")
                reports.append(family.filter(key, edits))
        command = " ".join(["filter", name, api if self.library == "patched" else "v3", *kept])
        return Step(command, [Item({report}) for report in [*reports, "ok"]], stops=True)

    def _fault(self, kind: str, prefix: str, words: Words) -> Steps:
        """The operation may or may not take effect, so it must be one that changes no content."""
        if words[0] not in JOBS:
            steps = list(self.steps(words))
            yield from steps[:-1]
            yield from (replace(step, command=prefix + step.command) for step in steps[-1:])
            return
        if words[0] == "filter":
            yield Step(f"flush {words[1]}")
        is_filter = words[0] == "filter"
        step = self._filter(words, only_looks=True) if is_filter else Step(" ".join(words))
        # A flipped bit may lie in unused read-ahead, and any fault may strike a background job.
        must_fail = kind != "flip" and self._is_all_quiet()
        yield replace(step, command=prefix + step.command, must_fail=must_fail)
        if kind == "kill":
            yield Step("kill")
        yield from self._open()
        yield self._inspection()

    def _use(self, view: str) -> Steps:
        # The compacted view has no merge operator.
        if view != self._view and (view != "compacted" or self._families["a"].is_settled):
            self._view = view
            yield Step(f"use {view}")

    def _state(self) -> State:
        return {name: family.versions for name, family in self._families.items()}

    def _read(self, words: Words) -> Steps:
        verb, over, flag_word, *rest = words
        flags = [] if flag_word == "-" else flag_word.split(",")
        snapshot = next((it[1:] for it in flags if it.startswith("@")), None)
        if snapshot and (snapshot not in self._snapshots or self._view != "main"):
            return
        # That view has one family, and no soft limit.
        if self._view == "compacted" and (over != "a" or flag_word.isdigit()):
            return
        # The release's read-only and secondary instances do not support these two.
        if self._view in _WITHOUT_OPERANDS and verb in ("operands", "may-exist"):
            return
        state = self._snapshots[snapshot] if snapshot else self._state()
        if ("cache-only" in flags or verb == "may-exist") and not self._is_all_quiet():
            # This waits for compactions, whose reads would be counted too.
            yield self._inspection()
        if verb == "scan":
            yield scan_step(f"read scan {over} {flag_word}", Cursor(state, over), flags, rest)
            return
        if verb.startswith("multi") and "cache-only" in flags:
            # The release's MultiGet gives an empty value where a table's block is not cached.
            options = self._database_options
            if (options["max_open_files"], options["row_cache"]) != ("-1", "0"):
                return
            yield self._inspection()
            at_snapshot = [f"@{snapshot}"] if snapshot else []
            for family in FAMILIES if over == "groups" else (over,):
                yield lookup_step(state, "multi-get", family, at_snapshot, rest, self._least_blob)
        yield lookup_step(state, verb, over, flags, rest, self._least_blob)

    def _hold(self, words: Words) -> Steps:
        """Snapshots and iterators, which last from one line to another."""
        step = Step(" ".join(words))
        match words:
            case ["snapshot", name] if name not in self._snapshots:
                self._snapshots[name] = {k: dict(it) for k, it in self._state().items()}
                yield step
            case ["release", name] if self._snapshots.pop(name, None):
                yield step
            case ["iterator", name, over, listed] if name not in self._cursors:
                self._cursors[name] = (Cursor(self._state(), over), listed.split(","))
                yield step
            case ["close", name] if self._cursors.pop(name, None):
                yield step
            case ["refresh", name] if name in self._cursors:
                cursor, flags = self._cursors[name]
                if cursor.over in FAMILIES and "tailing" not in flags:
                    self._cursors[name] = (Cursor(self._state(), cursor.over), flags)
                    yield step
            case ["move", name, *moves] if name in self._cursors:
                yield from self._move(name, moves)

    def _move(self, name: str, moves: Words) -> Steps:
        cursor, flags = self._cursors[name]
        if "tailing" in flags:
            # It goes only forward, sees new data for certain only after a seek, and does not
            # support range deletions.
            if self._families[cursor.over].deleted_ranges:
                return
            cursor = Cursor(self._state(), cursor.over)
            forward = [it for it in moves if it.startswith((">", "next")) or it == "all"]
            moves = forward if forward and forward[0].startswith(">") else ["first", *forward]
        yield scan_step(f"move {name}", cursor, flags, moves)
