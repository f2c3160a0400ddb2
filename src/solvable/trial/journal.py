"""What a trial has measured so far, and its retries after an infrastructure error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from solvable.engine.process import MAX_LOG_BYTES
from solvable.errors import InfrastructureError, OutageError
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd
from solvable.trial.result import Outcome, Phase, PhaseName, Verdict

_BROKEN_TRY_PREFIX = "attempt-"  # As stored runs have it.


@dataclass
class Journal:
    """It outlasts an error, which is put down to the current `phase`.

    `is_final` is set when another try would only repeat the error.
    """

    context: Context
    phase: PhaseName = "build"
    phases: list[Phase] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    toolchain: dict[str, str] = field(default_factory=dict)
    tries: int = 1
    is_final: bool = False

    def record(self, end: PhaseEnd) -> None:
        self.phases.append(end.phase)
        if end.exit.output_bytes > MAX_LOG_BYTES:
            self.notes.append(f"{end.log} is cut at {MAX_LOG_BYTES >> 20} MB")

    def retrying(self, action: Callable[[], Outcome], folder: Path, remedy: str) -> Outcome:
        """Repeat `action` while it ends in `error` and the trial has tries left.

        What a broken try added to `folder` is set aside, and what it measured is forgotten.
        """
        earlier_files = set(folder.iterdir())
        phase_count, note_count = len(self.phases), len(self.notes)
        while True:
            outcome = self._outcome_of(action)
            is_last = self.is_final or self.tries >= self.context.options.max_tries
            if outcome.verdict is not Verdict.ERROR or is_last:
                return outcome
            kept = self._set_aside(set(folder.iterdir()) - earlier_files)
            notice = f"Try {self.tries} broke in {outcome.phase} ({kept}); {remedy}."
            self.context.progress.notice(notice)
            del self.phases[phase_count:], self.notes[note_count:]
            self.tries += 1

    def _outcome_of(self, action: Callable[[], Outcome]) -> Outcome:
        try:
            return action()
        except OutageError:
            raise
        except InfrastructureError as error:
            return Outcome(Verdict.ERROR, self.phase, str(error))

    def _set_aside(self, paths: set[Path]) -> Path:
        folder = self.context.folder / f"{_BROKEN_TRY_PREFIX}{self.tries}"
        folder.mkdir()
        for path in paths:
            if not path.name.startswith(_BROKEN_TRY_PREFIX):
                target = folder / path.relative_to(self.context.folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.rename(target)
        return folder
