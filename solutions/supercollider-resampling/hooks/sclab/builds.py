"""The servers in a container of the lab image, once run.sh has built the reference."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from scverifier.cases import Case, Outcome, play
from scverifier.native import compile_native
from scverifier.score import KINDS, Kind
from scverifier.servers import UNPATCHED, Server, install
from solvable.kit.upstream import Runner

TREE = Path("/app/supercollider")
PRISTINE = Path("/opt/supercollider")
RUNNER = Runner(command_limit_s=300)


@dataclass(frozen=True)
class Builds:
    native: Path
    patched_build: Path

    @classmethod
    def prepare(cls) -> "Builds":
        native = Path(tempfile.mkdtemp(prefix="native-"))
        compile_native(PRISTINE, native)
        return cls(native, install(TREE / "build"))

    def unpatched(self, kind: Kind) -> Server:
        return Server(kind, UNPATCHED, self.native, RUNNER)

    def patched(self, kind: Kind) -> Server:
        return Server(kind, self.patched_build, self.native, RUNNER)

    def play(self, case: Case) -> list[Outcome]:
        return [play(case, self.patched(kind), case.truth(self.unpatched(kind))) for kind in KINDS]
