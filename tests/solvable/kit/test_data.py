import pytest

from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check


def test_files_are_found_in_any_letter_case_but_not_hidden_ones(tmp_path):
    for name in ("b.MZN", "a.mzn", "._a.mzn", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "folder.mzn").mkdir()
    assert [path.name for path in data_files(tmp_path, ".mzn")] == ["a.mzn", "b.MZN"]


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    (tmp_path / "f").write_bytes("\ufeffé\r\nb\r\n".encode())
    assert read_data_text(tmp_path / "f") == "é\nb\n"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_refused_with_its_line(tmp_path, encoding):
    (tmp_path / "f").write_bytes("a\né\n".encode(encoding))
    with pytest.raises(DataError, match="line 2 is not UTF-8"):
        read_data_text(tmp_path / "f")


def test_utf_16_that_decodes_as_utf_8_is_refused(tmp_path):
    (tmp_path / "f").write_bytes("a\n".encode("utf-16-le"))
    with pytest.raises(DataError, match="save the file as UTF-8"):
        read_data_text(tmp_path / "f")


def test_a_hook_refuses_under_the_name_that_the_user_typed(monkeypatch, capsys):
    def refuse(folder):
        raise DataError(f"{data_label(folder)}/f: is empty")

    monkeypatch.setenv("SOLVABLE_DATA", "/data")
    monkeypatch.setenv("SOLVABLE_DATA_LABEL", "../mine/")
    assert run_data_check(lambda _: None) == 0
    assert run_data_check(refuse) == 2
    assert capsys.readouterr().err == "../mine/f: is empty\n"
