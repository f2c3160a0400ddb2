"""What every engine must do, shown with real containers and real limits."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from solvable.engine.cgroups import parse_usage
from solvable.engine.container import Command, ContainerSpec, start_container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.images import ImageBuilder
from solvable.engine.process import MAX_LOG_BYTES
from solvable.engine.upload import Upload
from solvable.errors import InfrastructureError
from solvable.support.progress import Progress


@pytest.fixture
def start(each_engine, base_image):
    return lambda **limits: start_container(
        each_engine, ContainerSpec(base_image(each_engine), **limits)
    )


@pytest.fixture(scope="module")
def container(each_engine, base_image):
    spec = ContainerSpec(base_image(each_engine), cpus=0.5, memory_mb=128, processes=32)
    with start_container(each_engine, spec) as container:
        yield container


@pytest.fixture
def python(container, tmp_path):
    return lambda code: container.run(Command(["python", "-c", code]), tmp_path / "log", 60)


def test_there_is_no_network(python):
    routes = python("print(len(open('/proc/net/route').readlines()[1:]))")
    interfaces = python("import socket; print([name for _, name in socket.if_nameindex()])")
    assert routes.tail == "0\n"
    assert "eth" not in interfaces.tail


def test_text_reaches_a_command_unchanged(container, tmp_path):
    text = "a b,'c' $(d) \"é\""
    script = 'echo "$0"; echo "$TEXT"; id -u; pwd; exit 7'
    command = Command(["sh", "-c", script, text], {"TEXT": text}, user=1234, workdir="/usr")
    lines = []
    assert container.run(command, tmp_path / "log", 60, lines.append).code == 7
    assert lines == [text, text, "1234", "/usr"]


def test_an_upload_belongs_to_its_owner(container, tmp_path):
    (tmp_path / "in/inner").mkdir(parents=True)
    container.upload(Upload(tmp_path / "in", "/owned", verbatim=True, owner=(1234, 56)))
    assert container.output("stat", "-c", "%u:%g", "/owned/inner") == "1234:56\n"


def test_cpu_time_is_metered_and_held_to_its_share(container, python):
    before, started = container.usage().cpu_s, time.monotonic()
    python("import time\nwhile time.process_time() < 0.6: pass")
    wall_s, cpu_s = time.monotonic() - started, container.usage().cpu_s - before
    assert 0.55 < cpu_s < 0.5 * wall_s + 0.15


def test_peak_memory_is_metered_from_outside_and_inside(start):
    with start(memory_mb=512) as container:
        container.output("python", "-c", "b'x' * (200 << 20)")
        assert 200 < container.usage().peak_mb < 300
        assert 200 < parse_usage(container.read_cgroups_from_inside()).peak_mb < 300


def test_a_memory_kill_is_told_from_any_other_kill(container, python):
    before = container.usage().oom_kills
    assert python("import os; os.kill(os.getpid(), 9)").code == 137
    assert container.usage().oom_kills == before
    assert python("b'x' * (512 << 20)").code == 137
    assert container.usage().oom_kills > before


def test_processes_are_limited(python):
    code = (
        "import threading, time\n"
        "for _ in range(64): threading.Thread(target=time.sleep, args=[9], daemon=True).start()"
    )
    assert "can't start new thread" in python(code).tail


def test_a_flood_of_output_is_cut_but_keeps_its_end(python, tmp_path):
    assert python(f"print('x' * {MAX_LOG_BYTES + (4 << 20)}, 'the end')").code == 0
    log = (tmp_path / "log").read_bytes()
    assert len(log) < MAX_LOG_BYTES + 10_000
    assert log.endswith(b"the end\n")


def test_a_timeout_has_no_exit_code_and_the_container_still_goes(start, each_engine, tmp_path):
    with start() as container:
        assert container.run(Command(["sleep", "99"]), tmp_path / "log", 0.5).code is None
        assert container.usage().oom_kills == 0
    assert container.name not in each_engine.container_names()


def test_killing_every_process_does_not_stop_the_container(start):
    with start() as container:
        container.output("sh", "-c", "kill -9 -1; kill -9 1; true")
        assert container.output("echo", "alive") == "alive\n"


def test_files_go_in_as_roots_and_come_out_plain(container, tmp_path):
    (tmp_path / "in/d").mkdir(parents=True)
    (tmp_path / "in/d/é f").write_text("text")
    container.upload(Upload(tmp_path / "in", "/trip/here", folder_mode=0o700))
    assert container.output("stat", "-c", "%u %a", "/trip/here") == "0 700\n"
    container.output("sh", "-c", "cd /trip/here; ln -s 'd/é f' soft; ln 'd/é f' hard")
    container.download("/trip/here", tmp_path / "out", Allowance(1), strict=True)
    container.download("/trip/here/hard", tmp_path / "out/one", Allowance(1), strict=True)
    for name in ("d/é f", "soft", "hard", "one"):
        assert (tmp_path / "out" / name).read_text() == "text"
        assert not (tmp_path / "out" / name).is_symlink()


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("ln -s /etc/passwd x", "links to /etc/passwd"),
        ("ln -s ../etc/passwd x", "links to /etc/passwd"),
        ("mkfifo x", "pipe"),
        ("truncate -s 50M x", "over 1 MB"),
        ("truncate -s 600K x; ln -s x y", "over 1 MB"),
        ("mkdir -p $(seq -s / 40)", "over 32 levels"),
    ],
)
def test_files_that_break_a_rule_are_refused(container, tmp_path, script, complaint):
    container.output("sh", "-c", f"rm -rf /odd; mkdir /odd; cd /odd; {script}")
    with pytest.raises(DownloadRefusedError, match=complaint):
        container.download("/odd", tmp_path / "out", Allowance(1), strict=True)


@pytest.mark.parametrize("path", ["/absent", "/etc/passwd/below"])
def test_a_missing_path_is_no_infrastructure_error(container, tmp_path, path):
    with pytest.raises(MissingPathError):
        container.download(path, tmp_path / "out", Allowance(1), strict=True)


def test_a_mount_is_read_only_whatever_its_name(start, tmp_path):
    folder = tmp_path / 'a,b: "c"'
    folder.mkdir()
    (folder / "f").write_text("seen\n")
    with start(mounts={"/m": folder}) as container:
        assert container.output("sh", "-c", "cat /m/f; touch /m/g || echo no") == "seen\nno\n"


def test_a_base_that_cannot_be_pulled_names_the_way_out(each_engine, tmp_path):
    # Not a valid name, so the client refuses it without asking any registry.
    with pytest.raises(InfrastructureError, match="--base IMAGE"):
        ImageBuilder(each_engine, tmp_path / "log", Progress()).obtain("no/SUCH/image")


@pytest.fixture
def busy_run(each_engine, harbor_task, tmp_path):
    """A driver in the middle of solving, and a way to list its containers."""
    toml = '[environment]\nallow_internet = false\ndocker_image = "python:3.12-slim-bookworm"'
    task = harbor_task(solve="echo started; sleep 99", toml=toml)
    argv = [sys.executable, "-m", "solvable", "verify", task, "--engine", each_engine.name]
    driver = subprocess.Popen(
        argv,
        cwd=tmp_path,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(log.stat().st_size for log in tmp_path.glob("runs/*/*/solve.log")):
        assert driver.poll() is None
        time.sleep(0.05)
    yield driver, lambda: [n for n in each_engine.container_names() if f"-{driver.pid}-" in n]
    driver.terminate()
    driver.wait()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_container_and_no_result(busy_run, tmp_path, stop):
    driver, its_containers = busy_run
    assert its_containers()
    os.killpg(driver.pid, stop)
    assert driver.wait(60) == 130
    assert not its_containers()
    assert not list(tmp_path.glob("runs/**/result.json"))


def test_the_next_run_removes_what_a_hard_kill_left_and_spares_the_living(busy_run, each_engine):
    driver, its_containers = busy_run
    each_engine.remove_orphans()
    assert its_containers()
    driver.kill()
    driver.wait()
    each_engine.remove_orphans()
    assert not its_containers()


def test_a_container_that_two_runs_remove_at_once_is_gone_for_both(start, each_engine):
    def remove(name):
        each_engine.remove_container(name)
        return name in each_engine.container_names()

    with start() as container, ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(remove, [container.name] * 4))


def test_a_build_that_is_cut_short_leaves_no_step_running(each_engine, base_image, tmp_path):
    base_image(each_engine)
    marker = f"step-{os.getpid()}"
    (tmp_path / "context").mkdir()
    (tmp_path / "context/Dockerfile").write_text(
        f"FROM python:3.12-slim-bookworm\nRUN echo started; sleep 99; : {marker}\n"
    )
    builder = ImageBuilder(each_engine, tmp_path / "log", Progress())
    with pytest.raises(InfrastructureError, match="build_timeout_sec = 4"):
        builder.build("slow", tmp_path / "context", timeout_s=4)
    deadline = time.monotonic() + 30
    while subprocess.run(["pgrep", "-f", marker], capture_output=True).returncode == 0:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_whole_trial_passes(each_engine, solvable, add):
    run = solvable("verify", add, "--engine", each_engine.name)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "warning" not in run.stdout
