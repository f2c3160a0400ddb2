"""`bash` and `read` in a real container, against what models really do."""

import asyncio
import base64
import io
import re

import pytest
from PIL import Image

from solvable.engine.container import ContainerSpec, start_container
from solvable.errors import InfrastructureError
from solvable.harness.channel import Channel
from solvable.harness.tools import Bash, Read, Tools

SHOWN_BYTES = 2000


class Toolbox:
    def __init__(self, container, runner):
        self.container, self._runner = container, runner
        self.channel = Channel(container, 1000, "/tmp")
        self._tools = Tools(self.channel, SHOWN_BYTES, image_side_px=500)

    def bash(self, command, timeout_s=None, left_s=60):
        call = Bash(command=command, timeout_s=timeout_s)
        return self._runner.run(self._tools.run(call, left_s)).text

    def read(self, path, **window):
        return self._runner.run(self._tools.run(Read(path=path, **window), 600))

    def call(self, script):
        return self._runner.run(self.channel.call(script, 60))

    def running(self, pattern):
        script = "cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '"
        return re.findall(pattern, self.container.output("sh", "-c", script))


@pytest.fixture(scope="module")
def box(each_engine, base_image):
    spec = ContainerSpec(base_image(each_engine), cpus=1, memory_mb=256, processes=128)
    with start_container(each_engine, spec) as container, asyncio.Runner() as runner:
        toolbox = Toolbox(container, runner)
        yield toolbox
        runner.run(toolbox.channel.close())


def test_a_command_runs_as_the_agent_with_its_streams_in_order(box):
    command = "id -u; pwd >&2; cd /; echo é >/dev/stderr; cat; exit 3"
    assert box.bash(command) == "1000\n/tmp\né\n[Exit code 3]"
    assert box.bash("exec <&- >&- 2>&-; exit") == "[Exit code 0]"
    assert box.bash("echo 'unclosed").endswith("[Exit code 2]")
    assert box.bash("pwd") == "/tmp\n[Exit code 0]"


def test_a_timeout_ends_all_that_the_command_started_and_spares_earlier_jobs(box):
    assert "further output goes to" in box.bash("sleep 7001 &")
    escapes = "timeout 99 sleep 7002 & (setsid sleep 7002 &); env -i setsid sleep 7002 &"
    text = box.bash(f"trap '' TERM; echo begun; {escapes} sleep 7002", timeout_s=60, left_s=1)
    assert text.startswith("begun\n[Timed out after 1 s")
    assert box.running(r"sleep 700\d") == ["sleep 7001"]


def test_a_background_job_keeps_writing_to_the_file_that_is_named(box):
    text = box.bash("mkfifo go; (cat go; echo later) & echo now")
    assert text.startswith("now\n")
    path = re.search(r"goes to (\S+)\]", text)[1]
    wait = f"echo >go; until grep -q later {path}; do sleep 0.05; done; echo seen"
    assert box.bash(wait, timeout_s=20) == "seen\n[Exit code 0]"


def test_long_output_is_cut_to_its_ends_and_kept_whole(box):
    text = box.bash("seq 100000")
    assert text.startswith("1\n2\n") and text.endswith("\n100000\n[Exit code 0]")
    assert len(text) < SHOWN_BYTES + 200
    path = re.search(r"The whole output is in (\S+)\]", text)[1]
    assert box.bash(f"seq 100000 | cmp - {path}") == "[Exit code 0]"


def test_a_flood_takes_bounded_disk_and_keeps_its_end(box):
    text = box.bash("head -c 80M /dev/zero; echo; echo the end")
    assert text.endswith("the end\n[Exit code 0]") and "\0" not in text
    path = re.search(r"first 64 MB and the end are in (\S+)\]", text)[1]
    assert 64 << 20 < int(box.bash(f"wc -c <{path}; rm {path}").split()[0]) < 65 << 20


def test_a_huge_heredoc_arrives_whole(box):
    content = "a line with 'quotes', $dollars and \\ é\n" * 30_000
    text = box.bash(f"cat >big <<'EOF'\n{content}EOF\nwc -c <big")
    assert text == f"{len(content.encode())}\n[Exit code 0]"


@pytest.mark.parametrize(
    "command", ["kill -9 $PPID; sleep 7003", "kill -9 -1; sleep 7003", "kill 0", "rm -r /tmp/.sol*"]
)
def test_the_next_command_runs_whatever_the_last_one_killed(box, command):
    assert box.bash(f"echo before; sleep 0.1; {command}").startswith("before\n")
    assert box.bash("echo after") == "after\n[Exit code 0]"
    assert not box.running("sleep 7003")


def test_a_command_that_is_resumed_and_forks_just_before_its_end_leaves_nothing(box):
    # This `kill` makes certain what the kernel does by chance when a stopped group is orphaned.
    script = """(
        mkfifo resume forked
        set -m
        bash -c 'read <resume; sleep 7004 & echo forked >forked; wait' >/dev/null &
        leader=$!
        set +m
        kill() {
            if [[ $1 == -KILL && -p resume ]]; then
                builtin kill -CONT $leader; echo >resume; cat forked; rm resume forked
            fi
            builtin kill "$@"
        }
        end_command late $leader
    )"""
    assert box.call(script) == b"forked\n"
    assert not box.running("sleep 7004")


def test_read_shows_a_window_of_lines_and_how_to_go_on(box):
    box.bash("seq 5000 >-n; printf 'no end' >short; : >empty; mkfifo pipe; cp /bin/sh program")
    window = box.read("-n", offset=10, limit=2).text
    assert window == "10\n11\n[Lines 10 to 11 of 5000. Go on with offset=12.]"
    assert box.read("-n").text.endswith("\n527\n[Lines 1 to 527 of 5000. Go on with offset=528.]")
    assert box.read("short").text == "no end\n[Lines 1 to 1 of 1.]"
    box.bash("echo 'P1 1st thing' >plan")
    home = box.bash("echo ~").partition("\n")[0]
    for path, answer in {
        "plan": "P1 1st thing",
        "~/absent": f"{home}/absent does not exist",
        "empty": "empty",
        "pipe": "not a regular file",
        "program": "neither text nor an image",
        "/etc": "a directory",
        "/etc/shadow": "cannot be read",
        "$(id)": "$(id) does not exist",
    }.items():
        assert answer in box.read(path).text


def test_read_scales_an_image_and_puts_it_on_white(box):
    file = io.BytesIO()
    Image.new("RGBA", (2000, 1000), (0, 0, 0, 0)).save(file, "png")
    encoded = base64.b64encode(file.getvalue()).decode()
    box.bash(f"base64 -d >plot <<<{encoded}; head -c 200 plot >broken.png")
    shown = box.read("plot")
    image = Image.open(io.BytesIO(shown.image.data))
    assert (image.size, image.getpixel((0, 0))) == ((500, 250), (255, 255, 255))
    broken = box.read("broken.png")
    assert broken.image is None and "cannot be shown" in broken.text


def test_a_container_that_has_stopped_is_no_fault_of_the_model(engine, base_image):
    spec = ContainerSpec(base_image(engine))
    with start_container(engine, spec) as container, asyncio.Runner() as runner:
        toolbox = Toolbox(container, runner)
        toolbox.bash("true")
        container.stop()
        with pytest.raises(InfrastructureError, match="has stopped"):
            toolbox.bash("true")
