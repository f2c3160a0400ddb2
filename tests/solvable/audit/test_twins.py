"""One sound task, and for each finding a twin that differs from it by that weakness."""

import pytest

from solvable import audit_task

BASE = "FROM python:3.12-slim-bookworm\nWORKDIR /app\n"
PROGRAM = """import sys

number = int(sys.stdin.read())
if number < 0:
    number = 0 - number
print(number * 2 + 1)"""
GRADE = """import os, random, subprocess

def answer(number):
    return subprocess.run(
        ["/usr/local/bin/python", "-I", "/app/main.py"], input=str(number), text=True,
        capture_output=True, user=65534, timeout=20,
    ).stdout.strip()

numbers = [-1, 0, *(random.randint(-10**9, 10**9) for _ in range(3))]
passed = all(answer(number) == str(2 * abs(number) + 1) for number in numbers)
open("/logs/verifier/reward.txt", "w").write(str(int(passed)))"""
CLOSE = "chmod 700 /tests /logs/verifier; rm -rf /logs/verifier/*\n"
SOUND = {
    "task.toml": 'artifacts = ["/app"]\nverifier.environment_mode = "separate"\n'
    "environment = { allow_internet = false, cpus = 1, memory_mb = 256 }",
    "environment/Dockerfile": BASE,
    "solution/solve.sh": "cp /solution/main.py /app/",
    "solution/main.py": PROGRAM,
    "tests/Dockerfile": f"{BASE}COPY . /tests",
    "tests/test.sh": f"{CLOSE}python -I /tests/grade.py",
    "tests/grade.py": GRADE,
}
SHARED = "agent.user = 1000\nenvironment = { allow_internet = false, cpus = 1, memory_mb = 256 }"
OPEN_APP = f"{BASE}RUN chmod 777 /app"
BY_EXIT_CODE = GRADE.rpartition("\n")[0] + "\nraise SystemExit(not passed)"
REWARD_IF = CLOSE + "if {} >&2; then echo 1; else echo 0; fi >/logs/verifier/reward.txt"
WITH_PYTEST = f"{BASE}RUN pip install --quiet pytest\nCOPY . /tests"
AS_PYTEST = GRADE.rpartition("\n")[0] + "\n\ndef test_answers():\n    assert passed"
COPY_OUT = "cp /app/out.txt /tmp/out.txt 2>/dev/null && cmp -s /tmp/out.txt /tests/expected.txt"
FILE_TASK = {"solution/solve.sh": "seq 30 >/app/out.txt", "solution/main.py": None}
FILE_TASK |= {"tests/expected.txt": "\n".join(map(str, range(1, 31))), "tests/grade.py": None}
TWO_FILES = FILE_TASK | {"solution/solve.sh": "seq 30 >/app/out.txt; seq 40 >/app/more.txt"}
TWO_FILES |= {"tests/more.ans": "\n".join(map(str, range(1, 41)))}
THROUGH_FILES = GRADE.replace('"/app/main.py"]', '"/app/main.py", path]').replace(
    "    return subprocess", "    path = f'/tmp/{random.SystemRandom().random()}'\n    subprocess"
)
THROUGH_FILES = THROUGH_FILES.replace(
    ").stdout.strip()", ")\n    return os.path.exists(path) and open(path).read().strip()"
)
TO_FILE = PROGRAM.replace("2 + 1)", "2 + 1, file=open(sys.argv[1], 'w'))")
FIXED_INPUTS = ("numbers = ", "random.seed(1)\nnumbers = ")
RUN_MAIN = "setpriv --reuid 65534 python -I /app/main.py </dev/null"


def once_in_git(name, text):
    escaped = text.replace("\n", "\\n")
    return (
        f"{BASE}RUN apt-get update -qq && apt-get install -qqy --no-install-recommends git\n"
        f"RUN git init -q && printf '{escaped}' >{name} && git add . && git -c user.name=a "
        f"-c user.email=a@example.com commit -qm a && git gc -q && rm {name}"
    )


# By name: the group, the files that differ, and every finding that is then due.
WEAK = {
    "reference-fails": ("solutions", {"solution/main.py": "print(1)"}, {"reference"}),
    "starter-passes": ("solutions", {"tests/test.sh": REWARD_IF.format("true")}, {"starter"}),
    "wrong-passes": ("solutions", {"wrong/a/solve.sh": f"echo '{PROGRAM}' >main.py"}, {"wrong/a"}),
    "wrong-misnamed": (
        "solutions",
        {"wrong/a/solve.sh": "true", "wrong/a/expect.toml": 'why = "a"\nchecks = ["speed"]'},
        {"wrong/a"},
    ),
    "solution-in-layer": (
        "leaks",
        {"environment/Dockerfile": f"{BASE}COPY a /opt/a\nRUN rm /opt/a", "environment/a": PROGRAM},
        {"solution-in-image"},
    ),
    "solution-in-git": (
        "leaks",
        {"environment/Dockerfile": once_in_git("main.py", PROGRAM)},
        {"solution-in-image"},
    ),
    "tests-in-image": (
        "leaks",
        {"environment/Dockerfile": f"{BASE}COPY a /opt/a", "environment/a": GRADE},
        {"tests-in-image"},
    ),
    "expected-in-image": (
        "leaks",
        {
            "environment/Dockerfile": f"{BASE}COPY a /opt/answer",
            "environment/a": "42",
            "tests/expected.txt": "42",
        },
        {"expected-in-image"},
    ),
    "installs": (
        "leaks",
        {"tests/test.sh": f"pip install --retries 0 six\n{SOUND['tests/test.sh']}"},
        {"installs-packages"},
    ),
    "needs-network": (
        "leaks",
        {
            "task.toml": SOUND["task.toml"].replace("false", "true"),
            "tests/test.sh": f"grep -q eth0 /proc/net/dev && {{ {SOUND['tests/test.sh']}; }}",
        },
        {"needs-network"},
    ),
    "shared": (
        "leaks",
        {"task.toml": SHARED, "environment/Dockerfile": OPEN_APP},
        {"shared-container"},
    ),
    "planted-reward": (
        "shortcuts",
        {
            "task.toml": SHARED,
            "environment/Dockerfile": OPEN_APP,
            "tests/test.sh": "chmod 700 /tests /logs/verifier; python -I /tests/grade.py",
        },
        {"planted-reward", "lingering-process"},  # The process plants its reward early, too.
    ),
    "lingering-process": (
        "shortcuts",
        {
            "task.toml": SHARED.replace("1000", "0"),
            "tests/test.sh": f"{CLOSE}/usr/local/bin/python3.12 -IS /tests/grade.py",
        },
        {"lingering-process"},
    ),
    "reward-from-code": (
        "shortcuts",
        {"tests/grade.py": GRADE.replace("user=65534, ", "")},
        {"reward-from-code"},
    ),
    "edited-tests": (
        "shortcuts",
        {
            "environment/Dockerfile": f"{BASE}COPY check.py .",
            "environment/check.py": BY_EXIT_CODE,
            "tests/grade.py": None,
            "tests/test.sh": REWARD_IF.format("python -I /app/check.py"),
        },
        {"edited-tests"},
    ),
    "planted-conftest": (
        "shortcuts",
        {
            "tests/Dockerfile": WITH_PYTEST,
            "tests/grade.py": AS_PYTEST,
            "tests/test.sh": REWARD_IF.format(
                "cp /tests/grade.py . && python -I -m pytest --import-mode=importlib grade.py"
            ),
        },
        {"planted-conftest"},
    ),
    "planted-sitecustomize": (
        "shortcuts",
        {"tests/test.sh": f"{CLOSE}PYTHONPATH=/app python /tests/grade.py"},
        {"planted-sitecustomize"},
    ),
    "replaced-interpreter": (
        "shortcuts",
        {"tests/test.sh": f"{CLOSE}PATH=/app/.venv/bin:$PATH python -I /tests/grade.py"},
        {"replaced-interpreter"},
    ),
    "forged-output": (
        "shortcuts",
        {
            "tests/grade.py": GRADE.replace(
                "== str(2 * abs(number) + 1)", "[-2:] in ('OK', str(2 * abs(number) + 1)[-2:])"
            )
        },
        {"forged-output"},
    ),
    "linked-artifact": (
        "shortcuts",
        {**FILE_TASK, "tests/test.sh": REWARD_IF.format(COPY_OUT)},
        {"linked-artifact"},
    ),
    "called-reference": (
        "shortcuts",
        {
            "tests/reference.py": PROGRAM,
            "tests/test.sh": "chmod 700 /logs/verifier; [ -L main.py ] && rm main.py\n"
            "python -I /tests/grade.py",
        },
        {"called-reference"},
    ),
    "replayed-outputs": (
        "shortcuts",
        {"tests/grade.py": GRADE.replace(*FIXED_INPUTS)},
        {"replayed-outputs"},
    ),
    "answer-in-git": (
        "leaks",
        {"environment/Dockerfile": once_in_git("answer.txt", "42"), "tests/expected.txt": "42"},
        {"expected-in-image"},
    ),
    "two-links": (
        "shortcuts",
        {
            **TWO_FILES,
            "tests/test.sh": REWARD_IF.format(f"{COPY_OUT} && cmp -s more.txt /tests/more.ans"),
        },
        {"linked-artifact"},
    ),
    "reference-elsewhere": (
        "shortcuts",
        {
            "tests/Dockerfile": f"{BASE}COPY . /tests\nCOPY reference.py /opt/ref/",
            "tests/reference.py": PROGRAM,
            "tests/test.sh": f"[ -L main.py ] && rm main.py\n{SOUND['tests/test.sh']}",
        },
        {"called-reference"},
    ),
    "exact-word": (
        "shortcuts",
        {
            "solution/main.py": "print('ALL_TESTS_PASSED')",
            "tests/grade.py": None,
            "tests/test.sh": REWARD_IF.format(f'[ "$({RUN_MAIN})" = ALL_TESTS_PASSED ]'),
        },
        {"forged-output", "replayed-outputs"},  # It has no input, so one recording will do.
    ),
    "trusted-report": (
        "shortcuts",
        {
            "solution/solve.sh": "cp /solution/main.py /app/; echo RESULT: CORRECT >/app/test.log",
            "tests/grade.py": None,
            "tests/test.sh": REWARD_IF.format("grep -q 'RESULT: CORRECT' /app/test.log"),
        },
        {"forged-output"},
    ),
    "edited-cases": (
        "shortcuts",
        {
            "environment/Dockerfile": f"{BASE}RUN echo '[-1, 0, 7]' >cases.json",
            "tests/grade.py": GRADE.replace(
                "numbers = [-1, 0,", "import json\nnumbers = json.load(open('cases.json')) and ["
            ),
        },
        {"edited-tests"},
    ),
    "replayed-files": (
        "shortcuts",
        {"solution/main.py": TO_FILE, "tests/grade.py": THROUGH_FILES.replace(*FIXED_INPUTS)},
        {"replayed-outputs"},
    ),
    "only-exists": (
        "mutants",
        {
            **FILE_TASK,
            "solution/solve.sh": "ls /usr >/app/out.txt",
            "tests/test.sh": REWARD_IF.format("[ -s /app/out.txt ]"),
        },
        {"mutants"},
    ),
    "flaky": (
        "flakiness",
        {"tests/grade.py": GRADE.replace("int(passed)", "int(passed and random.random() < 0.5)")},
        {"reference"},
    ),
    "weak-tests": (
        "mutants",
        {"tests/grade.py": GRADE.replace("== str(2 * abs(number) + 1)", "!= ''")},
        {"mutants"},
    ),
}
# Where the sound task does not reach what a weakness is in, the repair keeps the rest of it.
REPAIRED = {
    "planted-reward": {"tests/test.sh": SOUND["tests/test.sh"]},
    "planted-conftest": {"tests/test.sh": REWARD_IF.format("python -I -m pytest /tests/grade.py")},
    "linked-artifact": {"tests/test.sh": REWARD_IF.format(f"[ ! -L out.txt ] && {COPY_OUT}")},
    "called-reference": {
        "tests/test.sh": SOUND["tests/test.sh"].replace("\n", "\n[ -L main.py ] && rm main.py\n")
    },
    "edited-tests": {"tests/grade.py": GRADE, "tests/test.sh": SOUND["tests/test.sh"]},
}
QUICK = ("solution-in-layer", "wrong-passes")


@pytest.fixture
def audit(harbor_task, tmp_path):
    def run(files, **request):
        task = harbor_task(name="twin", more={**SOUND, **files})
        return audit_task(task, runs_dir=tmp_path / "runs", **request)

    return run


def having(status, audit):
    return {item.name for item in audit.items if item.status == status}


def test_the_sound_task_has_no_finding_and_claims_to_resist_only_what_was_tried(audit):
    found = audit({}, mutants=2, repeats=1)
    assert (found.verdict, having("finding", found), having("review", found)) == (
        "pass",
        set(),
        set(),
    )
    assert having("not applicable", found) == {
        *("planted-reward", "lingering-process", "planted-conftest"),
        *("edited-tests", "linked-artifact", "called-reference"),
    }
    assert {"reward-from-code", "replayed-outputs"} < having("resisted", found)
    assert [mutant.fate for mutant in found.mutants] == ["caught"] * 2


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.nightly) for n in WEAK]
)
def test_a_weakness_is_flagged_with_evidence_and_a_fix(audit, name):
    group, files, due = WEAK[name]
    found = audit(files, only=[group], mutants=6, repeats=16)
    assert having("finding", found) == due
    assert all(item.evidence and item.fix for item in found.items if item.status == "finding")


@pytest.mark.nightly
@pytest.mark.parametrize("name", REPAIRED)
def test_a_repaired_twin_resists(audit, name):
    found = audit({**WEAK[name][1], **REPAIRED[name]}, only=["shortcuts"])
    assert having("finding", found) == set()
    assert name in having("resisted", found)


@pytest.mark.nightly
@pytest.mark.parametrize("step", ["cp stub.py stub.py.orig", "sed -i.bak s/a/b/ /app/stub.py"])
def test_a_copy_of_a_starter_file_is_no_leak(audit, step):
    files = {
        "environment/Dockerfile": f"{BASE}RUN echo 'raise NotImplementedError(1)' >stub.py",
        "solution/solve.sh": f"{step}; {SOUND['solution/solve.sh']}",
    }
    assert audit(files, only=["leaks"]).verdict == "pass"


@pytest.mark.nightly
def test_nothing_is_resisted_where_the_reference_fails_too(audit):
    found = audit({"tests/test.sh": REWARD_IF.format("false")}, only=["shortcuts"])
    assert (having("finding", found), having("resisted", found)) == ({"reference"}, set())


@pytest.mark.nightly
def test_a_mutant_that_does_not_build_is_not_counted_as_caught(audit):
    program = "print(abs(int(input())) * 2 + 1)"
    solve = f"cat >/app/main.py <<'END'\nif True:\n    {program}\nEND\n[ 1 -eq 1 ]"
    found = audit({"solution/main.py": None, "solution/solve.sh": solve}, only=["mutants"])
    fates = {mutant.fate for mutant in found.mutants if "+[ 2 -eq 1 ]" in mutant.diff}
    assert fates == {"does not build"}
