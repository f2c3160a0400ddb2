"""Finds what a program must print: the unpatched compiler runs it without its coroutines."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from hxsuites.compiler import PRISTINE, with_compiler
from hxverifier.batch import Output, run_batch
from hxverifier.generate.writer import Draft
from hxverifier.program import SETUPS, Program, Setup, read_support

_SHARED = read_support("Transcript", "Parts", "Sites")
_SUSPENDING = _SHARED | read_support("suspending/Rig")
_PLAIN = _SHARED | read_support("plain/Rig")
# Haxe 4.3.7 can move `x++` into an earlier call that throws, alike in every setup. Without its
# fusion of statements one setup disagrees, and the draft is known to have no one answer.
_SETUPS = (replace(SETUPS[0], flags=(*SETUPS[0].flags, "-D", "analyzer-no-fusion")), *SETUPS[1:])


def as_program(draft: Draft, expected: str) -> Program:
    modules = _SUSPENDING | {draft.name: draft.source}
    return Program(draft.name, modules, f"{draft.name}.main", expected)


def find_outputs(drafts: Sequence[Draft], jobs: int) -> list[str | None]:
    """None where Haxe itself has no one answer: its setups disagree, or one of them fails."""
    programs = [_without_coroutines(draft) for draft in drafts]

    def in_setup(setup: Setup) -> list[Output]:
        return [output for _, output in run_batch(with_compiler(PRISTINE), programs, setup)]

    with ThreadPoolExecutor(jobs) as pool:
        by_program = zip(*pool.map(in_setup, _SETUPS), strict=True)
    return [
        outputs[0].text if len(set(outputs)) == 1 and not outputs[0].problem else None
        for outputs in by_program
    ]


def _without_coroutines(draft: Draft) -> Program:
    modules = _PLAIN | {draft.name: draft.source}
    plain = {name: _strip(source) for name, source in modules.items()}
    return Program(draft.name, plain, f"{draft.name}.main")


def _strip(source: str) -> str:
    source = source.replace("import haxe.coro.Coroutine;\n", "").replace("@:coroutine ", "")
    return re.sub(r"Coroutine<(\([^()]*\) -> \w+)>", r"\1", source)
