"""What `--changed` and `--resume` notice, and what a large suite holds at once."""

import json
import os
import resource
import shutil
from dataclasses import replace

import pytest

import solvable
from solvable.engine.client import Engine
from solvable.errors import Problem, UnsupportedTaskError
from solvable.pool import batch, suite
from solvable.pool.cleaning import old_runs
from solvable.pool.jobs import Build
from solvable.pool.scheduler import Ending
from solvable.pool.suite import PoolSettings, Procedure, Unchanged, run_suite
from solvable.report.gathering import gather
from solvable.support.progress import Progress
from solvable.trial.context import Images
from solvable.trial.options import Options


class InstantWorkers:
    """Two jobs at a time, which take no time."""

    builds_ahead = True

    def __init__(self, *_):
        self.running = []

    def start(self, job):
        self.running += [job] if len(self.running) < 2 else []
        return self.running[-1] is job

    def wait(self, timeout_s):
        if not (timeout_s and self.running):
            return []
        job = self.running.pop(0)
        return [Ending(job, Images() if isinstance(job, Build) else "done")]

    def close(self):
        pass


def passing(batch):
    yield from batch.prepare()
    batch.close(passed=True)
    return batch.folder


@pytest.fixture
def images(monkeypatch):
    """The ids of the images on a made-up engine."""
    ids = {}
    monkeypatch.setattr(Engine, "image_id", lambda _, image: ids.get(image))
    monkeypatch.setattr(suite, "find_engine", lambda name: Engine(name or "docker", "1", 2, 4096))
    monkeypatch.setattr(suite, "LocalWorkers", InstantWorkers)
    return ids


@pytest.fixture
def run(images, tmp_path):
    def run(*folders, plan=passing, settings=None, **options):
        procedure = Procedure("verify", plan, lambda _: [tmp_path / "accepted", tmp_path / "wrong"])
        options = Options(runs_dir=tmp_path / "runs", **options)
        entries = run_suite(folders, procedure, options, settings or PoolSettings(), Progress())
        return [entry.value for entry in entries]

    return run


@pytest.fixture
def notices(run):
    """Whether both flags set the task's earlier run aside after `change`, and not before."""

    def check(task, change=lambda: None, engine=None, **options):
        changed, resume = PoolSettings(changed=True), PoolSettings(resume=True)
        [first] = run(task)
        assert run(task, settings=changed) + run(task, settings=resume) == [Unchanged(first), first]
        change()
        [again] = run(task, settings=replace(changed, resume=True, engine=engine), **options)
        return again not in (first, Unchanged(first))

    return check


@pytest.mark.parametrize(
    "options",
    [{"fail_fast": True}, {"base": "b"}, {"bases": {"a": "b"}}, {"seed": 1}, {"engine": "podman"}],
    ids=lambda options: next(iter(options)),
)
def test_an_option_is_noticed(notices, harbor_task, options):
    assert notices(harbor_task(), **options)


def test_other_drivers_are_noticed(notices, harbor_task, monkeypatch, tmp_path):
    task = harbor_task()
    assert notices(task, lambda: monkeypatch.setattr(solvable, "__version__", "9"))
    copy = shutil.copytree(os.path.dirname(solvable.__file__), tmp_path / "solvable")
    monkeypatch.setattr(solvable, "__file__", str(copy / "__init__.py"))
    monkeypatch.setattr(batch, "_drivers_fingerprint", batch._drivers_fingerprint.__wrapped__)
    assert notices(task, lambda: (copy / "trial/rewards.py").write_text(""))


def test_a_host_variable_is_noticed_and_never_stored(notices, harbor_task, monkeypatch, tmp_path):
    task = harbor_task(toml='verifier.env.KEY = "${MY_KEY}"')
    monkeypatch.setenv("MY_KEY", "first-secret")
    assert not notices(task, lambda: monkeypatch.setenv("NOT_ASKED_FOR", "1"))
    assert notices(task, lambda: monkeypatch.setenv("MY_KEY", "second-secret"))
    assert not any("secret" in file.read_text() for file in tmp_path.glob("runs/**/*.json"))


@pytest.mark.parametrize(
    "files",
    [
        {"environment/Dockerfile": "ARG B=mine:1\nFROM ${B}"},
        {"environment/Dockerfile": "FROM scratch\nCOPY --from=mine:1 /a /a"},
        {"environment/Dockerfile": None, "task.toml": 'environment.docker_image = "mine:1"'},
        {"tests/Dockerfile": "FROM mine:1", "task.toml": 'verifier.environment_mode = "separate"'},
    ],
    ids=["base", "copied-from", "prebuilt", "verifier"],
)
def test_another_image_under_the_same_name_is_noticed(notices, harbor_task, images, files):
    images["mine:1"] = "old"
    assert notices(harbor_task(more=files), lambda: images.update({"mine:1": "new"}))


@pytest.mark.parametrize("linked", ["tests", "environment/Dockerfile"])
def test_an_edit_behind_a_link_is_noticed(notices, harbor_task, tmp_path, linked):
    task = harbor_task()
    shared = (task / linked).rename(tmp_path / "shared")
    (task / linked).symlink_to(shared)
    (task / "solution/dangling").symlink_to("/nowhere")
    file = shared / "test.sh" if shared.is_dir() else shared
    assert notices(task, lambda: file.write_text(file.read_text() + "# more\n"))


def test_a_solution_that_moves_from_accepted_to_wrong_is_noticed(notices, harbor_task, tmp_path):
    (tmp_path / "accepted/one").mkdir(parents=True)
    assert notices(harbor_task(), lambda: (tmp_path / "accepted").rename(tmp_path / "wrong"))


def test_a_setting_that_the_bundle_leaves_out_is_noticed(notices, add):
    file, more = add / "task.toml", '\n[metadata.solvable.audit.harmless]\n"a.sh:1" = "why"\n'
    assert notices(add, lambda: file.write_text(file.read_text() + more))


def test_namesakes_keep_their_own_runs_and_a_moved_task_keeps_its(run, harbor_task, tmp_path):
    one, other = harbor_task(name="a/same"), harbor_task(name="b/same")
    [first] = run(one)
    assert run(other, settings=PoolSettings(resume=True)) != [first]
    assert list(old_runs(tmp_path / "runs", [], everything=False)) == []
    (tmp_path / "a").rename(tmp_path / "c")
    assert run(tmp_path / "c/same", settings=PoolSettings(changed=True)) == [Unchanged(first)]


def test_a_later_failure_counts_whatever_the_folders_are_called(run, harbor_task):
    task = harbor_task()
    [passed], [failed] = run(task), run(task)
    record = json.loads((failed / "batch.json").read_text())
    (failed / "batch.json").write_text(json.dumps({**record, "passed": False}))
    passed.rename(passed.with_name("29990101-000000-abcdef"))  # As from another time zone.
    assert not isinstance(run(task, settings=PoolSettings(changed=True))[0], Unchanged)


def test_a_large_suite_holds_few_tasks_open(run, harbor_task):
    tasks, opened, counts = [harbor_task(name=f"set/t{n}") for n in range(300)], set(), []

    def counting(batch):
        opened.add(batch.folder)
        counts.append(len(opened))
        opened.remove((yield from passing(batch)))
        return "ran"

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, limits[1]))
    try:
        assert run(*tasks, plan=counting) == ["ran"] * 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert 2 < max(counts) < 16


def test_an_unsupported_task_is_told_from_an_invalid_one(run, harbor_task, tmp_path):
    def refusing(batch):
        yield from batch.prepare()
        raise UnsupportedTaskError([Problem(batch.task.config_file, "tpu", "not here")])

    run(harbor_task(name="sound"), harbor_task(name="broken", toml="not toml"), plan=refusing)
    tasks = gather([tmp_path / "runs"]).tasks
    found = {name: task.not_run["verify"].verdict for name, task in tasks.items()}
    assert found == {"sound": "unsupported", "broken": "invalid"}


def test_tasks_that_an_interruption_left_out_reach_the_report(run, harbor_task, tmp_path):
    def interrupted(batch):
        yield from batch.prepare()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(*(harbor_task(name=f"t{n}") for n in range(20)), plan=interrupted)
    tasks = gather([tmp_path / "runs"]).tasks.values()
    assert [task.not_run["verify"].verdict for task in tasks] == ["left out"] * 20
