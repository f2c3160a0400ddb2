"""Histories in which it is known where each column lies, and so what each operation needs.

`needs NAME=NUMBER,... LINE` says so. `read` and `written` are bytes of blob records, and `batched`
is a count of blobs to be read in few calls. Any other name is a counter that must be exact.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from wcverifier.encoding import RECORD_HEADER_BYTES
from wcverifier.records import POOL_BYTES
from wcverifier.steps import Answer, Step

_FAULTS = ("read", "flip")
_FILES, _KEYS_IN_FILE, _THRESHOLD = 4, 32, 1000
# For the headers and footers of the files.
_ALLOWANCE_BYTES = 1000


@dataclass(frozen=True)
class _Column:
    key: str
    name: str
    size: int
    file: int

    @property
    def record_bytes(self) -> int:
        return RECORD_HEADER_BYTES + len(self.key) + self.size


def _bytes(columns: Iterable[_Column]) -> int:
    return sum(it.record_bytes for it in columns)


def _needs(line: str, **amounts: int) -> str:
    listed = {"read": 0, "written": 0} | amounts
    return f"needs {','.join(f'{name}={amount}' for name, amount in listed.items())} {line}"


class _Layout:
    """Each flush writes one blob file. The keys of the files interleave."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.blobs = rng, list[_Column]()
        self.keys = [f"key{number:03}" for number in range(_FILES * _KEYS_IN_FILE)]
        self.lines = [f"open min_blob_size={_THRESHOLD}"]
        for file in range(_FILES):
            for key in self.keys[file::_FILES]:
                names = ["big", *rng.sample(["", "extra", "more"], rng.randint(0, 3))]
                self.blobs += [
                    _Column(key, it, rng.randint(_THRESHOLD, 5000), file) for it in names
                ]
                sizes = {"": rng.randrange(_THRESHOLD), "count": 8}
                sizes |= {it.name: it.size for it in self.blobs if it.key == key}
                columns = (f"{name}={self.value(size)}" for name, size in sizes.items())
                self.lines.append(" ".join([f"entity a {key}", *columns]))
            self.lines.append(_needs("flush a", written=_bytes(self.of(files=[file]))))

    def value(self, size: int) -> str:
        return f"{size}@{self.rng.randrange(POOL_BYTES - size)}"

    def of(
        self,
        keys: Sequence[str] | None = None,
        name: str | None = None,
        files: Sequence[int] = range(_FILES),
    ) -> list[_Column]:
        return [
            it
            for it in self.blobs
            if (keys is None or it.key in keys) and name in (None, it.name) and it.file in files
        ]

    def some_keys(self) -> list[str]:
        return self.rng.sample(self.keys, len(self.keys) // 3)

    def collecting(self) -> tuple[str, list[_Column]]:
        """The line that turns garbage collection on, and the blobs that are then due."""
        count = self.rng.randint(1, _FILES - 1)
        cutoff = f"blob_garbage_collection_age_cutoff={count / _FILES}"
        return f"set a enable_blob_garbage_collection=true {cutoff}", self.of(files=range(count))

    def reading(self) -> str:
        return f"multi-get-entity a - {' '.join(self.keys)}"


def _job(
    line: str,
    read: Iterable[_Column] = (),
    changed: Iterable[_Column] = (),
    due: Iterable[_Column] = (),
    **counters: int,
) -> str:
    """A column that has changed is written, and so is not relocated."""
    relocated = set(due) - set(changed)
    fetched = {*read, *relocated}
    return _needs(
        line,
        read=_bytes(fetched),
        written=_bytes({*changed, *relocated}),
        job_blobs_read=len(fetched),
        relocated=len(relocated),
        relocated_bytes=sum(it.size for it in relocated),
        **counters,
    )


def _filter(api: str, keys: Iterable[str], edits: str) -> str:
    return " ".join(["filter a", api, *(f"{key}:{edits}" for key in keys)])


def _lookups(it: _Layout) -> Iterator[str]:
    for verb in ("get", "multi-get", "operands", "get-entity", "multi-get-entity"):
        keys = it.some_keys()
        wanted = it.of(keys, None if verb.endswith("entity") else "")
        yield _needs(f"{verb} a - {' '.join(keys)}", read=_bytes(wanted))


def _batches(it: _Layout) -> Iterator[str]:
    yield it.reading()
    keys = it.keys[it.rng.randrange(_FILES) :: _FILES]
    line = f"multi-get-entity a - {' '.join(keys)}"
    yield _needs(line, read=_bytes(it.of(keys)), batched=len(it.of(keys)))
    yield from (f"entity a {key} ={it.value(_THRESHOLD)} big={it.value(2000)}" for key in keys)
    yield from ("flush a", it.reading())
    defaults = [_Column(key, "", _THRESHOLD, _FILES) for key in keys]
    yield _needs(f"multi-get a - {' '.join(keys)}", read=_bytes(defaults), batched=len(keys))


def _soft_limit(it: _Layout) -> Iterator[str]:
    """Entities that are stored, merged onto, and made of operands alone."""
    stored, merged = it.some_keys()[:8], it.some_keys()[:4]
    fresh = [f"new{number}" for number in range(4)]
    yield from (f"merge a {key} ={it.value(3000)}" for key in merged + fresh)
    for keys in (stored, stored + fresh, stored + merged):
        for verb in ("multi-get", "multi-get-entity"):
            for limit in (1, it.rng.randint(_THRESHOLD, 9000)):
                yield f"{verb} a {limit} {' '.join(keys)}"


def _odd_batches(it: _Layout) -> Iterator[str]:
    """One of an entity's blobs fails. Then, entities so short that moving a result copies them."""
    keys = " ".join(it.some_keys()[:8])
    yield it.reading()
    yield from (
        f"fault {kind} {n} multi-get-entity a - {keys}" for kind in _FAULTS for n in range(6)
    )
    yield from (f"entity b {key} c={it.value(_THRESHOLD)}" for key in keys.split())
    yield "flush b"
    for over in ("b", "groups"):
        yield from (f"multi-get-entity {over} {flags} {keys}" for flags in ("no-fill", "-"))


def _scans(it: _Layout) -> Iterator[str]:
    """Deleted and overwritten entities lie between those that show."""
    hidden = it.some_keys()
    yield from (f"delete a {key}" for key in hidden[::2])
    yield from (f"entity a {key} count={it.value(8)}" for key in hidden[1::2])
    yield "flush a"
    keys = [key for key in it.keys if key not in hidden[::2]]
    for over in ("a", "both", "groups"):
        for first, step, order in (("first", "next", keys), ("last", "prev", keys[::-1])):
            moves = [first, *[step] * (len(keys) - 1)]
            shown = it.of([key for key in keys if key not in hidden])
            yield _needs(" ".join([f"scan {over} -", *moves]), read=_bytes(shown))
            wanted = it.some_keys()
            lazy = [
                move + "!" * (key not in wanted) for move, key in zip(moves, order, strict=True)
            ]
            prepared = [column for column in shown if column.key in wanted]
            yield _needs(" ".join([f"scan {over} lazy", *lazy]), read=_bytes(prepared))


def _cache(it: _Layout) -> Iterator[str]:
    yield "open blob_cache=50000000 prepopulate_blob_cache=kFlushOnly"
    keys, everything = " ".join(it.keys), _bytes(it.blobs)
    # A read that filled the cache would leave the next with nothing to fetch.
    for line in (f"get-entity a no-fill {keys}", f"multi-get-entity a no-fill {keys}"):
        yield _needs(line, read=everything, at_least=everything)
    yield _needs("scan a no-fill all", read=everything, at_least=everything)
    yield _needs(
        it.rng.choice([it.reading(), "scan a - all"]), read=everything, at_least=everything
    )
    for verb in ("get", "get-entity", "multi-get", "multi-get-entity"):
        yield _needs(f"{verb} a cache-only,warm {keys}")
    yield _needs("scan a cache-only,warm all all-back")
    yield from (f"entity b {key} big={it.value(_THRESHOLD)}" for key in it.keys)
    yield from ("flush b", _needs(f"get-entity b - {keys}"))


def _compaction(it: _Layout) -> Iterator[str]:
    yield _job("push a 0")
    yield _job("compact a")
    setting, due = it.collecting()
    yield from (setting, _job("compact a", due=due))


def _read_ahead(it: _Layout) -> Iterator[str]:
    setting, due = it.collecting()
    yield from (it.reading(), f"{setting} blob_compaction_readahead_size=1000000")
    yield f"needs batched={len(due)} compact a"


def _lazy_filter(it: _Layout) -> Iterator[str]:
    keys = it.some_keys()
    yield _job(_filter("v4", keys, "count?"), blob_columns_filtered=len(it.blobs))
    yield _job(_filter("v4", keys, "big?,big?"), read=it.of(keys, "big"))
    yield _job(_filter("v4", keys, f"count={it.value(8)},more-"))
    yield _job(_filter("v4", keys, "big~"), read=it.of(keys, "big"), changed=it.of(keys, "big"))


def _whole_filter(it: _Layout) -> Iterator[str]:
    keys = it.some_keys()
    yield _job(_filter("v3", keys, "count+"), read=it.blobs)
    yield _job(_filter("v4", keys, "whole,count+"), read=it.of(keys))
    yield _job(_filter("v3", keys, "big~"), read=it.blobs, changed=it.of(keys, "big"))


def _filter_and_collection(it: _Layout) -> Iterator[str]:
    keys, (setting, due) = it.some_keys(), it.collecting()
    yield setting
    yield _job(_filter("v3", keys, "big~"), read=it.blobs, changed=it.of(keys, "big"), due=due)


def _dropping_and_collection(it: _Layout) -> Iterator[str]:
    """What the filter drops is never relocated."""
    keys, (setting, due) = it.some_keys(), it.collecting()
    removed, trimmed = keys[::2], keys[1::2]
    line = " ".join([_filter("v4", removed, "remove"), *(f"{k}:extra?,big-" for k in trimmed)])
    dropped = {*it.of(removed), *it.of(trimmed, "big")}
    yield from (setting, _job(line, read=it.of(trimmed, "extra"), due=set(due) - dropped))


def _merges(it: _Layout) -> Iterator[str]:
    keys = it.some_keys()
    yield from (f"merge a {key} count+" for key in keys)
    yield _job(_filter("v4", [], ""), read=it.of(keys), operands_filtered=len(keys))


def _merges_and_collection(it: _Layout) -> Iterator[str]:
    keys, (setting, due) = it.some_keys(), it.collecting()
    yield from (f"merge a {key} big~" for key in keys)
    yield from (setting, _job("compact a", read=it.of(keys), changed=it.of(keys, "big"), due=due))


def _lazy_merges(it: _Layout) -> Iterator[str]:
    """The operands lie first in the memtable, and then in a table of their own."""
    keys, new_count = it.some_keys(), f"count={it.value(8)}"
    counted, flipped, trimmed = keys[::3], keys[1::3], keys[2::3]
    yield "open merge_api=v4"
    yield from (f"merge a {key} {edits}" for key in counted for edits in (new_count, "count~"))
    yield from (f"merge a {key} big~" for key in flipped)
    yield from (f"merge a {key} big-" for key in trimmed)
    asked, listed = it.of(flipped, "big"), " ".join(keys)
    left = set(it.blobs) - set(it.of(trimmed, "big"))
    for _ in range(2):
        for verb in ("get", "multi-get"):
            yield _needs(f"{verb} a - {listed}", read=_bytes({*asked, *it.of(keys, "")}))
            yield _needs(f"{verb}-entity a - {listed}", read=_bytes(left & set(it.of(keys))))
        for first, step, order in (("first", "next", it.keys), ("last", "prev", it.keys[::-1])):
            moves, wanted = [first, *[step] * (len(order) - 1)], it.some_keys()
            yield _needs(" ".join(["scan a -", *moves]), read=_bytes(left))
            lazy = [
                move + "!" * (key not in wanted) for move, key in zip(moves, order, strict=True)
            ]
            prepared = left & set(it.of(wanted))
            yield _needs(" ".join(["scan a lazy", *lazy]), read=_bytes({*asked, *prepared}))
        yield _needs("flush a")
    setting, due = it.collecting()
    yield from (setting, _job("compact a", read=asked, changed=asked, due=left & set(due)))


_WORKLOADS: Sequence[Callable[[_Layout], Iterator[str]]] = (
    *(_lookups, _batches, _scans, _cache, _compaction, _read_ahead, _lazy_filter, _whole_filter),
    *(_filter_and_collection, _dropping_and_collection, _merges, _merges_and_collection),
    *(_lazy_merges, _soft_limit, _odd_batches),
)


def draw_costed(rng: Random) -> dict[str, list[str]]:
    histories = {}
    for workload in _WORKLOADS:
        layout = _Layout(rng)
        name = workload.__name__.strip("_").replace("_", "-")
        histories[name] = [*layout.lines, *workload(layout), layout.reading()]
    return histories


def measures(step: Step, answer: Answer) -> Iterator[tuple[str, float]]:
    """By the name of the gate."""
    needs, counters = step.needs, answer.counters
    if "read" in needs:
        yield "blob-bytes-read", counters.read_bytes / (needs["read"] + _ALLOWANCE_BYTES)
        yield "blob-bytes-written", counters.written_bytes / (needs["written"] + _ALLOWANCE_BYTES)
    if "batched" in needs:
        yield "blobs-per-read", needs["batched"] / max(1, counters.read_calls)


def miscounts(step: Step, answer: Answer) -> Iterator[str]:
    counters = answer.counters
    for name, count in counters._asdict().items():
        if step.needs.get(name, count) != count:
            yield f"{name} is {count}, and should be {step.needs[name]}"
    if counters.read_bytes < step.needs.get("at_least", 0):
        yield "it found blobs in the cache, though no read was to fill it"
    unreported_bytes = counters.read_bytes - counters.job_bytes_read
    if "job_blobs_read" in step.needs and not 0 <= unreported_bytes <= _ALLOWANCE_BYTES:
        yield f"the job reports {counters.job_bytes_read} bytes read, of {counters.read_bytes}"
