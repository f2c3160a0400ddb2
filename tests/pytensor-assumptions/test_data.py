import pytest

from ptverifier.user_data import DataError, read_cases

GRAPH = "x = tensor(2, 2)\ny = inv(x)\noutput(y)\n"


def read(folder, content, name="a.graph"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_cases(folder, "mine", seed=0)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + GRAPH,
        GRAPH.replace("\n", "\r\n"),
        GRAPH.replace("\n", "\r"),
        GRAPH.strip() + "  # é",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    clean = read(tmp_path, GRAPH)[0].graph.program
    (tmp_path / "a.graph").unlink()
    assert read(tmp_path, content, "A.GRAPH")[0].graph.program == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: it computes nothing"),
        (GRAPH.encode("utf-16"), "Save the file as UTF-8"),
        ("My graph\n" + GRAPH, "line 1: invalid syntax"),
        ("import os\n", "line 1: expected `NAME = …`"),
        ("x = tensor(2, 2)\ny = pt.sin(x)", r"line 2: `pt.sin\(x\)` is not among the operations"),
        ("x = tensor(2, 2)\ny = inv(z)", "line 2: `z` has no value here"),
        ("x = tensor(2, 2)\nx = inv(x)", "line 2: `x` is not a new name"),
        ("x = tensor(2, 3)\ny = x @ x", "line 2: ValueError"),
        ("x = tensor(2, 3, static=False)\ny = inv(x)", "line 2: .*not square"),
        ("x = tensor(2, 3, has='symmetric')\ny = -x", "line 1: .*cannot have has='symmetric'"),
        ("x = tensor(2, 2)\ny = qr(x)", "line 2: .*give one name to each result"),
        ("x = tensor(2, 2)\ny = assume(x, round=True)", "line 2: .*round"),
        ("x = tensor(2, 2)\ny = assume(x, orthogonal=True, upper_triangular=False)", "Give `has=`"),
        ("x = tensor(1000, 1000)\ny = -x", "line 1: .*100,000 entries"),
        ("y = eye(100000)", "line 1: .*100,000 entries"),
        ("x = tensor(300, 300)\ny = kron(x, x)", "line 2: .*100,000 entries"),
        ("x = tensor(90000, static=False)\ny = x[:, None] * x", "line 2: .*100,000 entries"),
        ("x = tensor(2)\ny = " + "-" * 40 + "x", "line 2: it nests over 30 deep"),
        ("x = tensor(2)\ny = " + "(" * 5000 + "x" + ")" * 5000, "line 2: too many nested"),
        ("x = tensor(2)\ny = -x\noutput(y)\ndifferentiate(y)", "line 4: `differentiate` takes"),
        ("x = tensor(" + "1, " * 70 + ")\ny = -x", "line 1: a tensor may have 8 axes"),
        ("x = tensor(2, scale=" + "9" * 400 + ")\ny = -x", "line 1: `scale` must be"),
        ("x = tensor(2, below=2)\ny = -x", "line 1: an index must be an integer"),
        ("x = tensor(2)\ny = -x\ndifferentiate(x)", "line 3: nothing is compiled"),
        (GRAPH + "limit(order=-1)", "line 4: give `limit` whole numbers"),
        ("#" * 200_000, "over 100,000 bytes"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_bad_file_is_refused_with_its_place_and_the_fix(tmp_path, content, message):
    with pytest.raises(DataError, match=f"^mine/a.graph: .*{message}"):
        read(tmp_path, content)


def test_a_folder_with_no_graphs_is_refused(tmp_path):
    with pytest.raises(DataError, match="mine: it has 0 files named"):
        read(tmp_path, GRAPH, "a.txt")
