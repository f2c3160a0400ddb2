"""Run one phase's script under the meters, and tell how it ended."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.container import Command, Container
from solvable.engine.process import MAX_OUTPUT_BYTES, Exit
from solvable.kit import Check
from solvable.trial.result import Outcome, Phase, PhaseName, Verdict

# A server that the script leaves behind keeps its output open. On a pipe it would hold up the
# phase, and then die of its next line. So the output goes to a file, as under Harbor, and a
# follower passes it on until the script ends. Writing to /dev/stderr empties that file, so the
# follower starts over whenever the file no longer begins with `seen`, the first bytes passed on.
# They are kept as they pass, since a second look could find the file already emptied.
_THROUGH_FILE = """
rm -f "$1"; { exec 3>>"$1" 4<"$1"; } 2>/dev/null || { "$2"; exit; }
pass_on() {
  local LC_ALL=C IFS= kept_bytes=4096 start= more=
  {
    read -rd '' -n $kept_bytes start </dev/fd/4
    [[ $start = "$seen"* ]] || { exec 4</dev/fd/4 && seen= full=; }
  } 2>/dev/null
  if [[ ! $full ]]; then
    read -rd '' -n $((kept_bytes - ${#seen})) more <&4 && full=yes
    printf %s "$more"; seen+=$more
    [[ $full ]] || return
    ((${#seen} == kept_bytes)) || printf '\\0'  # It ended the read.
  fi
  cat <&4
}
exec 5> >(seen= full=; until read -rt 0.25; [ $? -le 128 ]; do pass_on; done; pass_on)
follower=$!
"$2" >&3 2>&1 3>&- 4<&- 5>&-
code=$?
exec 5>&-; wait $follower 2>/dev/null; exit $code
"""


@dataclass(frozen=True)
class PhaseEnd:
    phase: Phase
    exit: Exit
    oom_kills: int
    timeout_s: float | None
    log: Path

    def broken_limit(self) -> Outcome | None:
        """The verdict for a phase that went badly, if a limit is to blame."""
        name = self.phase.name
        if self.exit.flooded:
            detail = f"{name} printed over {MAX_OUTPUT_BYTES >> 20} MB; the log is {self.log}"
            return Outcome(Verdict.FAIL, checks=(Check("output", False, detail=detail),))
        if self.exit.code is None:
            reason = f"took over {self.timeout_s:g} s; the log is {self.log}"
            return Outcome(Verdict.TIMEOUT, name, reason)
        if self.oom_kills:
            reason = f"a process was killed at the memory limit; the log is {self.log}"
            return Outcome(Verdict.OUT_OF_MEMORY, name, reason)
        return None


def script_command(
    script: str,
    env: Mapping[str, str],
    user: str | int | None,
    workdir: str | None,
    output_file: str | None,
) -> Command:
    """Through bash, as under Harbor, so that a script needs no #! line."""
    if output_file:
        return Command(
            ["bash", "-c", _THROUGH_FILE, "bash", output_file, script], env, user, workdir
        )
    return Command(["bash", "-c", script], env, user, workdir)


def run_phase(
    name: PhaseName,
    step_name: str | None,
    container: Container,
    command: Command,
    log: Path,
    timeout_s: float | None,
    on_line: Callable[[str], None] | None = None,
) -> PhaseEnd:
    """Peak memory is the container's; in a shared one it covers the earlier phase too."""
    before = container.usage()
    started = time.monotonic()
    ended = container.run(command, log, timeout_s, on_line)
    wall_s = time.monotonic() - started
    after = container.usage()
    phase = Phase(
        name,
        wall_s=round(wall_s, 2),
        cpu_s=None if after.cpu_s is None else round(after.cpu_s - (before.cpu_s or 0), 2),
        peak_mb=None if after.peak_mb is None else round(after.peak_mb, 1),
        cache_mb=round(after.cache_mb, 1),
        exit_code=ended.code,
        step=step_name,
    )
    return PhaseEnd(phase, ended, after.oom_kills - before.oom_kills, timeout_s, log)
