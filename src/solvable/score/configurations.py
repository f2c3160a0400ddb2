"""Give each configuration a row of its own, and say where rows still cannot be compared."""

import functools
import os
import re
import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from solvable.errors import UsageError
from solvable.score.rates import Tally
from solvable.score.runs import HUNG_VERIFIER, AgentRun, Reading, Settings, Setup

_MOST_NAMED = 6
# Not between digits, since 4.1 and 41 are two things.
_SEPARATORS = re.compile(r"(?<![\d\s_.-])[\s_.-]+|[\s_.-]+(?![\d\s_.-])")


def with_row_names(runs: Sequence[AgentRun], names: Sequence[tuple[str, str]]) -> list[AgentRun]:
    """A row has the user's name for its job, or else that of its model and agent.

    Where that would join two configurations, the settings in which they differ follow it.
    """
    given = _given_names(runs, names)
    # A run's family is the path that the user named, or else its model and agent.
    keys = [
        (job or ("", run.model), settings)
        for run, job, settings in zip(runs, given, _settings(runs), strict=True)
    ]
    families: dict[tuple[str, str], set[Settings]] = defaultdict(set)
    for family, settings in keys:
        families[family].add(settings)
    rows = {}
    for family, members in families.items():
        differing = _differing(members)
        for settings in members:
            details = ", ".join(f"{key}={dict(settings).get(key, 'unset')}" for key in differing)
            rows[family, settings] = f"{family[1]} [{details}]" if details else family[1]
    return [
        run if run.model == rows[key] else replace(run, model=rows[key])
        for run, key in zip(runs, keys, strict=True)
    ]


def _settings(runs: Sequence[AgentRun]) -> Iterator[Settings]:
    """What a run's trajectory does not tell is taken from the rest of its job, if they agree.

    Else the runs that ended early would have a row of their own, and flatter the others.
    """
    jobs = [(run.source.rpartition("/")[0], run.model, run.setup.settings) for run in runs]
    told_in: dict[object, set[tuple[str, str]]] = defaultdict(set)
    for run, job in zip(runs, jobs, strict=True):
        told_in[job].update(run.setup.told or ())
    # An alias and its date are one model, until the alias has stood for two.
    releases = {(run.model, v) for run in runs for k, v in run.setup.told or () if k == "release"}
    moved = _conflicting(releases)

    @functools.cache
    def merged(job: tuple[str, str, Settings], told: Settings) -> Settings:
        agreed = dict(each for each in told_in[job] if each[0] not in _conflicting(told_in[job]))
        own = agreed | dict(told) | ({} if job[1] in moved else {"release": ""})
        known = (("name", job[1]), *job[2], *own.items())
        return tuple(sorted((key, value) for key, value in known if value))

    return (merged(job, run.setup.told or ()) for run, job in zip(runs, jobs, strict=True))


def _conflicting(settings: Collection[tuple[str, str]]) -> list[str]:
    return sorted(key for key, count in Counter(key for key, _ in settings).items() if count > 1)


def _differing(members: Collection[Settings]) -> list[str]:
    counts = Counter(setting for settings in members for setting in set(settings))
    return sorted({key for (key, _), count in counts.items() if count < len(members)})


def _given_names(
    runs: Sequence[AgentRun], names: Sequence[tuple[str, str]]
) -> list[tuple[str, str] | None]:
    """For each run, the nearest of the named paths that holds it, and its name."""
    if not names:
        return [None] * len(runs)
    by_place: dict[str, tuple[str, str]] = {}
    for path, name in names:
        if by_place.setdefault(os.path.realpath(path), (path, name))[1] != name:
            raise UsageError(f"--name {path}: is given two names; keep one")

    @functools.cache
    def nearest(path: Path) -> tuple[str, str] | None:
        found = by_place.get(os.path.realpath(path))
        return found or (nearest(path.parent) if path.name else None)

    places = (re.sub(r": line \d+$", "", run.source) for run in runs)
    given = [nearest(Path(os.path.abspath(place))) for place in places]
    if unused := [each for each in by_place.values() if each not in given]:
        raise UsageError(
            f"--name {'='.join(unused[0])}: no run was read from there; name a scored job"
        )
    return given


def caveats(reading: Reading, tallies: Mapping[str, Mapping[str, Tally]]) -> Iterator[str]:
    """`tallies` are of the agents' scored runs, by row and then task."""
    graded = [run for run in reading.runs if run.state == "graded"]
    yield from _short_jobs(reading.short_jobs)
    yield from _spellings("Models", _alike_rows({run.model for run in reading.runs}))
    yield from _spellings("Tasks", _alike({run.task for run in reading.runs}))
    yield from _task_versions(graded)
    yield from _mixed_rows(graded)
    yield from _different_tasks(tallies)
    yield from _hung_verifiers(graded)
    if count := sum(run.setup.told is None for run in graded):
        yield f"{count} of {len(graded)} graded runs have no trajectory to count steps in."


def _listed(items: Iterable[str], separator: str = ", ") -> str:
    texts = list(items)
    more = [f"and {len(texts) - _MOST_NAMED} more"] if len(texts) > _MOST_NAMED else []
    return separator.join([*texts[:_MOST_NAMED], *more])


def _short_jobs(jobs: Mapping[str, tuple[int, int]]) -> Iterator[str]:
    if jobs:
        each = (f"{job} has {found} of {planned}" for job, (found, planned) in jobs.items())
        yield f"Fewer trials finished than were planned: {_listed(each)}."


def _spellings(what: str, alike: Iterable[Sequence[str]]) -> Iterator[str]:
    if groups := [" and ".join(map(repr, group)) for group in alike]:
        yield f"{what} that differ only in spelling are scored apart: {_listed(groups, '; ')}."


def _alike_rows(rows: Collection[str]) -> Iterator[list[str]]:
    """The settings after a name must not hide that it is spelt in two ways."""
    by_name = defaultdict(list)
    for row in sorted(rows):
        by_name[row.partition(" [")[0]].append(row)
    for names in (by_name, *by_name.values()):
        yield from _alike(names)


def _alike(names: Collection[str]) -> list[list[str]]:
    """But for case, separators, or a provider or organisation in front."""
    alike = defaultdict(list)
    folded = {name: _folded(name) for name in sorted(names)}
    known = set(folded.values())
    for name, text in folded.items():
        endings = (text.split("/", cuts)[-1] for cuts in range(text.count("/"), -1, -1))
        alike[next(ending for ending in endings if ending in known)].append(name)
    return [group for group in alike.values() if len(group) > 1]


def _folded(name: str) -> str:
    """A word processor's dashes and invisible characters come along with a pasted name."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace(":", "/")
    plain = re.sub(r"[\xad\u200b-\u200f\u2060\ufeff]", "", plain)
    plain = _SEPARATORS.sub("", re.sub(r"[\u2010-\u2015\u2212]", "-", plain))
    return re.sub(r"[\s_.-]+", ".", plain)


def _task_versions(runs: Iterable[AgentRun]) -> Iterator[str]:
    """A checksum of Harbor's says nothing of a fingerprint of ours."""
    versions: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in runs:
        kind, _, version = run.task_version.partition(" ")
        if version:
            versions[run.task, kind][version] += 1
    mixed = {key: counts for key, counts in sorted(versions.items()) if len(counts) > 1}
    for (task, kind), counts in list(mixed.items())[:_MOST_NAMED]:
        each = _listed(f"{version} ({count})" for version, count in counts.most_common())
        yield f"The runs of {task} mix {len(counts)} versions of it, by {kind}: {each}."
    if rest := [task for task, _ in mixed][_MOST_NAMED:]:
        yield f"So do those of {', '.join(rest)}."


def _mixed_rows(runs: Iterable[AgentRun]) -> Iterator[str]:
    """By settings that do not split a row, or because the user gave two jobs one name."""
    setups: dict[str, set[Setup]] = defaultdict(set)
    for run in runs:
        setups[run.model].add(run.setup)
    for row, own in sorted(setups.items()):
        told = {each for setup in own for each in setup.told or ()}
        # One job may configure what another's trajectories only tell.
        keys = _differing({(*setup.settings, *setup.lesser, *told) for setup in own})
        keys = list(dict.fromkeys([*keys, *_conflicting(told)]))
        if keys:
            yield f"The runs of {row} differ in {_listed(keys)}; --name keeps jobs apart."


def _different_tasks(tallies: Mapping[str, Mapping[str, Tally]]) -> Iterator[str]:
    rows_by_task = Counter(task for by_task in tallies.values() for task in by_task)
    common = [task for task, rows in rows_by_task.items() if rows == len(tallies)]
    if len(common) == len(rows_by_task):
        return
    counts = _listed(f"{row} {len(by_task)}" for row, by_task in tallies.items())
    text = (
        "Models were scored on different tasks, so their rates do not compare. "
        f"Of {len(rows_by_task)} tasks: {counts}."
    )
    if common:
        rates = (
            f"{row} {statistics.fmean(by_task[t][0] / by_task[t][1] for t in common):.0%}"
            for row, by_task in tallies.items()
        )
        text += f" On the {len(common)} in common: {_listed(rates)}."
    yield text


def _hung_verifiers(runs: Sequence[AgentRun]) -> Iterator[str]:
    if hung := [run.task for run in runs if run.error == HUNG_VERIFIER]:
        text = f"The verifier timed out in {len(hung)} of the runs, which count as failures."
        if never := set(hung) - {run.task for run in runs if run.error != HUNG_VERIFIER}:
            text += f" It did in every run of {_listed(sorted(never))}, so check its limit there."
        yield text
