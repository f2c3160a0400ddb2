"""The sites of `DATA=`: folders of records, each with a truth.csv."""

import sys
from pathlib import Path

from nitratesite.tables import InputError

from nlverifier.case import Case
from solvable.kit.data import DataError, data_label, run_data_check

MAX_SITES = 20


def read_user_sites(folder: Path) -> list[Case]:
    """`folder` is a site, or holds sites."""
    label = data_label(folder)
    inner = sorted(it for it in folder.iterdir() if it.is_dir() and it.name[0] not in "._")
    folders = [folder] if any(folder.glob("site.csv")) or not inner else inner
    if len(folders) > MAX_SITES:
        raise DataError(f"{label}: has {len(folders)} sites; give at most {MAX_SITES}")
    cases, problems = [], []
    for site in folders:
        try:
            cases.append(Case.read("your-site" if site == folder else f"your-{site.name}", site))
        except InputError as error:
            problems.append(label + str(error).removeprefix(str(folder)))
    if problems:
        raise DataError("\n".join(problems))
    return cases


if __name__ == "__main__":
    sys.exit(run_data_check(read_user_sites))
