"""The follower of a script's output file, with the script's writes placed between its reads."""

import os
import subprocess

import pytest

from solvable.trial.phases import script_command

WAIT_FOR = 'wait_for() { until eval "$1"; do sleep 0.02; done; }'


@pytest.fixture
def log_of(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(f"#!/bin/bash\n{WAIT_FOR}\n{text}\n")
        (tmp_path / name).chmod(0o755)

    def run(script, after_each_copy=""):
        write("script", script)
        write("cat", f"command -p cat\n{after_each_copy}")
        argv = script_command("./script", {}, None, None, "output").argv
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
        with (tmp_path / "log").open("wb") as log:
            subprocess.run(argv, cwd=tmp_path, env=env, stdout=log, check=True, timeout=60)
        return (tmp_path / "log").read_text()

    return run


def numbers(count):
    return "".join(f"{number}\n" for number in range(1, count + 1))


def test_a_file_emptied_right_after_a_copy_is_read_again(log_of):
    log = log_of(
        "seq 9999; wait_for '[ -e copied ]'; echo wanted 42 >/dev/stderr; touch emptied",
        after_each_copy="grep -qx 9999 log || exit; touch copied; wait_for '[ -e emptied ]'",
    )
    assert log == f"{numbers(9999)}wanted 42\n"


@pytest.mark.parametrize("first_line", ["", "warning"])
def test_a_file_that_begins_as_before_is_read_again(log_of, first_line):
    log = log_of(
        f"echo {first_line}; seq 99; wait_for 'grep -qx 99 log'\n"
        f"printf '{first_line}\\nwanted 42\\n' >/dev/stderr"
    )
    assert log == f"{first_line}\n{numbers(99)}{first_line}\nwanted 42\n"


@pytest.mark.parametrize("count", [3, 9999])
def test_output_that_comes_in_pieces_is_passed_on_once(log_of, count):
    log = log_of(
        "printf ' a\\\\b %%s \\303'; wait_for '[ -s log ]'; printf '\\251\\n'\n"
        f"seq {count}; wait_for 'grep -qx {count} log'; printf end"
    )
    assert log == f" a\\b %s é\n{numbers(count)}end"


def test_binary_output_is_passed_on_to_count_against_the_limit(log_of):
    assert log_of("echo start; head -c 99999 /dev/zero") == "start\n" + "\0" * 99999
