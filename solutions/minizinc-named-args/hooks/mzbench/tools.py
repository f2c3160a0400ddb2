"""The three compilers, and a way to keep every core busy. No figure here is a time."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from mzverifier import compiler
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner

RUNNER = Runner(command_limit_s=1800)
REFERENCE = compiler.Compiler(RUNNER, compiler.SUBMITTED)
UNPATCHED = compiler.Compiler(RUNNER, compiler.UNPATCHED)
PEER = compiler.Compiler(Runner(command_limit_s=60, memory_mb=1500), Path("/opt/peer/usr/bin"))

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def on_all_cores(work: Callable[[_In], _Out], inputs: Iterable[_In]) -> list[_Out]:
    with ThreadPoolExecutor(usable_cpus()) as pool:
        return list(pool.map(work, inputs))
