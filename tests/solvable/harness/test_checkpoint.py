"""Files saved from one container, and put back in another."""

import contextlib
import re

import pytest

from solvable.engine.container import ContainerSpec, start_container
from solvable.errors import UsageError
from solvable.harness import checkpoint as checkpoint_module
from solvable.harness.checkpoint import Checkpoint, UnsavedError

TIME = re.compile(r"\d+\.\d{10}")
PLACES = "/app /etc/skel /etc/apt /etc/issue* /usr/share/doc/bash /srv /media /dev/shm/*"
DESCRIBE = f"""
    find {PLACES} -printf '%p %y %m %U:%G %T@ %l\\n' ! -type d -printf '%p %n\\n' | sort
    find {PLACES} -type f -exec md5sum {{}} + | sort
"""
FIRST = r"""
    mkdir -p /app/old/deep /app/locked; cd /app
    echo one >file; echo gone >gone; echo deep >old/deep/file; head -c 3000000 /dev/urandom >big
    ln file hard; ln -s file soft; ln -s nowhere dangling; mkfifo pipe
    echo odd >"$(printf 'new\nline \377 \\n')"; echo secret >locked/file
    chown -R 1234:5678 locked; chmod 4750 locked/file; chmod 500 locked
    touch -d '2001-02-03 04:05:06.123456789' file old; echo shared >/dev/shm/memory
    rm /etc/issue.net; chmod 600 /etc/issue
    rm -r /usr/share/doc/bash; mkdir /usr/share/doc/bash; echo new >/usr/share/doc/bash/new
    rmdir /srv /media; echo file >/srv; ln -s /app /media
    rm /etc/skel/.bashrc; mkdir /etc/skel/.bashrc
    mkdir one two; echo 1 >one/twin; echo 2 >two/twin; truncate -s 9M sparse; echo end >>sparse
"""
SECOND = """
    cd /app; rm gone; mv old new; ln -sfn big soft; ln file a-hard; rm -r /etc/apt/apt.conf.d
    cp -p big same; printf changed | dd of=big conv=notrunc 2>&1; touch -r same big; rm same
    mv one was-one; mv two one
"""


@contextlib.contextmanager
def started(engine, image, path):
    with (
        start_container(engine, ContainerSpec(image, memory_mb=256)) as container,
        contextlib.closing(Checkpoint(path, container)) as checkpoint,
    ):
        checkpoint.start()
        yield checkpoint, lambda script: container.output("bash", "-ec", script)


def test_every_kind_of_change_comes_back(each_engine, base_image, tmp_path):
    place = (each_engine, base_image(each_engine), tmp_path / "checkpoint.db")
    with started(*place) as (checkpoint, run):
        run(FIRST)
        checkpoint.save(b"first")
        run(SECOND)
        checkpoint.save(b"second")
        expected = run(DESCRIBE)
        run("echo unsaved >/app/file")
    with started(*place) as (checkpoint, run):
        assert (checkpoint.state, checkpoint.had_jobs) == (b"second", False)
        found = run(DESCRIBE)
    assert TIME.sub("", found) == TIME.sub("", expected)
    times_s = [[*map(float, TIME.findall(text))] for text in (found, expected)]
    assert times_s[0] == pytest.approx(times_s[1], rel=0, abs=2e-6)  # Podman keeps microseconds.
    assert 3_000_000 < place[2].stat().st_size < 4_000_000  # One version of `big`, and no holes.


def test_files_are_of_one_moment_and_a_failed_save_changes_nothing(
    engine, base_image, tmp_path, monkeypatch
):
    place = (engine, base_image(engine), tmp_path / "checkpoint.db")
    writer = "while :; do echo >>/a; echo >>/usr/z; sleep 0.001; done"
    with started(*place) as (checkpoint, run):
        run(f"({writer}) &>/dev/null &")
        checkpoint.save(b"whole")
        monkeypatch.setattr(checkpoint_module, "MAX_FILES_GB", 0)
        with pytest.raises(UnsavedError, match="GB of files"):
            checkpoint.save(b"refused")
        run("rm /a; timeout 20 sh -c 'until [ -e /a ]; do sleep 0.01; done'")  # It goes on.
    monkeypatch.undo()
    with started(*place) as (checkpoint, run):
        assert (checkpoint.state, checkpoint.had_jobs) == (b"whole", True)
        first, second = map(int, run("wc -l </a; wc -l </usr/z").split())
        assert first - second in (0, 1) and first > 0


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "checkpoint.db").write_text("not a database, at some length " * 10)
    with pytest.raises(UsageError, match=r"checkpoint\.db is damaged; remove it"):
        Checkpoint(tmp_path / "checkpoint.db", None)
