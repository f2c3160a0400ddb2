"""Keep what a maintainer needs to look into a failed trial."""

import json
from collections.abc import Sequence
from pathlib import Path

from cadharness.compare import Mismatch
from cadharness.worker import CallError, WorkerLostError
from cadverifier.exchanges import Exchanges, Trial
from cadverifier.families import Case
from cadverifier.isolated import IsolatedWorker


def keeping_failures(trial: Trial, exchanges: Exchanges, folder: Path) -> Trial:
    """A failure leaves the case, each fault, and each file in the order of its use."""

    def keep(case: Case, faults: Sequence[object]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, recipe in (("exported", case.exported), ("imported", case.imported)):
            (folder / f"{name}.json").write_text(json.dumps(recipe))
        text = "".join(f"{fault}\n" for fault in faults)
        (folder / "faults.txt").write_text(text, errors="backslashreplace")
        for number, (file_format, content) in enumerate(exchanges.used_files, 1):
            (folder / f"{number}.{file_format}").write_bytes(content)

    def run(case: Case, probe: IsolatedWorker) -> list[Mismatch]:
        exchanges.used_files.clear()
        try:
            found = trial(case, probe)
        except (CallError, WorkerLostError) as error:
            keep(case, [error])
            raise
        if found:
            keep(case, found)
        return found

    return run
