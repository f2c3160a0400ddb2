"""Why a drive ended early, in words for the engine's author."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from .errors import HarnessError
from .image import ENTRY_POINTS
from .layout import ENGINE_FLASH
from .protocol import Result, Status
from .records import SOLUTION, Kind, Stream
from .symbols import SymbolTable


class FailureKind(Enum):
    HANG = "hang"
    FAULT = "fault"
    NAN = "nan"
    STACK_OVERFLOW = "stack-overflow"
    OVER_BUDGET = "over-budget"


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    message: str


# By bit of the Configurable Fault Status Register; the first that is set explains the fault.
_FAULT_CAUSES = {
    0: "a jump to memory that the engine may not execute",
    1: "a forbidden access to address {address:#010x}",
    9: "a forbidden access to address {address:#010x}",
    16: "an undefined instruction, which is also how abort() and a failed assert() end",
    17: "a jump to an even address, such as a null function pointer",
    19: "an instruction for a missing coprocessor",
    24: "an unaligned access",
    4: "the stack pointer left the stack",
}

_HARNESS_PROBLEMS = {
    Status.NO_ENGINE: "the harness finds no engine image in flash",
    Status.BAD_REQUEST: "the harness does not understand a request; its version may differ",
    Status.OUT_OF_SEQUENCE: "the harness lost its place in the drive; the board may have reset",
}


@dataclass(frozen=True)
class Narrator:
    """Puts names and times to the numbers that the harness and the meter report."""

    stream: Stream
    symbols: SymbolTable | None

    def failure(self, kind: FailureKind, calls: int, detail: str, pc: int = 0) -> Failure:
        """`calls` counts nav_init and the call that failed."""
        title = "NaN" if kind is FailureKind.NAN else kind.value.replace("-", " ")
        place = f" (pc {self._code(pc)})" if pc else ""
        return Failure(kind, f"{title} in {self._call(calls)}: {detail}{place}")

    def explain(self, result: Result, fallback_pc: int = 0) -> Failure | None:
        """Raises HarnessError if the result is not the engine's doing."""
        calls, pc = result.calls, result.pc or fallback_pc
        match result.status:
            case Status.OK:
                return None
            case Status.HANG:
                return self.failure(FailureKind.HANG, calls, "the watchdog stopped the call", pc)
            case Status.FAULT:
                return self.failure(FailureKind.FAULT, calls, self._fault(result), pc)
            case Status.SUPERVISOR_CALL:
                return self.failure(FailureKind.FAULT, calls, "an SVC instruction", pc)
            case Status.STRAY_WRITE:
                detail = f"a call wrote past its arguments, at address {result.address:#010x}"
                return Failure(FailureKind.FAULT, f"fault found at the end of the drive: {detail}")
            case Status.NAN:
                name = (SOLUTION.names or ())[result.address // 4]
                return self.failure(FailureKind.NAN, calls, f"{name} is not finite")
            case Status.STACK_OVERFLOW:
                return self.stack_overflow(calls, result.stack_bytes, pc)
        raise HarnessError(_HARNESS_PROBLEMS[result.status])

    def stack_overflow(self, calls: int, stack_bytes: int, pc: int) -> Failure:
        detail = f"it needs at least {stack_bytes} bytes"
        return self.failure(FailureKind.STACK_OVERFLOW, calls, detail, pc)

    def _fault(self, result: Result) -> str:
        causes = (cause for bit, cause in _FAULT_CAUSES.items() if result.cfsr >> bit & 1)
        otherwise = f"CFSR {result.cfsr:#010x}" if result.cfsr else "a breakpoint"
        cause = next(causes, otherwise).format(address=result.address)
        if ENGINE_FLASH.holds(result.lr) and not ENGINE_FLASH.holds(result.pc):
            cause += f", called from {self._code(result.lr & ~1)}"
        return cause

    def _code(self, address: int) -> str:
        in_engine = self.symbols is not None and ENGINE_FLASH.holds(address)
        function = self.symbols.function_at(address) if self.symbols and in_engine else None
        return f"{address:#010x}" + (f" in {function}" if function else "")

    def _call(self, calls: int) -> str:
        order = self.stream.order[: max(calls - 1, 0)]
        if not len(order):
            return "nav_init"
        times_us = np.zeros(len(order), np.uint32)
        for kind in Kind:
            arrived = order == kind
            times_us[arrived] = self.stream.records(kind)["time_us"][: arrived.sum()]
        # Signed steps survive both the timer's wrap and late fixes.
        elapsed_s = np.diff(times_us).view(np.int32).sum(dtype=np.int64) / 1e6
        return f"{ENTRY_POINTS[order[-1]]} at {elapsed_s:.2f} s"
