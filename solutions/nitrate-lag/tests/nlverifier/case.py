"""A site with its truth."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from nitratesite.forecasts import Array, read_truth
from nitratesite.site import Site, read_site


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path
    site: Site
    truth: Array

    @classmethod
    def read(cls, name: str, folder: Path) -> "Case":
        site = read_site(folder)
        return cls(name, folder, site, read_truth(folder / "truth.csv", site))

    def copy_records(self, folder: Path) -> None:
        """All that a forecaster may see."""
        for path in self.site.files:
            shutil.copyfile(path, folder / path.name)

    def save(self, parent: Path) -> Path:
        (folder := parent / self.name).mkdir(parents=True)
        self.copy_records(folder)
        shutil.copyfile(self.folder / "truth.csv", folder / "truth.csv")
        return folder
