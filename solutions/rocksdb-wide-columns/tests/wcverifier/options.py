"""The options that a history may set, with their patterns and the values that it starts with."""

from collections.abc import Mapping
from dataclasses import dataclass

Options = Mapping[str, str]
_SWITCH, _COUNT, _SHARE = "true|false", r"0|[1-9]\d{0,8}", r"1(\.0)?|0(\.\d{1,4})?"
_COMPRESSION = "k(NoCompression|SnappyCompression|ZlibCompression|LZ4Compression|ZSTD)"


@dataclass(frozen=True)
class Option:
    pattern: str
    start: str


OF_FAMILY = {
    "enable_blob_files": Option(_SWITCH, "true"),
    "min_blob_size": Option(_COUNT, "100"),
    "blob_file_size": Option(_COUNT, "268435456"),
    "blob_compression_type": Option(_COMPRESSION, "kNoCompression"),
    "blob_file_starting_level": Option("[0-3]", "0"),
    "enable_blob_garbage_collection": Option(_SWITCH, "false"),
    "blob_garbage_collection_age_cutoff": Option(_SHARE, "0.25"),
    "blob_garbage_collection_force_threshold": Option(_SHARE, "1"),
    "blob_compaction_readahead_size": Option(_COUNT, "0"),
    "prepopulate_blob_cache": Option("kDisable|kFlushOnly", "kDisable"),
    "disable_auto_compactions": Option(_SWITCH, "true"),
    "max_sequential_skip_in_iterations": Option(r"[1-9]\d?", "8"),
    "max_successive_merges": Option(r"0|[1-9]\d?", "0"),
    "target_file_size_base": Option(r"[1-9]\d{2,8}", "67108864"),
    "write_buffer_size": Option(r"[1-9]\d{4,7}", "67108864"),
    "paranoid_file_checks": Option(_SWITCH, "false"),
    "compression": Option(_COMPRESSION, "kNoCompression"),
}
# Only `open` sets these. A cache of size 0 is none.
OF_DATABASE = {
    "blob_cache": Option(_COUNT, "0"),
    "row_cache": Option(_COUNT, "0"),
    "filter_flushes": Option(_SWITCH, "false"),
    "merge_api": Option("v3|v4", "v3"),
    "preclude_last_level_data_seconds": Option("0|1000000", "0"),
    "max_open_files": Option(r"-1|[2-9]\d{1,2}", "-1"),
    "max_subcompactions": Option("[1-4]", "1"),
    "avoid_flush_during_recovery": Option(_SWITCH, "false"),
}
_SMALL_TREE = {
    "num_levels": "4",
    "level_compaction_dynamic_level_bytes": "false",
    "level0_file_num_compaction_trigger": "3",
    "max_bytes_for_level_base": "20000",
    "max_bytes_for_level_multiplier": "3",
    # Writes that stall would only make a history slower.
    "level0_slowdown_writes_trigger": "1000",
    "level0_stop_writes_trigger": "1000",
}


def starting(options: Mapping[str, Option]) -> dict[str, str]:
    return {name: option.start for name, option in options.items()}


def as_word(options: Options) -> str:
    return ";".join(f"{name}={value}" for name, value in options.items())


def open_command(database: Options, families: Mapping[str, Options]) -> str:
    shared = dict(database)
    others = [shared.pop(name) for name in ("row_cache", "filter_flushes", "merge_api")]
    of_families = {it: shared.pop(it) for it in ("blob_cache", "preclude_last_level_data_seconds")}
    added = _SMALL_TREE | {name: value for name, value in of_families.items() if value != "0"}
    words = [as_word({**options, **added}) for options in families.values()]
    return " ".join(["open", as_word(shared), *words, *others])
