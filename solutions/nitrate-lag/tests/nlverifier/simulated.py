"""The simulated sites of a seed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from nlgenerator.sites import site_rng, write_site
from nlverifier.case import Case


def simulated_cases(folder: Path, seed: int, count: int, cpus: int) -> Iterator[Case]:
    """The first comes alone, so that a broken forecaster fails at once.

    No simulation runs while a case is out, since its CPU time would count as the forecaster's.
    """
    yield simulated_case(folder, seed, 0)
    with ThreadPoolExecutor(cpus) as pool:
        rest = list(pool.map(partial(simulated_case, folder, seed), range(1, count)))
    yield from rest


def simulated_case(folder: Path, seed: int, number: int) -> Case:
    name = f"site-{number + 1:02}"
    write_site(site_rng(seed, number), folder / name)
    return Case.read(name, folder / name)
