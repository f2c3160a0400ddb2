import pytest

from mzverifier.case import DATA, MODEL
from mzverifier.user_models import MAX_FILES, DataError, check_twins, read_cases

PAIR = {"a.mzn": "var 1..2: x;\n", "a.twin.mzn": "var 1..2: x;\n"}


def folder_of(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path


def test_the_examples_are_usable(task):
    cases = read_cases(task / "examples")
    check_twins(task / "examples", cases)
    assert [(case.name, set(case.fault_lines)) for case in cases] == [
        ("cost", set()),
        ("typo", {2}),
    ]


def test_a_bom_crlf_and_letter_case_change_nothing(tmp_path):
    files = {"a.MZN": "\ufeffint: n;\r\nf(); %Rejected \r\n", "A.dzn": "n = 1;\r\n", "x.txt": ""}
    [case] = read_cases(folder_of(tmp_path, files))
    assert case.files == {MODEL: "int: n;\nf(); \n", DATA: "n = 1;\n"}
    assert case.fault_lines == {2}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no model"),
        ({"a.mzn": ""}, "a.mzn: add a.twin.mzn"),
        ({"a.twin.mzn": ""}, "there is no a.mzn"),
        ({**PAIR, "b.dzn": ""}, "there is no b.mzn"),
        ({**PAIR, "A.mzn": ""}, "other letter case"),
        ({**PAIR, "a.mzn": "\n% rejected"}, "line 2 says"),
        ({**PAIR, "a.mzn": b"\n\xe9"}, "line 2 is not UTF-8"),
        ({**PAIR, "a.mzn": "x".encode("utf-16-le")}, "NUL"),
        ({**PAIR, "a.twin.mzn": "var 1..2 x;"}, "(?s)a.twin.mzn: MiniZinc 2.9.2.*syntax error"),
        ({f"{number}.mzn": "" for number in range(MAX_FILES + 1)}, "split the folder"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        check_twins(tmp_path, read_cases(folder_of(tmp_path, files)))
