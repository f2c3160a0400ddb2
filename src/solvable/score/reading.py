"""Find every run under the paths that the user gave."""

import contextlib
import functools
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from solvable.errors import UsageError
from solvable.score import harbor
from solvable.score.catalogue import Catalogue
from solvable.score.configurations import with_row_names
from solvable.score.documents import Table, read_json, tables, text
from solvable.score.parallel import ParallelReader
from solvable.score.runs import AgentRun, Reading, Setup, Skipped, amount
from solvable.score.spreadsheet import NoHeaderError, read_csv
from solvable.support.folders import MAX_DEPTH
from solvable.support.runs import time_of_run_s
from solvable.trial.options import PassRule
from solvable.trial.result import Verdict, parse_result

_RESULT_NAMES = ("result.json", "results.json")
_OTHER_NAMES = ("batch.json", "checks.json", "config.json", "lock.json")
_CSV_SUFFIXES = (".csv", ".tsv")


def read_runs(
    paths: Sequence[Path],
    task_folders: Sequence[Path],
    rule: PassRule,
    names: Sequence[tuple[str, str]] = (),
) -> Reading:
    """Each run's `model` is the name of its row. `names` are the user's, each after a path."""
    reader = _Reader(task_folders, rule)
    with contextlib.closing(reader.parallel):
        for path in paths:
            reader.path(path)
    reader.add_trials_known_only_to_their_jobs()
    reader.count_regraded_trials_once()
    reader.reading.runs = with_row_names(reader.reading.runs, names)
    return reader.reading


def is_read(file: Path) -> bool:
    """Whether a file of this name is opened when it is found in a folder."""
    if file.suffix == ".json":
        is_trajectory = "trajectory" in file.name or file.parent.name == "agent"
        return is_trajectory or file.name in (*_RESULT_NAMES, *_OTHER_NAMES)
    return file.suffix.lower() in _CSV_SUFFIXES


class _Reader:
    def __init__(self, task_folders: Sequence[Path], rule: PassRule) -> None:
        self.reading, self._rule = Reading(), rule
        self._catalogue = Catalogue(list(task_folders), self.reading.skipped)
        self.parallel = ParallelReader(rule, self._catalogue)
        self._files_seen: set[tuple[int, int]] = set()
        self._trials_seen: dict[str, str] = {}
        self._jobs_with_trials: list[str] = []
        self._places: dict[str, int] = {}  # Of each of Harbor's trials among the runs, by its id.
        self._regraded: dict[str, tuple[str, str]] = {}  # When each ended, and its source's id.

    def _skip(self, path: str, reason: object) -> None:
        self.reading.skipped.append(Skipped(path, str(reason)))

    def _is_new(self, path: str | Path) -> bool:
        status = os.stat(path)
        count = len(self._files_seen)
        self._files_seen.add((status.st_dev, status.st_ino))
        return len(self._files_seen) > count

    def path(self, path: Path) -> None:
        if not os.path.exists(path):
            raise UsageError(f"{path}: no such file or folder; name a job's folder or a CSV file")
        if path.is_dir():
            self.folder(str(path), 0)
        elif path.suffix.lower() == ".json":
            self.result_file(str(path))
        elif path.is_file():
            self.csv_file(path)
        else:
            raise UsageError(f"{path}: is no plain file; save the runs to one")

    def folder(self, folder: str, depth: int, trial: harbor.Trial | None = None) -> None:
        """`trial` is what it holds, if that has been read ahead."""
        try:
            if not self._is_new(folder):
                return
            if trial and depth <= MAX_DEPTH:
                return self._add_trial(trial, f"{folder}/result.json")
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError as error:
            return self._skip(folder, f"cannot be read: {error.strerror}")
        if depth > MAX_DEPTH:
            return self._skip(folder, f"is over {MAX_DEPTH} folders deep")
        if "batch.json" in entries and not self._is_verify(entries["batch.json"].path):
            return self._skip(folder, "holds a calibration or an audit, which are no attempts")
        name = next((name for name in _RESULT_NAMES if name in entries), None)
        skips = len(self.reading.skipped)
        if name and self.result_file(entries[name].path):
            return
        if "config.json" in entries and self._unfinished_trial(folder):
            return
        if "config.json" in entries and (not name or len(self.reading.skipped) > skips):
            self._count_trials(folder, harbor.planned_trials(folder))
        first = len(self.reading.runs)
        self._children([entries[n].path for n in sorted(entries) if not n.startswith(".")], depth)
        if "config.json" in entries:
            self._add_dataset_versions(entries["config.json"].path, first)

    def _children(self, paths: Sequence[str], depth: int) -> None:
        for path, found in zip(paths, self.parallel.trials(paths), strict=True):
            if found or os.path.isdir(path):
                self.folder(path, depth + 1, found)
            elif path.lower().endswith(_CSV_SUFFIXES) and os.path.isfile(path):
                try:
                    self.csv_file(Path(path))
                except NoHeaderError as error:
                    self._skip(path, str(error).removeprefix(f"{path}: "))

    def _count_trials(self, job: str, planned: int, listed: int = 0) -> None:
        """`listed` are those that the job's own result holds."""
        if planned:
            files = ([f"{job}/{trial}/{n}" for n in _RESULT_NAMES] for trial in os.listdir(job))
            finished = max(listed, sum(any(map(os.path.exists, either)) for either in files))
            if finished < planned:
                self.reading.short_jobs[os.path.normpath(job)] = (finished, planned)

    def _add_dataset_versions(self, config_file: str, first: int) -> None:
        """To the job's runs, which start at `first`."""
        try:
            versions = harbor.dataset_versions(read_json(config_file))
        except ValueError:
            return  # It has been listed as skipped.

        @functools.cache
        def versioned(setup: Setup) -> Setup:
            settings = dict(setup.settings)
            if version := versions.get(settings.get("dataset", "")):
                settings["dataset"] += f"@{version}"
            return setup._replace(settings=tuple(settings.items()))

        if versions:
            runs = self.reading.runs
            runs[first:] = [replace(run, setup=versioned(run.setup)) for run in runs[first:]]

    def _is_verify(self, batch_file: str) -> bool:
        try:
            return text(read_json(batch_file), "command") not in ("calibrate", "audit")
        except ValueError:
            return True

    def csv_file(self, path: Path) -> None:
        try:
            if self._is_new(path):
                self.reading.runs += read_csv(path, self._catalogue, self.reading.skipped)
        except OSError as error:
            raise UsageError(f"{path}: cannot be read: {error.strerror}") from error

    def result_file(self, path: str) -> bool:
        """Whether it was one trial's."""
        folder = os.path.dirname(path) or "."
        try:
            document = read_json(path)
            if harbor.is_trial(document):
                self._harbor_trial(document, folder, path)
            elif "verdict" in document and "phases" in document:
                self._own_result(document, path)
            elif document.get("kind") == "suite":
                self._own_suite(document, path)
            elif document.keys() & {"stats", "trial_results", "n_total_trials"}:
                planned = int(amount(document.get("n_total_trials")) or 0)
                self._count_trials(folder, planned, len(tables(document, "trial_results")))
                self._jobs_with_trials += [path] if document.get("trial_results") else []
                return False
            else:
                raise ValueError("is no result of Harbor's or of ours")
        except ValueError as error:
            self._skip(path, str(error).partition("\n")[0])
            return False
        return True

    def _is_first(self, identity: str, path: str) -> bool:
        if identity in self._trials_seen:
            self._skip(path, f"is the same trial as {self._trials_seen[identity]}")
            return False
        self._trials_seen[identity] = path
        return True

    def _harbor_trial(self, document: Table, folder: str, path: str) -> None:
        self._add_trial(harbor.read_trial(document, folder, self._rule, self._catalogue), path)

    def _add_trial(self, trial: harbor.Trial, path: str) -> None:
        self.reading.skipped += trial.skipped
        if self._is_first(trial.identity, path):
            if trial.id:
                self._places[trial.id] = len(self.reading.runs)
                if trial.regrade:
                    self._regraded[trial.id] = trial.regrade
            self.reading.runs.append(trial.run)
            self.reading.last_run_s = max(self.reading.last_run_s, trial.finished_s)

    def count_regraded_trials_once(self) -> None:
        """A regrade is a new trial of the same attempt. The last one that was graded stands."""
        runs, attempts, dropped = self.reading.runs, defaultdict(list), set()
        for trial_id in sorted(self._regraded, key=self._regraded.__getitem__):
            chain = [trial_id]
            while chain[-1] in self._regraded and chain[-1] not in chain[:-1]:
                chain.append(self._regraded[chain[-1]][1])
            attempts[chain[-1]].append(trial_id)
        for original, regrades in attempts.items():
            places = [self._places[i] for i in (original, *regrades) if i in self._places]
            kept = next((p for p in reversed(places) if runs[p].state == "graded"), places[0])
            if runs[kept].seconds is None:
                runs[kept] = replace(runs[kept], seconds=runs[places[0]].seconds)
            for place in sorted(set(places) - {kept}):
                dropped.add(place)
                self._skip(runs[place].source, f"is the same attempt as {runs[kept].source}")
        runs[:] = [run for place, run in enumerate(runs) if place not in dropped]

    def _unfinished_trial(self, folder: str) -> bool:
        try:
            config = read_json(f"{folder}/config.json")
            if "trial_name" in config:
                self.reading.runs.append(harbor.unfinished_run(config, folder))
        except ValueError as error:
            self._skip(f"{folder}/config.json", error)
            return False
        return "trial_name" in config

    def add_trials_known_only_to_their_jobs(self) -> None:
        """Early versions of Harbor put every trial into the job's result too."""
        for path in self._jobs_with_trials:
            for trial in tables(read_json(path), "trial_results"):
                name = os.path.basename(text(trial, "trial_name"))
                folder = os.path.join(os.path.dirname(path), name)
                identities = (f"{trial.get('id')} {name}", os.path.realpath(folder))
                if not any(identity in self._trials_seen for identity in identities):
                    try:
                        self._harbor_trial(trial, folder, path)
                    except ValueError as error:
                        self._skip(path, f"its trial {name} {error}")

    def _own_suite(self, suite: Table, path: str) -> None:
        for document in tables(suite, "tasks"):
            if "phases" in document:
                self._own_result(document, path)
            else:
                self._skip(path, f"its entry for {text(document, 'task')} holds no trial")

    def _own_result(self, document: Table, path: str) -> None:
        if self._is_first(f"{document.get('fingerprint')} {document.get('folder')}", path):
            self.reading.runs.append(self._own_run(document, path))

    def _own_run(self, document: Table, path: str) -> AgentRun:
        try:
            result = parse_result(document)
        except ValueError:
            raise ValueError("is damaged, or from a later version of solvable") from None
        finished_s = time_of_run_s(result.finished_at, Path(result.folder)) or 0
        self.reading.last_run_s = max(self.reading.last_run_s, finished_s)
        outcome, entry = result.outcome, self._catalogue[result.task]
        solving_s = [phase.wall_s for phase in result.phases if phase.name == "solve"]
        return AgentRun(
            *(sys.intern(result.solution), sys.intern(result.task), path),
            state="lost" if outcome.verdict is Verdict.ERROR else "graded",
            passed=outcome.passed,
            timed_out=outcome.verdict is Verdict.TIMEOUT and outcome.phase == "solve",
            error=f"{outcome.verdict} in {outcome.phase}" if outcome.phase else "",
            domain=entry.domain,
            is_agent=False,
            score=100.0 * outcome.passed if outcome.score is None else outcome.score,
            seconds=sum(solving_s) if solving_s else None,
            limit_s=entry.limit_s,
            task_version=f"fingerprint {result.fingerprint[:12]}",
        )
