"""Small tasks to which Harbor 0.26 gives reward 1. So must we; at night, Harbor is asked too."""

import json
import subprocess

import pytest

from run_harbor import harbor_environment, install_harbor
from solvable import verify_task
from solvable.task.bundle import export
from solvable.task.loading import load_task
from solvable.trial.rewards import read_outcome

FROM = "FROM python:3.12-slim-bookworm"
APART = 'verifier.environment_mode = "separate"'


def reward_if(*conditions):
    lines = [f"{condition} || {{ echo 0 >$file; exit; }}" for condition in conditions]
    return "\n".join(["set -x; file=/logs/verifier/reward.txt", *lines, "echo 1 >$file"])


TASKS = {
    "server": {
        "solve": "(while echo tick; do touch /alive; sleep 0.2; done) &",
        "test": "sleep 3; rm /alive; sleep 1\n" + reward_if("[ -e /alive ]"),
    },
    "folder": {
        "toml": f'artifacts = ["/out"]\n{APART}\nverifier.user = "nobody"',
        "solve": "mkdir -p /out/sub; cd /out; echo a >sub/a; chmod 640 sub/a; ln -s sub dir\n"
        "ln -s sub/a file; ln -s none dangling; ln -s /etc/passwd absolute; ln -s ../etc up\n"
        "touch -d @1000000000 sub/a sub",
        "test": reward_if(
            '[ "$(echo $(ls /out))" = "dangling dir file sub" ]',
            '[ "$(echo $(readlink /out/dir /out/file))" = "sub sub/a" ]',
            '[ "$(stat -c "%Y %a" /out/sub/a)" = "1000000000 640" ]',
            "touch /out/new",
        ),
        "more": {"tests/Dockerfile": f"{FROM}\nCOPY test.sh /tests/\nRUN mkdir -p /out/old/deep"},
    },
    "large": {
        "toml": f'artifacts = ["/big", "data/small"]\n{APART}',
        "solve": "truncate -s 257M /big; mkdir /data; touch /data/small",
        "test": reward_if(f"[ $(stat -c %s /big) = {257 << 20} ]", "[ -e /data/small ]"),
    },
    "healthcheck": {
        "solve": "cp /up /seen",
        "test": reward_if("[ -e /seen ]"),
        "more": {
            "environment/Dockerfile": f"{FROM}\n"
            "HEALTHCHECK --interval=1s --retries=60 CMD test -e /up\n"
            'ENTRYPOINT ["sh", "-c", "(sleep 2; touch /up) & exec \\"$@\\"", "-"]'
        },
    },
    "stdout": {
        "test": "echo said >&2\n" + reward_if("grep -qx said /logs/verifier/test-stdout.txt")
    },
    "steps": {
        "toml": '[[steps]]\nname = "one"\n[[steps]]\nname = "two"',
        "solve": "[ -d /tests ] && ls -A /tests /logs/verifier | grep -vc -e : -e ^$ >/left",
        "test": None,
        "more": {
            "steps/one/instruction.md": "One.",
            "steps/one/tests/test.sh": "touch /logs/verifier/.old\n" + reward_if("true"),
            "steps/one/tests/.hidden": "",
            "steps/two/instruction.md": "Two.",
            "steps/two/tests/test.sh": reward_if("grep -qx 0 /left", "[ ! -e /tests/.hidden ]"),
        },
    },
    "lenient": {
        "toml": 'agent.setup_timeout_sec = 5\n[environment]\ncpus = "1"\nmemory_mb = 2048.0\n'
        'gpus = 0\ngpu_types = ["H100"]\nskills_dir = "/skills"\n'
        'mcp_servers = [{ name = "a", url = "http://a/mcp" }]',
    },
    "made-test": {
        "toml": APART,
        "test": None,
        "more": {
            "tests/Dockerfile": f"{FROM}\nRUN mkdir /tests && "
            "echo 'echo 1 >/logs/verifier/reward.txt' >/tests/test.sh"
        },
    },
    "sidecar": {
        "test": reward_if(": </dev/tcp/web/8000"),
        "more": {
            "environment/web/Dockerfile": f"{FROM}\nCMD sleep 1; python -m http.server",
            "environment/docker-compose.yaml": "services:\n  web:\n    build: web\n    healthcheck:"
            " { test: \"bash -c '</dev/tcp/localhost/8000'\", interval: 1s, retries: 60 }",
        },
    },
}
# Each is a task.toml or a verifier's file, and whether Harbor takes it.
TASK_FILES = {
    'environment = { cpus = "2", memory_mb = 2048.0, workdir = "app" }': True,
    'artifacts = ["out/a.txt", { source = "./b" }]': True,
    'environment = { memory = "2G", memory_mb = 2048, storage = 5 }': True,
    'verifier.timeout_sec = "60"\nunknown = 1\nagent.timeout_secs = 1': True,
    'environment = { memory = "2G", memory_mb = 1024 }': False,
    'environment = { storage = "2G", storage_mb = 1024 }': False,
    'artifacts = [{ source = "/a", destination = "/b" }]': False,
    "agent.allowed_hosts = []": False,
    '\ufeffversion = "1.0"': False,
    "environment = { cpus = 1, }": False,
    "environment = {\n  cpus = 1\n}": False,
}
REWARD_FILES = {
    ("reward.txt", "1\r\n"): True,
    ("reward.json", '{"reward": true}'): True,
    ("reward.json", '{"reward": "1"}'): False,
    ("reward.json", '\ufeff{"reward": 1}'): False,
    ("reward.txt", "\ufeff1"): False,
}
ASK_HARBOR = """
import json, pathlib, sys, types
from harbor.models.task.config import TaskConfig
from harbor.verifier.verifier import Verifier

def takes(read, *arguments):
    try:
        return read(*arguments) is not None
    except Exception:
        return False

def read_reward(name, text):
    path = pathlib.Path(name)
    path.write_text(text, encoding="utf-8")
    paths = types.SimpleNamespace(reward_text_path=path, reward_json_path=path)
    parse = Verifier._parse_reward_json if name.endswith("json") else Verifier._parse_reward_text
    return parse(types.SimpleNamespace(trial_paths=paths))

tasks, rewards = json.load(sys.stdin)
answers = [takes(TaskConfig.model_validate_toml, text) for text in tasks]
print(json.dumps(answers + [takes(read_reward, *file) for file in rewards]))
"""


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.nightly] * (n in ("large", "sidecar"))) for n in TASKS],
)
def test_we_give_reward_1(harbor_task, tmp_path, name):
    outcome = verify_task(harbor_task(**TASKS[name]), runs_dir=tmp_path / "runs").outcome
    assert outcome.rewards == {"reward": 1}, outcome


@pytest.mark.parametrize(("toml", "harbor_takes_it"), TASK_FILES.items())
def test_a_task_that_harbor_rejects_loads_with_a_warning(harbor_task, toml, harbor_takes_it):
    warnings = load_task(harbor_task(toml=toml)).warnings
    assert any("Harbor rejects" in warning for warning in warnings) != harbor_takes_it


@pytest.mark.parametrize(("file", "harbor_takes_it"), REWARD_FILES.items())
def test_a_reward_that_harbor_rejects_is_read_with_a_warning(tmp_path, file, harbor_takes_it):
    (tmp_path / file[0]).write_text(file[1], encoding="utf-8")
    outcome = read_outcome(tmp_path, expects_checks=False)
    assert outcome.passed
    assert any("Harbor rejects" in note for note in outcome.notes) != harbor_takes_it


@pytest.fixture(scope="module")
def harbor():
    return install_harbor(), harbor_environment()


@pytest.mark.nightly
def test_harbor_gives_reward_1(harbor, harbor_task, engine, base_image, tmp_path):
    program, env = harbor
    for name, files in TASKS.items():
        task = load_task(harbor_task(name=name, **files))
        export(task, tmp_path / "set" / name, base_image(engine))
    options = ["--path", "set", "--agent", "oracle", "--yes", "-q", "-n", "2", "--job-name", "job"]
    subprocess.run([program, "run", *options], cwd=tmp_path, env=env, check=True)
    trials = [json.loads(file.read_text()) for file in tmp_path.glob("jobs/job/*/result.json")]
    rewards = {t["task_name"]: (t["verifier_result"] or {}).get("rewards") for t in trials}
    assert rewards == {name: {"reward": 1} for name in TASKS}


@pytest.mark.nightly
def test_harbor_takes_and_rejects_those_files(harbor, tmp_path):
    answers = subprocess.check_output(
        [harbor[0].with_name("python"), "-W", "ignore", "-c", ASK_HARBOR],
        input=json.dumps([list(TASK_FILES), list(REWARD_FILES)]).encode(),
        cwd=tmp_path,
        env=harbor[1],
    )
    assert json.loads(answers) == [*TASK_FILES.values(), *REWARD_FILES.values()]
