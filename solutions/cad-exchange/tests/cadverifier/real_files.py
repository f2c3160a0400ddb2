"""Round trips of the user's STEP files, against OpenCascade's reading of the originals."""

import re
from collections.abc import Iterator
from pathlib import Path

from cadharness.compare import Mismatch, View, differences
from cadharness.encoding import plain
from cadharness.recipe import FORMATS
from cadharness.tree import Element
from cadharness.worker import CallError
from cadverifier.exchanges import Exchanges, export, when
from cadverifier.isolated import IsolatedWorker

IN_CADQUERY = View(in_file=False, real=True)
# OpenCascade gives the colour of such an occurrence to the whole part, or to none.
_OCCURRENCE_STYLE = re.compile(rb"CONTEXT_DEPENDENT_OVER_RIDING_STYLED|SPECIFIED_HIGHER_USAGE")


def real_view(judge: IsolatedWorker, source: str, foreign: bool, file_format: str) -> View:
    """For comparing the file `source` with its export."""

    def healed(part: int) -> list[Element]:
        return judge.tree("heal", path=source, part=part, foreign=foreign).parts[0]

    return View(in_file=True, real=True, healed=healed if file_format == "step" else None)


class RealFiles:
    def __init__(
        self, files: dict[str, bytes], exchanges: Exchanges, probe: IsolatedWorker
    ) -> None:
        self._exchanges, self._probe = exchanges, probe
        self._misreads_colors = {name for name in files if _OCCURRENCE_STYLE.search(files[name])}
        self._originals: Path = probe.give(files)
        self._truths = exchanges.judge.give({name: plain(files[name]) for name in files})

    def check(self, name: str) -> Iterator[Mismatch]:
        judge, probe, truth = self._exchanges.judge, self._probe, str(self._truths / name)
        try:
            expected = judge.tree("read", path=truth, foreign=True)
        except CallError as error:
            raise type(error)(f"the judge cannot read the original; remove it: {error}") from None
        probe.call("load", path=str(self._originals / name), by_import_step=True)
        imported = probe.tree("look")
        found = when("imported", differences(expected, imported, IN_CADQUERY))
        has_misread = name in self._misreads_colors
        yield from (each for each in found if not (has_misread and each.aspect == "colours"))
        exported = {file_format: export(probe, file_format)[0] for file_format in FORMATS}
        for file_format, content in exported.items():
            path = judge.give_one(content, file_format)
            first, view = judge.tree("read", path=path), real_view(judge, truth, True, file_format)
            found = differences(expected, first, view)
            if has_misread:  # The colours must then be those that were imported.
                kept = differences(imported, first, View(in_file=True, real=True))
                found = [each for each in found if each.aspect != "colours"]
                found += [each for each in kept if each.aspect == "colours"]
            yield from when(f"in {file_format}", found)
            probe.call("load", path=probe.give_one(content, file_format))
            second = self._exchanges.read(export(probe, file_format)[0], file_format)
            view = real_view(judge, path, False, file_format)
            yield from when(f"in the second {file_format}", differences(first, second, view))
