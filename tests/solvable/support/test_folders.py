import os

import pytest

from solvable.errors import UsageError
from solvable.support.folders import MAX_BYTES, MAX_DEPTH, fingerprint, make_runs_folder, walk


def test_fingerprint_follows_content_and_names_but_not_dates_or_caches(tmp_path):
    file = tmp_path / "a"
    file.write_text("one")
    first = fingerprint(tmp_path)
    os.utime(file, (0, 0))
    (tmp_path / "__pycache__").mkdir()
    assert fingerprint(tmp_path) == first
    file.write_text("two")
    second = fingerprint(tmp_path)
    file.rename(tmp_path / "b")
    assert len({first, second, fingerprint(tmp_path)}) == 3


def make_sparse_file(path):
    path.touch()
    os.truncate(path, MAX_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda path: path.symlink_to(path.parent), "a folder that holds it"),
        (lambda path: path.symlink_to("nowhere"), "which is missing"),
        (os.mkfifo, "pipe"),
        (lambda path: path.joinpath(*"d" * MAX_DEPTH).mkdir(parents=True), "nested over"),
        (make_sparse_file, "4 GB"),
    ],
)
def test_walk_refuses_what_cannot_be_copied(tmp_path, make, complaint):
    make(tmp_path / "odd")
    with pytest.raises(UsageError, match=complaint):
        walk(tmp_path, follow_links=True)


def test_walk_leaves_out_our_runs_but_not_a_folder_that_was_there(tmp_path):
    (tmp_path / "theirs").mkdir()
    for name in ("ours", "theirs"):
        make_runs_folder(tmp_path / name)
    assert walk(tmp_path, follow_links=True) == [tmp_path / "theirs"]
