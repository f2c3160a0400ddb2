"""Holds what a database says of its blob files against what its table files refer to."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from wcverifier.encoding import ENTITY, RECORD_HEADER_BYTES, Blob, Entry, Violation
from wcverifier.model import FAMILIES
from wcverifier.options import Options

_FILE_HEADER_BYTES, _FILE_FOOTER_BYTES = 30, 32
_COMPRESSIONS = {
    "kNoCompression": 0,
    "kSnappyCompression": 1,
    "kZlibCompression": 2,
    "kLZ4Compression": 4,
    "kZSTD": 7,
}
Entries = Callable[[int], Sequence[Entry]]


class Table(NamedTuple):
    number: int
    level: int
    oldest_blob_file: int
    size: int


class BlobFile(NamedTuple):
    number: int
    blobs: int
    bytes: int
    garbage_blobs: int
    garbage_bytes: int


@dataclass(frozen=True)
class Job:
    """What lies between an inspection and the one before it.

    `options` are those of each family that had one flush or compaction and nothing else.
    `is_pinned`: an iterator may keep files on disk that the database no longer lists.
    """

    options: Mapping[str, Options]
    is_pinned: bool = False
    is_filtered: bool = False


@dataclass(frozen=True)
class Inspection:
    tables: Mapping[str, Sequence[Table]]
    blob_files: Mapping[str, Sequence[BlobFile]]
    bytes_on_disk: Mapping[int, int]

    @classmethod
    def parse(cls, text: str) -> "Inspection":
        try:
            families, on_disk = json.loads(text)
            named = dict(zip(FAMILIES, families, strict=True))
            return cls(
                {name: [Table(*map(int, row)) for row in it[0]] for name, it in named.items()},
                {name: [BlobFile(*map(int, row)) for row in it[1]] for name, it in named.items()},
                {int(number): int(size) for number, size in on_disk},
            )
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            raise Violation(f"the files could not be listed: {text[:300]}") from None


def check_accounts(now: Inspection, entries: Entries, is_pinned: bool) -> None:
    for family in FAMILIES:
        _check_family(now.tables[family], now.blob_files[family], entries)
    listed = {it.number: it for files in now.blob_files.values() for it in files}
    for number, file in listed.items():
        if now.bytes_on_disk.get(number) != _FILE_HEADER_BYTES + file.bytes + _FILE_FOOTER_BYTES:
            size = now.bytes_on_disk.get(number, "no")
            raise Violation(f"blob file {number} has {size} bytes on disk, and lists {file.bytes}")
    if not is_pinned and (left := now.bytes_on_disk.keys() - listed.keys()):
        raise Violation(f"blob file {min(left)} is still on disk, though the database dropped it")


def _check_family(tables: Sequence[Table], files: Sequence[BlobFile], entries: Entries) -> None:
    blobs, record_bytes, places = Counter[int](), Counter[int](), set[tuple[int, int]]()
    for table in tables:
        references = [(it, blob) for it in entries(table.number) for blob in it.blobs()]
        oldest = min((blob.file for _, blob in references), default=0)
        if oldest != table.oldest_blob_file:
            raise Violation(
                f"table {table.number} gives {table.oldest_blob_file} as its oldest blob file, "
                f"and its entries say {oldest}"
            )
        for entry, blob in references:
            if (blob.file, blob.offset) in places:
                raise Violation(f"a blob of {entry} is referred to twice")
            places.add((blob.file, blob.offset))
            blobs[blob.file] += 1
            record_bytes[blob.file] += RECORD_HEADER_BYTES + len(entry.key) + blob.size
    if lost := blobs.keys() - {it.number for it in files}:
        raise Violation(f"blob file {min(lost)} is referred to, and the database has dropped it")
    for file in files:
        live = (file.blobs - file.garbage_blobs, file.bytes - file.garbage_bytes)
        if live != (blobs[file.number], record_bytes[file.number]) or not live[0]:
            raise Violation(
                f"blob file {file.number} is listed with {live[0]} live blobs of {live[1]} bytes, "
                f"and the tables refer to {blobs[file.number]} of {record_bytes[file.number]}"
            )


def check_job(job: Job, before: Inspection, now: Inspection, entries: Entries) -> None:
    """Where the job's output has put each column."""
    for family, options in job.options.items():
        old_tables = {it.number for it in before.tables[family]}
        gone = old_tables - {it.number for it in now.tables[family]}
        inputs: dict[bytes, list[Entry]] = {}
        for entry in (it for number in gone for it in entries(number)):
            inputs.setdefault(entry.key, []).append(entry)
        old_files = sorted(it.number for it in before.blob_files[family])
        cutoff = _cutoff(options, old_files)
        for table in (it for it in now.tables[family] if it.number not in old_tables):
            threshold = _threshold(options, table.level)
            for entry in entries(table.number):
                sources = [] if job.is_filtered else inputs.get(entry.key, [])
                for problem in chain(
                    _misplaced(entry, sources, threshold, old_files, cutoff),
                    _miswritten(entry, options, old_files),
                ):
                    raise Violation(f"in the new table {table.number}, {entry} {problem}")


def _threshold(options: Options, level: int) -> float:
    is_on = options["enable_blob_files"] == "true"
    is_deep_enough = level >= int(options["blob_file_starting_level"])
    return int(options["min_blob_size"]) if is_on and is_deep_enough else math.inf


def _cutoff(options: Options, files: Sequence[int]) -> float:
    """Blobs in files before this one are relocated."""
    if options["enable_blob_garbage_collection"] != "true":
        return 0
    count = int(float(options["blob_garbage_collection_age_cutoff"]) * len(files))
    return files[count] if count < len(files) else math.inf


def _misplaced(
    entry: Entry,
    sources: Sequence[Entry],
    threshold: float,
    old_files: Sequence[int],
    cutoff: float,
) -> Iterator[str]:
    for name, column in entry.columns.items():
        if not isinstance(column, Blob):
            if column >= threshold:
                yield f"has {column} bytes inline in {name!r}, and min_blob_size is {threshold}"
        elif column.file in old_files:
            if column.file < cutoff:
                yield f"still refers to blob file {column.file}, which is to be collected"
        elif threshold == math.inf or (column.size < threshold and not column.compression):
            yield f"has a new blob of {column.size} bytes in {name!r}, which belongs inline"
    if len(sources) == 1 and sources[0].kind == entry.kind == ENTITY:
        for name, old in sources[0].columns.items():
            if isinstance(old, Blob) and old.file >= cutoff and entry.columns.get(name) != old:
                yield f"has lost the blob of {name!r} in file {old.file}, which is not collected"


def _miswritten(entry: Entry, options: Options, old_files: Sequence[int]) -> Iterator[str]:
    for blob in (it for it in entry.blobs() if it.file not in old_files):
        if blob.compression != _COMPRESSIONS[options["blob_compression_type"]]:
            yield f"has a new blob that is not of {options['blob_compression_type']}"
        start = blob.offset - RECORD_HEADER_BYTES - len(entry.key)
        if start > _FILE_HEADER_BYTES and start >= int(options["blob_file_size"]):
            yield f"has a new blob in file {blob.file}, which was full at {start} bytes"
