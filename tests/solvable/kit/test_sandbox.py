import os

import pytest

from solvable.kit import open_plain


def test_a_plain_file_is_opened(tmp_path):
    (tmp_path / "file").write_bytes(b"\xff\n")
    with open_plain(tmp_path / "file") as file:
        assert file.read() == b"\xff\n"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(__file__)])
def test_a_pipe_a_folder_or_a_link_is_refused(tmp_path, make):
    make(tmp_path / "output")
    with pytest.raises(OSError, match="output"):
        open_plain(tmp_path / "output")
