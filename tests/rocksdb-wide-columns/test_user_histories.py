import pytest

from solvable.kit.data import DataError
from wcverifier.cases import drawn_case
from wcverifier.drawing import THEMES
from wcverifier.user_histories import parse_history, read_histories


@pytest.mark.parametrize("theme", THEMES)
def test_a_saved_failure_can_be_given_as_data(theme):
    for number in range(10):
        history = drawn_case(5, theme, number).history
        assert parse_history("\n".join(history)) == history


def test_the_example_passes(task, replay):
    (history,) = read_histories(task / "examples").values()
    outcome = replay(history)
    assert outcome.problem is None
    assert sum(answer.counters.faults for _, answer in outcome.answers) == 1


def test_a_bom_crlf_tabs_and_capitals_change_nothing(task, tmp_path):
    text = (task / "examples/profiles.txt").read_text()
    text = text.replace("entity a ", "Entity\tA  ").replace("true", "TRUE").replace("\n", "\r\n")
    (tmp_path / "profiles.TXT").write_bytes(text.encode("utf-8-sig"))
    assert read_histories(tmp_path) == read_histories(task / "examples")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("insert a k 5", "is no operation"),
        ("put a k", "write it as: put FAMILY KEY VALUE"),
        ("put c k 5", "write a or b"),
        ("put a k 999999", "may have 250000 bytes"),
        ("entity a k body:5", "such as body=500"),
        ("set a row_cache=5", "cannot be set here"),
        ("open min_blob_size=4k", "min_blob_size must match"),
        ("fault read 1 put a k 5", "the operation to strike"),
        ("fault flip 1 get a no-verify k", "drop that flag"),
        ("iterator i both tailing", "one family"),
        ("get a @1,@2 k", "one snapshot"),
        ("filter a v4 k:x=5,>a", "is no RULE"),
        ("library peer", "is no operation"),
    ],
)
def test_a_bad_line_is_refused_with_its_place_and_fix(tmp_path, line, cause):
    (tmp_path / "mine.txt").write_text(f"# A title\n{line}\n")
    with pytest.raises(DataError, match=f"mine.txt: line 2: .*{cause}"):
        read_histories(tmp_path)


@pytest.mark.parametrize("text", ["# nothing", "kill\n" * 1001, "put a k 250000\n" * 201])
def test_an_empty_or_huge_history_is_refused(text):
    with pytest.raises(DataError, match=r"give 1 to|at most"):
        parse_history(text)
