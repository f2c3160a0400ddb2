"""Find the tasks, images and toolchains that ship with solvable."""

from pathlib import Path


def repository_root() -> Path:
    """The data folder inside an installed wheel, or else the checkout."""
    package = Path(__file__).resolve().parent
    packaged = package / "data"
    return packaged if packaged.is_dir() else package.parent.parent
