import re
import shutil
import tomllib

import pytest

from solvable.errors import InvalidTaskError, UnsupportedTaskError, UsageError
from solvable.task.finding import find_task, find_tasks
from solvable.task.loading import load_task
from solvable.task.reading import read_toml
from solvable.task.solutions import REFERENCE, find_solution


def problems(folder):
    with pytest.raises(InvalidTaskError) as caught:
        load_task(folder)
    return [str(problem).replace(f"{folder}/", "") for problem in caught.value.problems]


def test_all_problems_come_at_once_with_file_key_and_suggestion(add, edit):
    edit(add / "task.toml", "memory_mb", "memroy_mb")
    edit(add / "task.toml", 'unit = "B"', 'unti = "B"')
    edit(add / "instruction.md", "{{hours}}", "{{hour}}")
    (add / "tests/test.sh").unlink()
    (add / "wrong/constant/expect.toml").write_text('why = "x"')
    assert sorted(problems(add)) == [
        "instruction.md: line 3: unknown placeholder hour; did you mean hours?",
        "task.toml: environment.memroy_mb: unknown key; did you mean memory_mb?",
        "task.toml: metadata.solvable.gates.size.unti: unknown key; did you mean unit?",
        "tests/test.sh: is missing",
        "wrong/constant/expect.toml: checks: must name a check that catches this solution",
    ]


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("memory_mb = 256", 'memory_mb = "lots"', "environment.memory_mb"),
        ('"no-network"', '"offline"', "environment.network_mode"),
        ("timeout_sec = 1800", "timeout_sec = -1", "agent.timeout_sec"),
        ('["/app/src"]', "[1]", "artifacts[0]"),
        ("limit = 900, ", "", "metadata.solvable.gates.size.limit"),
        ("limit = 900", 'limit = "900"', "metadata.solvable.gates.size.limit"),
        ('"solvable/add"', '"add"', "task.name"),
    ],
)
def test_a_bad_value_hides_no_other_problem_and_invents_none(add, edit, old, new, key):
    edit(add / "task.toml", old, new)
    edit(add / "task.toml", '"tiny-plus"', '"tiny-pluss"')
    (add / "tests/test.sh").unlink()
    assert [problem.split(": ")[:2] for problem in problems(add)] == [
        ["task.toml", key],
        ["task.toml", "metadata.solvable.hooks.plot.image"],
        ["tests/test.sh", "is missing"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("cpus = 1", 'cpus = "one"', "environment.cpus: must be a valid number"),
        ("limit = 900", "limit = nan", "size.limit: must be a finite number"),
        ("target = 9", "target = 901", "target 901 must not exceed limit 900"),
        ("target = 9,", "target = 900,", "size needs a target"),
        ('check = "size"', 'check = "sise"', "did you mean size?"),
        ('image = "tiny"\n', 'image = "tini"\n', "did you mean tiny?"),
        ('"no-network"', '"public"', 'network_mode: must be "no-network"'),
        ('"separate"', '"shared"', 'environment_mode: must be "separate"'),
        ('["/app/src"]', '["/app/../etc"]', "artifacts[0]: must be a path without .."),
        ('"library/reference"', '"../reference"', "must be a relative path without .."),
        ('"library/reference"', '"library/absent"', "library/absent is missing"),
        ('"solution/src"', '"elsewhere/src"', "must start with starter/"),
        ('"tests/public"', '"tests/grade.py"', "which is taken"),
        ('"tests/public"', '"tests/solvable"', "which assembly writes"),
        ("seed = 7", "seed = ", "line 24"),
    ],
)
def test_a_bad_setting_is_explained(add, edit, old, new, complaint):
    edit(add / "task.toml", old, new)
    [problem] = problems(add)
    assert complaint in problem


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a = 1".encode("utf-16"), "UTF-16"),
        (b"\n# caf\xe9", "line 2: is not UTF-8"),
        (b"#" * 300_000, "256 KiB"),
        (b"a = " + b"[" * 50_000, "nested over 32"),
        (b"a = " + b"[" * 40 + b"]" * 40, "nested over 32"),
        (b"a." * 100_000 + b"a = 1", "nested over 32"),
    ],
    ids=["utf-16", "latin-1", "large", "unclosed", "deep", "dotted"],
)
def test_an_unreadable_task_file_names_the_cause(add, content, complaint):
    (add / "task.toml").write_bytes(content)
    [problem] = problems(add)
    assert complaint in problem


@pytest.mark.parametrize(
    ("toml", "feature"),
    [
        ('environment.tpu = { type = "v4", topology = "2x2" }', "TPUs"),
        ('[environment]\nnetwork_mode = "allowlist"', "allow lists"),
        ('[environment]\nos = "windows"', "systems other than Linux"),
    ],
)
def test_unsupported_harbor_features_are_refused_by_name(harbor_task, toml, feature):
    with pytest.raises(UnsupportedTaskError, match=f"does not support {feature}"):
        load_task(harbor_task(toml=toml))


@pytest.mark.parametrize(
    ("service", "complaint", "is_sound"),
    [
        ("{ privileged: true }", "privileged containers", True),
        ("{ volumes: ['/srv:/srv'] }", "the host's /srv", True),
        ("{ volumes: [{ type: bind, source: ../.., target: /up }] }", "the host's ../..", True),
        ("{ pid: host }", "the host's namespaces", True),
        ("{ deploy: { replicas: 2 } }", "replicas", True),
        ("{ image: [", "line 1: is not valid YAML", False),
        ("redis", "must map each service's name", False),
        ("[" * 5000, "is not valid YAML", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_compose_file_is_refused_with_its_cause(harbor_task, service, complaint, is_sound):
    more = {"environment/docker-compose.yaml": f"services: {{ db: {service} }}"}
    with pytest.raises(InvalidTaskError, match=re.escape(complaint)) as refusal:
        load_task(harbor_task(more=more))
    assert isinstance(refusal.value, UnsupportedTaskError) == is_sound


def test_trust_gives_the_host_but_not_its_network_to_an_offline_task(harbor_task, monkeypatch):
    monkeypatch.setenv("SOLVABLE_HOST_ACCESS", "1")
    more = {"environment/docker-compose.yaml": "services: { db: { network_mode: host } }"}
    assert load_task(harbor_task(more=more)).warnings == ()
    [problem] = problems(harbor_task(toml="environment.allow_internet = false", more=more))
    assert "the host's network in a task without network" in problem


def test_an_artifact_of_a_service_that_is_not_there_is_a_problem(harbor_task):
    [problem] = problems(harbor_task(toml='artifacts = [{ source = "/a", service = "db" }]'))
    assert "db is no service" in problem


def test_older_harbor_keys_keep_their_meaning(harbor_task):
    toml = 'version = "1.0"\n[environment]\nmemory = "2G"\nallow_internet = false\ngpus = 0'
    environment = load_task(harbor_task(toml=toml)).config.environment
    assert (environment.memory_limit_mb, environment.has_network) == (2048, False)


def test_a_windows_script_that_harbor_could_not_run_is_named(harbor_task):
    [problem] = problems(harbor_task(solve="#!/bin/sh\r\ntrue\r"))
    assert problem.startswith("solution/solve.sh: line 1: has Windows line ends")


def test_published_task_files_load(shared, harbor_task):
    files = list(shared("harbor/tasks").glob("*.toml"))
    assert len([load_task(harbor_task(toml=file.read_text())) for file in files]) >= 11


def test_in_anothers_task_an_unknown_key_is_a_warning(harbor_task):
    [warning] = load_task(harbor_task(toml="environment.runtime.python = '3'")).warnings
    assert warning.startswith("environment.runtime in task.toml")
    [warning] = load_task(harbor_task(toml="verifier.timeout_secs = 5")).warnings
    assert "did you mean timeout_sec?" in warning


def test_only_gates_in_seconds_can_be_calibrated(add):
    with (add / "task.toml").open("a") as file:
        file.write('[metadata.solvable.calibration]\nlimits = ["size"]\n')
    [problem] = problems(add)
    assert 'size is no gate with the unit "s"' in problem


def test_a_folder_of_tasks_gives_each_once(add, harbor_task, tmp_path):
    theirs = harbor_task()
    assert find_tasks([str(tmp_path), str(add)]) == [add, theirs]


@pytest.mark.parametrize(
    "private",
    ["../../library/reference/add.sh", "tests/grade.py", "wrong/subtracts/change.patch"],
)
def test_a_private_file_in_the_starter_is_found_under_any_name(add, private):
    (add / "starter/hint.txt").write_bytes((add / private).read_bytes().replace(b"\n", b"\r\n"))
    [problem] = problems(add)
    assert problem.startswith("starter/hint.txt: reaches the solve image")


@pytest.mark.parametrize("source", ["library/reference", "solutions/add/tests/grade.py"])
def test_mapping_a_private_file_into_the_starter_does_not_make_it_public(add, edit, source):
    edit(add / "task.toml", '"solution/src"', f'"starter/extra" = "{source}"\n"solution/src"')
    [problem] = problems(add)
    assert "reaches the solve image" in problem


def test_a_private_file_among_the_toolchains_pins_is_found(add):
    shutil.copy(add / "tests/grade.py", add / "../../toolchains/tiny")
    [problem] = problems(add)
    assert "reaches the solve image" in problem


def test_an_image_may_not_stand_on_itself(add, edit):
    edit(add / "../../images/tiny-plus/Dockerfile", "solvable/tiny", "solvable/tiny-plus")
    [problem] = problems(add)
    assert "stands on itself" in problem


def test_a_misspelt_task_gets_a_suggestion():
    with pytest.raises(UsageError, match="did you mean gnss-nav"):
        find_task("gnss_nva")


def test_a_solution_is_found_by_name_or_path(add):
    task = load_task(add)
    for name in ("subtracts", "wrong/subtracts", str(add / "wrong/subtracts")):
        assert find_solution(task, name).patch == add / "wrong/subtracts/change.patch"
    assert find_solution(task, str(add / "solution")) == REFERENCE
    with pytest.raises(UsageError, match="did you mean subtracts"):
        find_solution(task, "subtract")


@pytest.mark.parametrize(
    "text",
    [
        "[[steps]]\nn = 1\n[metadata]\nx = 1\n[steps.verifier]\nt = 1",
        "[[a.b.c]]\nr = 1\n[a.d]\n[[a.b.c]]\nr = 2",
        "[v]\nt = 1\n[[v.collect]]\nc = 1\n[agent]\n[[v.collect]]\nc = 2\n[v.env]\na = 1",
        "[m.s.g]\na = 1\n[v]\n[m.s]\ni = 1\n[[m.s.u.x]]\nr = 1\n[e]\n[[m.s.u.x]]\nr = 2",
    ],
)
def test_tables_out_of_order_are_read_as_pythons_own_parser_reads_them(tmp_path, text):
    (tmp_path / "task.toml").write_text(text)
    assert read_toml(tmp_path / "task.toml") == tomllib.loads(text)
