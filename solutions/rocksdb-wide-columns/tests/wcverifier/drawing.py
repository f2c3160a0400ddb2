"""Draws histories. Each theme stresses some kinds of operation over a mix of all the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import TypeVar

from wcverifier.model import FAMILIES
from wcverifier.reading import LOOKUPS
from wcverifier.records import POOL_BYTES

T = TypeVar("T")
_COMMON = {"write": 40, "delete": 5, "job": 9, "lookup": 8, "scan": 2, "hold": 3, "tune": 2}
THEMES: Mapping[str, Mapping[str, int]] = {
    "lookups": {"lookup": 25, "reopen": 1},
    "iterators": {"scan": 14, "cursor": 14, "hold": 8, "merge": 4},
    "merges": {"merge": 30, "lookup": 14, "scan": 5, "hold": 5, "reopen": 1},
    "filters": {"filter": 7, "merge": 5},
    "collection": {"job": 18, "tune": 8, "delete": 12, "hold": 6, "merge": 5, "filter": 1},
    "other-readers": {"view": 5, "compacted": 1, "tail": 8, "merge": 8},
    "dropped-files": {"drop": 5, "job": 18, "merge": 4},
    "tiers": {"job": 18, "hold": 6, "merge": 6, "filter": 1, "reopen": 1},
    "recovery": {"reopen": 3, "kill": 4, "merge": 5},
    "io-errors": {"bad_read": 14, "bad_job": 4, "merge": 12},
    "background": {"write": 90, "merge": 15, "scan": 5, "cursor": 5, "filter": 1, "view": 1},
}
_NAMES = ("", "", "a", "b", "body", "meta", "z", "é", "n" * 130)
_THRESHOLDS = (0, 1, 20, 100, 100, 128, 128, 500)
_COMPRESSIONS = ("kSnappyCompression", "kZlibCompression", "kLZ4Compression", "kZSTD")
_VIEWS = ("read-only", "secondary", "checkpoint", "backup")


def draw(rng: Random, theme: str, operations: int) -> list[str]:
    drawer = _Drawer(rng, theme)
    return [drawer.opening(), *drawer.lines(THEMES[theme], operations), *drawer.full_reading()]


def draw_exchange(rng: Random, libraries: tuple[str, ...], operations: int) -> list[str]:
    """The libraries take turns on one database. `downgrade` hands it back to the release."""
    drawer, lines = _Drawer(rng), list[str]()
    for library in libraries:
        lines += [library if library == "downgrade" else f"library {library}"]
        lines += [*drawer.full_reading(), drawer.opening()]
        lines += drawer.lines({"merge": 8, "filter": 1, "tune": 4}, operations // len(libraries))
    return [*lines, *drawer.full_reading()]


class _Drawer:
    """Without a theme, it spares the release its own faults: empty plain values, and `same`."""

    def __init__(self, rng: Random, theme: str = "") -> None:
        self._rng, self._theme = rng, theme
        count = rng.choice((4, 12, 12, 30, 70))
        self._keys = [f"k{n}{'x' * rng.choice((0, 0, 3, 140))}" for n in range(count)]
        self._threshold = rng.choice(_THRESHOLDS)

    def lines(self, weights: Mapping[str, int], count: int) -> Iterator[str]:
        mix = {**_COMMON, **weights}
        for kind in self._rng.choices(list(mix), list(mix.values()), k=count):
            make: Callable[[], list[str]] = getattr(self, f"_{kind}")
            yield from make()

    def full_reading(self, families: tuple[str, ...] = FAMILIES) -> list[str]:
        keys = " ".join(self._keys)
        verbs = ("get", "get-entity", "multi-get", "multi-get-entity")
        lookups = [f"{verb} {family} - {keys}" for family in families for verb in verbs]
        lookups.insert(0, f"multi-get-entity a no-verify,no-fill {keys}")
        return [*lookups, *(f"scan {family} - all all-back" for family in families)]

    def opening(self) -> str:
        pick = self._pick
        settings = {
            **self._family_options(),
            "blob_cache": pick(0, 0, 20_000, 5_000_000),
            "row_cache": pick(0, 0, 0, 1_000_000),
            "filter_flushes": pick("false", "false", "true"),
            "merge_api": pick("v3", "v4", "v4"),
            "max_open_files": pick(-1, -1, 20),
            "max_subcompactions": pick(1, 1, 3),
            "avoid_flush_during_recovery": pick("false", "false", "true"),
        }
        if self._theme == "tiers":
            settings["preclude_last_level_data_seconds"] = pick(0, *3 * [1_000_000])
        if self._theme == "background":
            settings |= {"disable_auto_compactions": "false", "write_buffer_size": 65536}
        return " ".join(["open", *(f"{name}={value}" for name, value in settings.items())])

    def _family_options(self) -> dict[str, object]:
        pick = self._pick
        return {
            "enable_blob_files": pick(*7 * ["true"], "false"),
            "min_blob_size": pick(self._threshold, self._threshold, *self._sample(_THRESHOLDS, 1)),
            "blob_file_size": pick(1, 4000, 30_000, 1 << 28, 1 << 28) if self._chance(0.8) else 999,
            "blob_compression_type": pick(*6 * ["kNoCompression"], *_COMPRESSIONS),
            "blob_file_starting_level": pick(0, 0, 0, 0, 0, 1, 3),
            "enable_blob_garbage_collection": pick("true", "true", "false"),
            "blob_garbage_collection_age_cutoff": pick(0, 0.25, 0.5, 0.5, 0.75, 1),
            "blob_garbage_collection_force_threshold": pick(1, 0.3),
            "blob_compaction_readahead_size": pick(0, 0, 2000, 100_000),
            "prepopulate_blob_cache": pick("kDisable", "kFlushOnly"),
            "max_sequential_skip_in_iterations": pick(1, 2, 8),
            "max_successive_merges": pick(0, 0, 0, 2),
            "target_file_size_base": pick(1500, 6000, 1 << 26),
            "paranoid_file_checks": pick("true", "false"),
            "compression": pick("kNoCompression", "kLZ4Compression"),
        }

    def _pick(self, *choices: T) -> T:
        return self._rng.choice(choices)

    def _sample(self, choices: Sequence[T], most: int) -> list[T]:
        return self._rng.sample(choices, self._rng.randint(1, min(most, len(choices))))

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _family(self) -> str:
        return self._pick("a", "a", "a", "b")

    def _key(self) -> str:
        """The first key is written often, so that it has many versions."""
        return self._keys[0] if self._chance(0.15) else self._rng.choice(self._keys)

    def _value(self, least: int = 0) -> str:
        near = max(0, self._threshold + self._pick(-1, 0, 1))
        large = self._rng.randint(600, 20_000 if self._chance(0.05) else 2000)
        size = max(least, self._pick(0, self._rng.randint(1, 200), near, near, large, large))
        return f"{size}@{self._rng.randrange(POOL_BYTES - size)}"

    def _edits(self) -> list[str]:
        edits = []
        for name in self._rng.choices(_NAMES, k=self._rng.randint(1, 3)):
            setting, copying = f"={self._value()}", f"<{self._pick(*_NAMES)}"
            edits.append(name + self._pick(setting, setting, copying, "-", "~", "+"))
        return [*edits, "plain"] if self._chance(0.1) else edits

    def _write(self) -> list[str]:
        place = f"{self._family()} {self._key()}"
        if self._chance(0.15):
            return [f"put {place} {self._value(least=0 if self._theme else 1)}"]
        names = sorted(set(self._rng.choices(_NAMES, k=self._pick(0, 1, 1, 2, 3, 4, 6))))
        if self._chance(0.015):
            names += [f"c{number}" for number in range(self._pick(33, 70, 130))]
        return [" ".join([f"entity {place}", *(f"{name}={self._value()}" for name in names)])]

    def _merge(self) -> list[str]:
        edits = "same" if self._theme and self._chance(0.1) else ",".join(self._edits())
        return [f"merge {self._family()} {self._key()} {edits}"]

    def _delete(self) -> list[str]:
        first, end = sorted((self._key(), self._key()))
        if self._chance(0.06):
            return [f"delete-range {self._family()} {first} {end}"]
        return [f"{self._pick('delete', 'single-delete')} {self._family()} {self._key()}"]

    def _drop(self) -> list[str]:
        first, end = self._pick(sorted((self._key(), self._key())), ["a", self._key()], ["a", "z"])
        return [*self._releases(), f"drop-files {self._family()} {first} {end}"]

    def _releases(self) -> list[str]:
        return [f"release {name}" for name in (1, 2, 3)]

    def _job(self) -> list[str]:
        family, (first, last) = self._family(), sorted((self._key(), self._key()))
        push = f"push {family} {self._pick(0, 0, 1, 2)}"
        ranged = f"compact-range {family} {first} {last}{self._pick('', ' 0.5', ' 1')}"
        return [self._pick(*5 * [f"flush {family}"], push, push, f"compact {family}", ranged)]

    def _filter(self) -> list[str]:
        rules = []
        for key in self._sample(self._keys, 12):
            looks = [f"{name}?" for name in self._sample(_NAMES, 3)]
            whole, edits = ["whole"] * self._chance(0.3), self._edits()
            ending = self._pick(*12 * [whole + edits], [], [], ["remove"], [f">{self._key()}"])
            rules.append(f"{key}:{','.join(looks + ending)}")
        return [" ".join(["filter", self._family(), self._pick("v3", "v4", "v4"), *rules])]

    def _flags(self, *others: str) -> str:
        flags = [it for it in ("no-fill", "no-verify", *others) if self._chance(0.2)]
        return ",".join(flags + [f"@{self._pick(1, 2, 3)}"] * self._chance(0.3)) or "-"

    def _lookup(self) -> list[str]:
        verb, over, keys = self._pick(*LOOKUPS), self._family(), self._sample(self._keys, 70)
        if self._chance(0.08):
            return [f"overlay {over} {keys[0]} {','.join(self._edits())}"]
        if verb == "multi-get-entity" and self._chance(0.3):
            over = "groups"
        flags = self._flags("cache-only")
        if verb.startswith("multi") and over != "groups" and self._chance(0.2):
            flags, keys = str(self._rng.randint(1, 8000)), keys[:32]
        return [" ".join([verb, over, flags, *keys])]

    def _moves(self) -> str:
        moves = []
        for _ in range(self._rng.randint(1, 4)):
            moves.append(self._pick("first", "last", f">{self._key()}", f"<{self._key()}"))
            share = self._pick(0, 0.5, 1)
            moves += ["next" if self._chance(share) else "prev" for _ in range(self._pick(0, 3, 9))]
        moves = [move + "!" * self._chance(0.2) for move in moves]
        return " ".join(moves[self._pick(0, 0, 1) :] or ["all"])

    def _over(self) -> str:
        return self._pick("a", "a", "a", "b", "both", "groups")

    def _scan(self) -> list[str]:
        flags = self._flags("lazy", "lazy", "pin", "cache-only")
        return [f"scan {self._over()} {flags} {self._pick(self._moves(), 'all', 'all-back')}"]

    def _cursor(self) -> list[str]:
        name = self._pick(1, 2)
        opening = f"iterator {name} {self._over()} {self._pick('-', 'lazy', 'pin', 'lazy,pin')}"
        first = self._pick(*6 * [opening], f"refresh {name}", f"close {name}")
        return [first, f"move {name} {self._moves()}"]

    def _tail(self) -> list[str]:
        opening = f"iterator 3 a {self._pick('tailing', 'tailing,lazy')}"
        return [opening, f"move 3 >{self._key()} next next! next {self._pick('next', 'all')}"]

    def _hold(self) -> list[str]:
        return [f"{self._pick('snapshot', 'release')} {self._pick(1, 2, 3)}"]

    def _tune(self) -> list[str]:
        changes = self._sample(list(self._family_options().items()), 5)
        return [" ".join([f"set {self._family()}", *(f"{k}={v}" for k, v in changes)])]

    def _reopen(self) -> list[str]:
        return [self.opening()]

    def _view(self) -> list[str]:
        return [f"use {self._pick(*_VIEWS)}", *self._sample(self.full_reading(), 5), "use main"]

    def _compacted(self) -> list[str]:
        jobs = ["flush b", "compact a"]
        return [*self._releases(), *jobs, "use compacted", *self.full_reading(("a",)), "use main"]

    def _kill(self) -> list[str]:
        spared = self._pick(0, 1, 2, 3, 5, 8, 13, 40)
        return ["kill"] if self._chance(0.3) else [f"fault kill {spared} {self._job()[0]}"]

    def _bad_read(self) -> list[str]:
        kind, (line,) = self._pick("read", "flip", "blind"), self._pick(self._lookup, self._scan)()
        # Without its checksum, nothing can tell that a blob has changed.
        kind = "read" if kind == "flip" and "no-verify" in line else kind
        return [f"fault {kind} {self._pick(0, 0, 1, 2, 5, 11)} {line}"]

    def _bad_job(self) -> list[str]:
        kind = self._pick("read", "flip", "blind", "write", "write")
        (line,) = self._pick(self._job, self._job, self._filter)()
        return [f"fault {kind} {self._pick(0, 0, 1, 2, 3, 5, 11)} {line}"]
