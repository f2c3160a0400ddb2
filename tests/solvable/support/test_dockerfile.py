import pytest

from solvable.support.dockerfile import qualified, replace_bases, replacement, without_heredocs

MARK = "<{}>".format


def bases(dockerfile, **options):
    found = []
    replace_bases(dockerfile, lambda image: found.append(image) or image, **options)
    return found


def test_only_outside_images_are_replaced():
    dockerfile = (
        "ARG V=3.12\n"
        "FROM --platform=linux/amd64 python:${V}-slim AS Build\n"
        "from build\n"
        "FROM scratch\n"
        "FROM --platform=$BUILDPLATFORM ${OTHER:-debian}\n"
        "COPY --from=Build /a /a\n"
        "COPY --from=0 /a /a\n"
        "COPY --from=tools:1 /a /a\n"
    )
    assert replace_bases(dockerfile, MARK, replace_copied=MARK).splitlines()[1:] == [
        "FROM --platform=linux/amd64 <python:3.12-slim> AS Build",
        "from build",
        "FROM scratch",
        "FROM <debian>",
        "COPY --from=Build /a /a",
        "COPY --from=0 /a /a",
        "COPY --from=<tools:1> /a /a",
    ]


@pytest.mark.parametrize(
    "dockerfile",
    [
        "FROM \\\n  # why\n\n  a:1 \\  \n  AS b\nFROM b",
        "FROM --platform=linux/amd64 \\\r\n a:1\r\nRUN x\r\n",
        "# escape=`\nFROM `\n a:1\nRUN dir c:\\\n",
        "FROM a:1\nRUN psql <<SQL\nSELECT *\nFROM users\nSQL\n",
        "FROM a:1\nCOPY <<-'A' <<\"B\" /\n\tFROM x\n\tA\nfrom y import z\nB\n",
        "FROM a:1\nRUN echo 'SELECT * \\\nFROM users'",
        "FROM scratch\nRUN echo '<<NOT' $((1<<2))\nFROM a:1",
        'ARG N=a V="1"\nARG IMAGE=${N}:$V\nFROM "$IMAGE"\nARG IMAGE=other',
        "ARG V=1\nARG R\nFROM ${R:+$R/}${IMAGE:-a:${V}}",
        "ARG V=v1.2.3\nARG W=${V#v}\nFROM a:${W%%.*}",
    ],
)
def test_a_dockerfile_is_read_as_its_reference_says(dockerfile):
    assert bases(dockerfile) == ["a:1"]


def test_a_build_argument_comes_before_its_default():
    assert bases("ARG V=1\nARG I=a:$V\nFROM $I", build_arguments={"V": "2"}) == ["a:2"]


@pytest.mark.parametrize(
    ("image", "full"),
    [
        ("redis", "docker.io/library/redis:latest"),
        ("org/tool:1", "docker.io/org/tool:1"),
        ("localhost/a:1", "localhost/a:1"),
        ("host:5000/a", "host:5000/a:latest"),
        ("a@sha256:0f", "docker.io/library/a@sha256:0f"),
    ],
)
def test_short_names_are_qualified_as_docker_does(image, full):
    assert qualified(image) == full


def test_a_replacement_is_found_by_any_spelling_and_a_name_before_a_pattern():
    given = {"python*": "any", "python:3.11": "one", "ubuntu": "two"}
    images = ["docker.io/library/python:3.11@sha256:0f", "python:3.13", "ubuntu:latest", "ubuntu:1"]
    assert [replacement(image, given) for image in images] == ["one", "any", "two", None]


def test_a_shift_is_no_heredoc():
    dockerfile = "FROM a\nRUN echo $((1 <<2))\nFROM b\n"
    assert without_heredocs(dockerfile) == dockerfile
    assert replace_bases(dockerfile, str.upper).endswith("FROM B\n")


def test_a_copied_heredoc_is_written_as_root():
    dockerfile = "FROM a AS one\nUSER app\nFROM one\nCOPY <<E /etc/x\nx\nE\n"
    before, copy, after = without_heredocs(dockerfile).splitlines()[3:]
    assert (before, copy[:4], after) == ("USER 0:0", "RUN ", "USER app")
