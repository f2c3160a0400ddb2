import pytest

from mlverifier.case import MAIN, Outcome
from mlverifier.user_programs import MAX_FILE_BYTES, MAX_FILES, check_twins, read_programs
from solvable.kit.data import DataError

TWINS = {"a.ml": b"let a = 1\n", "a.twin.ml": b"let a = 1\n"}


@pytest.fixture
def saved(tmp_path):
    def save(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return tmp_path

    return save


def test_the_examples_are_usable(repository):
    examples = repository / "solutions/ocaml-poly-params/examples"
    check_twins(examples)
    both, too_specific = read_programs(examples)
    assert (both.ways, too_specific.truth) == (("bytecode", "native"), Outcome.rejected(MAIN, 2))


def test_a_bom_crlf_and_letter_case_change_nothing(saved):
    files = {"A.ML": b"\xef\xbb\xbflet a = 1\r\nlet b = c (*Rejected*) \r\n", "notes.txt": b""}
    [case] = read_programs(saved(files))
    assert case.files == {MAIN: "let a = 1\nlet b = c \n"}
    assert case.truth == Outcome.rejected(MAIN, 2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no program"),
        ({"a.ml": b""}, "a.ml: add a.twin.ml"),
        ({"a.twin.ml": b""}, "there is no a.ml"),
        ({**TWINS, "A.ml": b""}, "other letter case"),
        ({**TWINS, "a.ml": b"\n(* rejected *)"}, "a.ml: line 2 says"),
        ({"a.ml": b"(* rejected *)\n" * 2}, "keep one mark"),
        ({**TWINS, "a.twin.ml": b"\n\xe9"}, "a.twin.ml: line 2 is not UTF-8"),
        ({**TWINS, "a.ml": b" " * (MAX_FILE_BYTES + 1)}, "make it shorter"),
        ({**TWINS, "a.twin.ml": b"let a = b"}, "(?s)a.twin.ml: with OCaml 5.3.0.*Unbound value"),
        ({**TWINS, "a.twin.ml": b"let () = exit 1"}, "exit with 0"),
        ({f"{number}.ml": b"" for number in range(MAX_FILES + 1)}, "split the folder"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(saved, files, message):
    with pytest.raises(DataError, match=message):
        check_twins(saved(files))
