"""Records the rewrites that fail, the classes of `Op` that are compiled, and the calls that run."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pytensor.graph.op import HasInnerGraph, Op

_FAILURE = re.compile(
    r"(?:Rewrite failure due to:|SequentialGraphRewriter apply) (?:<[\w.]*\.)?(.*)"
)


@dataclass
class Recording:
    classes: set[str] = field(default_factory=set)
    # By the name of the core `Op`: the order of its first operand, and how many of those it took.
    calls: set[tuple[str, int]] = field(default_factory=set)
    matrices: dict[str, int] = field(default_factory=dict)
    failed_rewrites: set[str] = field(default_factory=set)
    largest_array: int = 0
    is_running: bool = False

    def note_log(self, record: logging.LogRecord) -> bool:
        if failure := _FAILURE.match(record.getMessage()):
            self.failed_rewrites.add(failure[1][:200])
        return True

    def note_classes(self, op: Any) -> None:
        for part in (op, getattr(op, "core_op", None), getattr(op, "scalar_op", None)):
            if part is not None:
                self.classes.add(type(part).__name__)

    def note_call(self, node: Any, first_operand: Any) -> None:
        core = getattr(node.op, "core_op", node.op)
        name = type(core).__name__ + (".pos" if getattr(core, "assume_a", "") == "pos" else "")
        shape = getattr(first_operand, "shape", ())
        self.calls.add((name, max(shape[-2:], default=0)))
        self.matrices[name] = self.matrices.get(name, 0) + math.prod(shape[:-2])


@contextmanager
def recorded() -> Iterator[Recording]:
    recording, make_py_thunk = Recording(), Op.make_py_thunk

    def make_recording_thunk(op: Any, node: Any, storage_map: Any, *args: Any, **kw: Any) -> Any:
        thunk = make_py_thunk(op, node, storage_map, *args, **kw)
        if not node.inputs or isinstance(getattr(op, "core_op", op), HasInnerGraph):
            return thunk

        def recording_thunk() -> Any:
            if not recording.is_running:  # Constants are being folded, or a `Blockwise` loops.
                return thunk()
            recording.note_classes(op)
            recording.note_call(node, storage_map[node.inputs[0]][0])
            recording.is_running = False
            try:
                return thunk()
            finally:
                recording.is_running = True
                for var in (*node.inputs, *node.outputs):
                    entries = getattr(storage_map[var][0], "size", 0)
                    recording.largest_array = max(recording.largest_array, int(entries))

        vars(recording_thunk).update(vars(thunk))
        return recording_thunk

    logger = logging.getLogger("pytensor.graph.rewriting.basic")
    logger.addFilter(recording.note_log)
    Op.make_py_thunk = make_recording_thunk
    try:
        yield recording
    finally:
        Op.make_py_thunk = make_py_thunk
        logger.removeFilter(recording.note_log)
