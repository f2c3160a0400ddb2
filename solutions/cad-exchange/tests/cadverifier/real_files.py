"""Round trips of the user's STEP files, against OpenCascade's reading of the originals."""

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
        self._originals: Path = probe.give(files)
        self._truths = exchanges.judge.give({name: plain(files[name]) for name in files})

    def check(self, name: str) -> Iterator[Mismatch]:
        judge, probe, truth = self._exchanges.judge, self._probe, str(self._truths / name)
        try:
            expected = judge.tree("read", path=truth, foreign=True)
        except CallError as error:
            raise type(error)(f"the judge cannot read the original; remove it: {error}") from None
        probe.call("load", path=str(self._originals / name), by_import_step=True)
        yield from when("imported", differences(expected, probe.tree("look"), IN_CADQUERY))
        exported = {file_format: export(probe, file_format)[0] for file_format in FORMATS}
        for file_format, content in exported.items():
            path = judge.give_one(content, file_format)
            first, view = judge.tree("read", path=path), real_view(judge, truth, True, file_format)
            yield from when(f"in {file_format}", differences(expected, first, view))
            probe.call("load", path=probe.give_one(content, file_format))
            second = self._exchanges.read(export(probe, file_format)[0], file_format)
            view = real_view(judge, path, False, file_format)
            yield from when(f"in the second {file_format}", differences(first, second, view))
