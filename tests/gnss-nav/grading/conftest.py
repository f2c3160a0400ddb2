import gzip

import pytest


@pytest.fixture(scope="session")
def task_dir(repository):
    return repository / "solutions/gnss-nav"


@pytest.fixture(scope="session")
def small_files(task_dir):
    """The text of a practice drive's files, with the IMU thinned to 10 Hz."""
    files = {}
    for stem, stride in (("imu", 10), ("wheel", 5), ("truth", 1)):
        packed = (task_dir / f"starter/drives/city-01/{stem}.csv.gz").read_bytes()
        header, *rows = gzip.decompress(packed).decode().splitlines(keepends=True)
        files[f"{stem}.csv"] = "".join([header, *rows[::stride]])
    return files


@pytest.fixture
def write_drive(small_files, tmp_path):
    """Writes that drive under a data folder. A change is a function of the text, bytes or None."""

    def write(changes=None, name="trip"):
        folder = tmp_path / "data" / name
        folder.mkdir(parents=True)
        for file, content in (small_files | (changes or {})).items():
            content = content(small_files[file]) if callable(content) else content
            if content is not None:
                (folder / file).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
        return folder

    return write
