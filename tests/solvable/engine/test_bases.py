"""Building other people's Dockerfiles on a machine that may reach no registry."""

import pytest

from solvable.engine.container import ContainerSpec, start_container
from solvable.engine.images import ImageBuilder
from solvable.support.progress import Progress

BASE = "python:3.12-slim-bookworm"
ABSENT = "localhost/not-here/image:1"
HEREDOCS = f"""FROM {BASE}
ENV WHO=world
RUN cat >/query <<'SQL'
SELECT $1, '\\n'
FROM users
SQL
RUN <<EOF
echo one >/lines
echo two >>/lines
EOF
RUN <<EOF
#!/usr/bin/env python
from pathlib import Path
Path("/python").write_text("é\\n")
EOF
COPY <<EOF /etc/app/greeting
hello $WHO `id`
EOF
"""


def test_heredocs_build_on_any_builder(each_engine, tmp_path):
    (tmp_path / "context").mkdir()
    (tmp_path / "context/Dockerfile").write_text(HEREDOCS, encoding="utf-8")
    builder = ImageBuilder(each_engine, tmp_path / "log", Progress())
    image = builder.build("heredocs", tmp_path / "context", 600)
    with start_container(each_engine, ContainerSpec(image)) as container:
        files = container.output("cat", "/query", "/lines", "/python", "/etc/app/greeting")
    assert files == "SELECT $1, '\\n'\nFROM users\none\ntwo\né\nhello world `id`\n"


@pytest.mark.parametrize("base", [f"{ABSENT}-base={BASE}", BASE])
def test_a_dockerfile_is_built_where_the_prebuilt_image_cannot_be_had(solvable, harbor_task, base):
    task = harbor_task(
        toml=f'environment = {{ docker_image = "{ABSENT}", workdir = "sub" }}',
        test="cp one /logs/verifier/reward.txt",
        more={"environment/Dockerfile": f"FROM {ABSENT}-base\nRUN mkdir /sub; echo 1 >/sub/one"},
    )
    done = solvable("verify", task, "--base", "unused=other", "--base", base)
    assert done.returncode == 0, done.stderr
    assert f"stood in for {ABSENT}\n" in done.stdout


def test_gpus_are_refused_by_name_where_there_are_none(solvable, harbor_task, engine):
    if engine.has_gpus:
        pytest.skip("this engine has GPUs")
    done = solvable("verify", harbor_task(toml="environment.gpus = 1"))
    assert (done.returncode, "does not support GPUs" in done.stderr) == (2, True)


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("base", "expected"),
    [("python:3.13-slim-bookworm", "bookworm 3.13"), ("debian:13-slim", "trixie")],
)
def test_a_base_has_the_release_and_the_python_that_it_names(engine, tmp_path, base, expected):
    image = ImageBuilder(engine, tmp_path / "log", Progress()).obtain(base)
    script = ". /etc/os-release; echo $VERSION_CODENAME $(pip -V 2>&- | grep -oP '3\\.\\d+(?=\\))')"
    with start_container(engine, ContainerSpec(image)) as container:
        assert container.output("sh", "-c", script).strip() == expected
