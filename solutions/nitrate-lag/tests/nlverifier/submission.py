"""Runs the forecaster on one site, in the sandbox and under the limits."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nitratesite
from nitratesite.forecasts import Array, Forecast, read_forecast
from nitratesite.measures import measure_site
from nitratesite.tables import MAX_FILE_BYTES, InputError

from nlverifier.case import Case
from solvable.kit import Check, Verifier, measure_slowdown, open_plain, run_metered

_SHOWN_BYTES = 2000


@dataclass(frozen=True)
class Run:
    case: Case
    forecast: Forecast
    cpu_s: float

    @cached_property
    def measures(self) -> dict[str, Array]:
        return measure_site(self.forecast, self.case.truth, self.case.site.outline.limit_mg_l)


def run_forecaster(verifier: Verifier, sources: Path, case: Case) -> Run | Check:
    """A failed check, if it gave no forecast."""
    sandbox, parameters = verifier.sandbox, verifier.parameters
    program = sandbox.copy_in(sources, "forecaster")
    library = sandbox.copy_in(Path(nitratesite.__file__).parents[1], "library")
    case.copy_records(site := sandbox.make_dir("site"))
    answer = sandbox.make_dir("out") / "forecast.csv"
    environment = ("env", "-C", program, f"PYTHONPATH={library}", "OPENBLAS_NUM_THREADS=1")
    memory = ("prlimit", f"--as={parameters['memory_mb'] << 20}")
    slowdown = measure_slowdown()
    with tempfile.TemporaryFile() as log:
        usage = run_metered(
            sandbox,
            [*environment, *memory, "python3", "forecast.py", site, answer],
            cpu_limit_s=verifier.gates["cpu-time"].limit * slowdown.cpu,
            wall_limit_s=parameters["wall_s"] * slowdown.wall,
            stdout=log,
            stderr=log,
        )
        log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
        printed = log.read().decode(errors="replace")
    timing = verifier.record(case.name, usage, slowdown)
    if usage.status is None:
        detail = f"stopped after {timing.cpu_s:.0f} s of CPU time, in {timing.wall_s:.0f} s"
        return Check("cpu-time", False, input=case.name, detail=detail)
    try:
        if usage.status:
            raise InputError(f"forecast.py ended with status {usage.status}")
        return Run(case, _read_answer(answer, case), timing.cpu_s)
    except InputError as error:
        return Check("forecast", False, input=case.name, detail=f"{error}\n{printed}".strip())
    finally:
        shutil.rmtree(program, ignore_errors=True)


def _read_answer(path: Path, case: Case) -> Forecast:
    """From a copy, since the forecaster could leave a link to a file that only root may read."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with open_plain(path) as file:
                (copy := Path(folder, path.name)).write_bytes(file.read(MAX_FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"{path.name}: {error.strerror}; write it as a plain file") from None
        try:
            return read_forecast(copy, case.site)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{folder}/")) from None
