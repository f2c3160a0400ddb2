"""Parse the command line, run one command, and turn errors into messages and exit codes."""

import contextlib
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence

from solvable.cli import exit_codes

_MODULES = {
    "verify": "verify",
    "attempt": "attempt",
    **dict.fromkeys(("calibrate", "audit"), "pooled"),
    **dict.fromkeys(("list", "new", "export", "shell", "bench"), "tasks"),
    **dict.fromkeys(("score", "report"), "results"),
    **dict.fromkeys(("doctor", "clean"), "machine"),
}


def main(argv: Sequence[str] | None = None) -> int:
    with _starting():
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:  # It was closed, as by `2>&-`.
                setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        from solvable.cli.arguments import make_parser

        try:
            arguments = make_parser().parse_args(argv)
        except SystemExit as end:  # After --help, which may not have found room.
            raise SystemExit(_flushed(int(end.code or 0))) from None
        except OSError as error:
            return _flushed(_complain(f"cannot write: {error.strerror}", exit_codes.INFRASTRUCTURE))
        module = importlib.import_module(f"solvable.cli.{_MODULES[arguments.command]}")
    return guarded(lambda: getattr(module, f"run_{arguments.command}")(arguments))


@contextlib.contextmanager
def _starting() -> Iterator[None]:
    """For a command's imports, which come late so that --help does not wait for them.

    Ctrl-C ends the process at once: there is nothing to clean up yet, and an import may turn
    KeyboardInterrupt into another error. What imports make is never garbage, and searching it
    again and again takes 50 ms of a command.
    """
    _swap_ctrl_c(signal.default_int_handler, _quit)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        _swap_ctrl_c(_quit, signal.default_int_handler)


def _quit(*_: object) -> None:
    os._exit(exit_codes.INTERRUPTED)


def _swap_ctrl_c(old: Callable[..., object], new: Callable[..., object]) -> None:
    if signal.getsignal(signal.SIGINT) is old:
        with contextlib.suppress(ValueError):  # Only the main thread gets signals.
            signal.signal(signal.SIGINT, new)


def guarded(action: Callable[[], int]) -> int:
    """Run `action` as the whole of a program."""
    try:
        return _flushed(_exit_code_of(action))
    except KeyboardInterrupt:
        return _flushed(_complain("interrupted", exit_codes.INTERRUPTED))


def _exit_code_of(action: Callable[[], int]) -> int:
    import traceback

    from solvable.errors import InfrastructureError, UsageError, full_disk, is_full_disk

    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return action()
    except UsageError as error:
        return _complain(str(error), exit_codes.USAGE)
    except InfrastructureError as error:
        return _complain(str(error), exit_codes.INFRASTRUCTURE)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        if is_full_disk(error):
            return _complain(str(full_disk(error.filename or "writing")), exit_codes.INFRASTRUCTURE)
        place = f"{error.filename}: " if error.filename else ""
        return _complain(f"{place}{error.strerror or error}", exit_codes.INFRASTRUCTURE)
    except Exception as error:
        if "KeyboardInterrupt" in str(error):  # pydantic wraps it while it builds a schema.
            raise KeyboardInterrupt from None
        # Python's own exit code, 1, would count our bug as the submission's failure.
        message = f"this is a bug in solvable; please report it\n{traceback.format_exc()}"
        return _complain(message, exit_codes.INFRASTRUCTURE)


def _complain(message: str, code: int) -> int:
    from solvable.kit.text import printable

    with contextlib.suppress(OSError):  # Standard error may be what failed.
        print(f"solvable: {printable(message)}", file=sys.stderr)
    return code


def _flushed(code: int) -> int:
    """A verdict that could not be written is none. Python would try again, and exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if code in (exit_codes.PASSED, exit_codes.FAILED):
                code = _complain(f"cannot write: {error.strerror}", exit_codes.INFRASTRUCTURE)
    return code
