"""What the verifier's own cases leave out, and the reference beside the peer."""

import subprocess

import pytest

from solvable.kit.upstream import Runner
from wclab.building import SANITIZED, TREE, build, drivers_for, run
from wclab.survey import exchange, rounds
from wcverifier.grading import describe, play_all

# Each is a fault of the release, for plain values too.
FAULTS = {
    "secondary": ["put a k 500@0", "flush a", "use secondary", "get a - k"],
    "secondary-after-collection": [
        *("put a j 500@0", "flush a", "put a k 500@1", "flush a", "put a k 500@2", "compact a"),
        *("use secondary", "scan a - all"),
    ],
    "compacted": ["put a k 500@0", "compact a", "use compacted", "get a - k"],
    "merge-keeps-value": ["put a k 500@0", "flush a", "merge a k same", "scan a - all"],
    "tiers": [
        *("put a j 500@0", "open preclude_last_level_data_seconds=1000000"),
        *("put a k 500@0", "compact a"),
    ],
    "tailing": ["iterator i a tailing", "put a k 500@0", "flush a", "move i all"],
    "empty-unverified": [
        "open min_blob_size=0",
        "put a k 0@0",
        "flush a",
        "multi-get a no-verify k",
    ],
    "empty-filtered": ["open min_blob_size=0", "put a k 0@0", "filter a v3 k:?"],
}
DUMP = """#include <iostream>
#include "db/wide/wide_columns_helper.h"
int main(int, char** argv) {
  std::string entity;
  rocksdb::Slice(argv[1]).DecodeHex(&entity);
  return !rocksdb::WideColumnsHelper::DumpSliceAsWideColumns(entity, std::cout, false).ok();
}"""


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_the_release_is_mended(replay, name):
    assert replay(FAULTS[name]).problem is None
    # A dangling reference need not crash.
    if name not in ("secondary", "tailing", "merge-keeps-value"):
        assert replay(["library unpatched", *FAULTS[name]]).problem


def test_an_entity_short_enough_to_lie_within_its_string_survives_a_move(replay):
    history = ["open min_blob_size=1", "entity a k c=9@0", "flush a"]
    assert (
        replay([*history, "multi-get-entity a no-fill k", "multi-get-entity groups - k"]).problem
        is None
    )


def test_the_reference_and_the_peer_go_on_from_each_other(replay):
    for number in range(10):
        assert replay(exchange(2, number).history).problem is None


def test_the_dump_tools_show_where_a_column_is(drivers, tmp_path):
    (tmp_path / "dump.cc").write_text(DUMP)
    run("rocksdb-link", f"-I{TREE}", tmp_path / "dump.cc", "-o", tmp_path / "dump")
    entity = "0202020202110101010603" + b"ab".hex() + "010A40AC0200" + b"123".hex()
    shown = "a:[blob ref] file:10 offset:64 size:300 compression: NoCompression b:123"
    assert run(tmp_path / "dump", entity) == shown


def test_the_new_sources_build_without_warnings(drivers, task):
    solution = task / "solution/rocksdb"
    sources = [path.relative_to(solution) for path in solution.rglob("*.cc")]
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-DROCKSDB_PLATFORM_POSIX"]
    assert sources
    argv = ["clang++-19", "-fsyntax-only", *flags, "-I.", "-Iinclude", *sources]
    subprocess.run(argv, cwd=TREE, check=True)


def test_histories_pass_under_the_sanitizers(drivers, tmp_path):
    folder = tmp_path / "sanitized"
    sanitized = drivers_for(build(TREE, folder, SANITIZED), folder, SANITIZED)
    _, cases = next(rounds(6, step=12))
    played = play_all(Runner(command_limit_s=120), sanitized, cases)
    assert [describe(*it) for it in played if it[1].problem] == []
