"""An upstream project, as its task declares it and its image holds it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .suites import Suite

HOME = Path("/opt/upstream")


@dataclass(frozen=True)
class Project:
    """`tree` is where the project was built, and where an attempt works on it.

    `pristine` is a copy from just after that build. `accept` holds, for each submitted folder of
    the tree, the patterns of the file names that are taken from it.
    """

    tree: Path
    pristine: Path
    build_command: str
    env: Mapping[str, str]
    accept: Mapping[str, tuple[str, ...]]
    suites: Mapping[str, Suite]
    home: Path = HOME

    @classmethod
    def read(cls, home: Path = HOME) -> "Project":
        document = json.loads((home / "project.json").read_text(encoding="utf-8"))
        pristine = Path(document["pristine"])
        suites = {
            name: Suite(
                name=name,
                source=pristine / suite["folder"],
                commands=tuple(suite["commands"]),
                tests=suite["tests"],
                hidden=tuple(suite["hidden"]),
                recording=home / "baseline" / name,
            )
            for name, suite in document["suites"].items()
        }
        return cls(
            tree=Path(document["tree"]),
            pristine=pristine,
            build_command=document["build"],
            env=document["env"],
            accept={folder: tuple(patterns) for folder, patterns in document["accept"].items()},
            suites=suites,
            home=home,
        )

    def hide_answers(self) -> None:
        """Close the unpatched project and its baseline to all but root, and remove from the tree
        the files that its suites hide."""
        for folder in (self.pristine, self.home):
            folder.chmod(0o700)
        for suite in self.suites.values():
            suite.hide_in(self.tree / suite.source.relative_to(self.pristine))
