"""A small C++ project, from Debian's sources, through the whole of the kit for upstream patches."""

import re
import shutil
from pathlib import Path

import pytest

from solvable import verify_task

FIXTURE = Path(__file__).parent.parent / "fixtures/upstream/solutions/hash-comments"


@pytest.fixture
def verify(tmp_path):
    def run(solution="reference", then=None):
        if then:
            solution = shutil.copytree(FIXTURE / "solution", tmp_path / "mine")
            with (solution / "solve.sh").open("a") as script:
                script.write(f"cd jsoncpp\n{then}\n")
        return verify_task(FIXTURE, solution=solution, runs_dir=tmp_path / "runs")

    return run


def compiled(result):
    log = Path(result.folder, "verifier/build.log").read_text()
    return re.findall(r"Building CXX object \S*/(\w+\.cpp)\.o", log)


def check(result, name):
    return next(check for check in result.outcome.checks if check.name == name)


def test_only_what_the_patch_touches_is_rebuilt(verify):
    result = verify(
        then="touch src/lib_json/* include/json/*; echo broken >src/lib_json/CMakeLists.txt"
    )
    assert (result.outcome.verdict, result.revision) == ("pass", 2)
    assert result.outcome.notes[0] == "Changed: json_reader.cpp"
    assert compiled(result) == ["json_reader.cpp"]


def test_the_starter_rebuilds_nothing_and_misses_the_lower_bound(verify):
    result = verify("starter")
    assert (result.outcome.failed_checks, compiled(result)) == (["accuracy"], [])


def test_a_regression_fails_upstreams_suite_by_name(verify):
    result = verify("breaks-block-comments")
    assert result.outcome.failed_checks == ["suite-data"]
    assert "legacy_test_comment_" in check(result, "suite-data").detail


def test_a_file_may_take_a_folders_place_and_fails_the_build_not_the_verifier(verify):
    result = verify(then="rm -r include/json; touch include/json")
    assert (result.outcome.failed_checks, result.attempts) == (["build"], 1)


def test_a_file_that_the_attempt_deleted_is_gone_for_the_build(verify):
    result = verify(then="rm src/lib_json/json_tool.h")
    assert result.outcome.failed_checks == ["build"]
    assert "json_tool.h: No such file" in check(result, "build").detail


PROBE = """cat >>src/lib_json/json_reader.cpp <<'END'
#include <unistd.h>
static bool is_open = !access("/opt/jsoncpp/LICENSE", R_OK) ||
    !access("/opt/upstream/baseline/data/0.stdout", R_OK) || !access("/app/jsoncpp", W_OK) ||
    !access("/app/jsoncpp/build/bin/jsontestrunner_exe", W_OK) ||
    access("/app/jsoncpp/LICENSE", R_OK);
static int ended = is_open ? (_exit(9), 1) : 0;
END"""


def test_a_running_submission_reads_no_answers_and_cannot_change_the_tree(verify):
    assert verify(then=PROBE).outcome.failed_checks == []
