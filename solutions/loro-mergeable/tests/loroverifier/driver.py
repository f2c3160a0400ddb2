"""Compiles `driver/` against a build of Loro, and runs histories on it."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from loroverifier.steps import History
from solvable.kit.upstream import Finished, Runner

TREE = Path("/app/loro")
Profile = Literal["release", "debug"]
Transcript = list[str]
FAULT = "!"

_SOURCES = Path(__file__).parent.parent / "driver"
_MODEL_SOURCE = "model.rs"


@dataclass(frozen=True)
class Driver:
    runner: Runner
    program: Path

    def run(self, *arguments: str, stdin: str = "") -> Finished:
        return self.runner.run([self.program, *arguments], self.program.parent, stdin=stdin)

    def transcripts(self, histories: Sequence[History]) -> list[Transcript]:
        """A line for each step, up to the first fault. After a hang, no more histories are run."""
        transcripts: list[Transcript] = []
        while left := histories[len(transcripts) :]:
            finished = self.run("histories", stdin="".join(f"{it.text()}end\n" for it in left))
            current: Transcript = []
            for line in finished.stdout.split("\n"):
                if line == "end":
                    transcripts.append(current)
                    current = []
                elif line.startswith(("= ", f"{FAULT} ")):
                    current.append(line)
            if len(transcripts) >= len(histories):
                break
            if not (current and current[-1].startswith(FAULT)):
                current.append(f"{FAULT} the program {' '.join(finished.describe().split())[:300]}")
            transcripts.append(current)
            if finished.status is None:
                break
        return transcripts[: len(histories)]


def compile_driver(
    runner: Runner, folder: Path, profile: Profile, *, is_model: bool = False
) -> Finished:
    """Leaves the program `folder/PROFILE`, linked with the tree as it is built now."""
    for source in _SOURCES.glob("*.rs"):
        if is_model or source.name != _MODEL_SOURCE:
            shutil.copyfile(source, folder / source.name)
    libraries = TREE / "target" / profile / "deps"
    externs = [
        f"--extern={name}={library}"
        for name in ("loro", "serde_json")
        for library in libraries.glob(f"lib{name}-*.rlib")
    ]
    options = ["--edition=2021", "-L", str(libraries), *(["--cfg=model"] if is_model else [])]
    return runner.run(["rustc", *options, *externs, "-o", profile, "main.rs"], folder)


def build_model(folder: Path) -> Driver:
    """Call it while the tree is still the unpatched one."""
    finished = compile_driver(Runner(), folder, "release", is_model=True)
    if finished.status != 0:
        raise RuntimeError(f"the model does not compile: {finished.describe()}")
    return Driver(Runner(command_limit_s=300), folder / "release")


if __name__ == "__main__":
    # For the hooks: driver.py FOLDER model|feature
    out_dir = Path(sys.argv[1])
    out_dir.mkdir(exist_ok=True)
    compiled = compile_driver(Runner(), out_dir, "release", is_model=sys.argv[2] == "model")
    sys.exit(compiled.status != 0 and compiled.stderr)
