import json

import pytest

from solvable.trial.rewards import read_outcome

FAILED_CHECK = json.dumps(
    {"schema": 1, "score": 0, "seed": 1, "notes": [], "checks": [{"name": "a", "passed": False}]}
)


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"reward.txt": "1\n"}, "pass"),
        ({"reward.txt": "0.99"}, "fail"),
        ({"reward.txt": "1", "reward.json": '{"reward": 0}'}, "fail"),
        ({"reward.json": '{"reward": 1, "speed": 0.2}'}, "pass"),
        ({"reward.json": '{"style": 1, "speed": 0.2}'}, "fail"),
        ({"reward.json": '{"reward": 0}', "checks.json": FAILED_CHECK}, "fail"),
        ({}, "error"),
        ({"reward.txt": ""}, "error"),
        ({"reward.txt": "inf"}, "error"),
        ({"reward.json": "{}"}, "error"),
        ({"reward.json": "[" * 100_000}, "error"),
        ({"reward.json": '{"reward": 1}', "checks.json": FAILED_CHECK}, "error"),
        ({"reward.json": '{"reward": 1}', "checks.json": '{"schema": 2}'}, "error"),
    ],
)
def test_the_verifiers_files_decide_the_verdict(tmp_path, files, verdict):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert read_outcome(tmp_path, expects_checks=True).verdict == verdict
