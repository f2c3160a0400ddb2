"""What the checks know of a task, once its reference has run."""

import fnmatch
import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from solvable.pool.batch import Batch
from solvable.support.folders import walk
from solvable.task.steps import Step, steps
from solvable.trial.options import Conditions
from solvable.trial.result import Result

MAX_FILE_BYTES = 4 << 20
TELLING_NAME = re.compile(
    r"expect|answer|golden|truth|oracle|solution|solve|hidden"
    r"|(?<![a-z])ref(erence)?(?![a-z])",
    re.I,
)
_COPY = re.compile(r"(?im)^(?:COPY|ADD) +(?!--from)(?:--\S+ +)*(.+?) +(/\S*) *$")
_SLOWEST_FACTOR, _SPARE_S = 10, 15


def small_files(folder: Path, prefix: str = "") -> dict[str, bytes]:
    """By `prefix`/path."""
    paths = walk(folder, follow_links=False) if folder.is_dir() else []
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in paths
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_FILE_BYTES
    }


@dataclass(frozen=True)
class AuditContext:
    """`reference_folder` is the folder of the reference's trial."""

    batch: Batch
    reference: Result
    reference_folder: Path

    @functools.cached_property
    def steps(self) -> list[Step]:
        return steps(self.batch.task.config, self.batch.assembled.bundle)

    @property
    def is_shared(self) -> bool:
        return any(step.verifier_environment is None for step in self.steps)

    @property
    def artifacts(self) -> list[str]:
        return list(dict.fromkeys(a.source for step in self.steps for a in step.artifacts))

    def crosses(self, path: str) -> bool:
        """Whether the verifier sees what an attempt leaves at `path`."""
        carried = (*self.artifacts, "/logs/artifacts")
        return self.is_shared or any(PurePosixPath(path).is_relative_to(a) for a in carried)

    @functools.cached_property
    def tests(self) -> Mapping[str, bytes]:
        """The verifier's own files, by path in its container: not the kit, nor its toolchain."""
        folders = dict.fromkeys(folder for step in self.steps for folder in step.tests)
        files = {p: c for folder in folders for p, c in small_files(folder, "/tests").items()}
        generated = ("/tests/solvable/", "/tests/toolchains/", "/tests/Dockerfile")
        return {path: content for path, content in files.items() if not path.startswith(generated)}

    @functools.cached_property
    def scripts(self) -> str:
        """The text of the verifier's programs."""
        kinds = (".sh", ".py", ".js", ".bash", "Makefile")
        return "\n".join(
            content.decode(errors="replace")
            for path, content in self.tests.items()
            if path.endswith(kinds)
        )

    @functools.cached_property
    def written(self) -> Mapping[str, bytes]:
        """The files that the reference wrote, by path in its container."""
        return small_files(self.reference_folder / "changes")

    @property
    def submitted(self) -> dict[str, bytes]:
        return {path: content for path, content in self.written.items() if self.crosses(path)}

    @property
    def named_outputs(self) -> dict[str, bytes]:
        """The submitted files that the verifier's programs name."""
        names = set(re.findall(r"[\w.+-]+", self.scripts))
        return {p: c for p, c in self.submitted.items() if PurePosixPath(p).name in names}

    def place_of(self, test_file: str) -> str:
        """Where the verifier's container has one of `tests`: its Dockerfile may say otherwise."""
        step, file = self.steps[-1], PurePosixPath(test_file).relative_to("/tests")
        recipes = [folder / "Dockerfile" for folder in step.tests if step.image_holds_tests]
        text = "".join(recipe.read_text(errors="replace") for recipe in recipes if recipe.is_file())
        places = []
        for sources, target in _COPY.findall(text):
            for source in sources.split():
                if fnmatch.fnmatch(str(file), source.removeprefix("./")):
                    places.append(target + file.name * target.endswith("/"))
                elif file.is_relative_to(source):
                    places.append(str(target / file.relative_to(source)))
        return places[-1] if places else test_file

    def patience(self) -> Conditions:
        """Timeouts that end a hang soon, and no run that is merely slower than the reference."""

        def limit_s(name: str, step: str | None, declared_s: float | None) -> float:
            phases = [p for p in self.reference.phases if (p.name, p.step) == (name, step)]
            ample_s = _SLOWEST_FACTOR * sum(phase.wall_s for phase in phases) + _SPARE_S
            return min(ample_s, declared_s or ample_s) if phases else declared_s or ample_s

        return Conditions(
            timeouts_s={
                s.name: limit_s("verify", s.name, s.verifier.timeout_s) for s in self.steps
            },
            solve_timeout_s=max(limit_s("solve", s.name, s.agent.timeout_s) for s in self.steps),
        )
