"""Parse the command line, run one command, and turn errors into messages and exit codes."""

import gc
import importlib
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence

from solvable.cli import exit_codes
from solvable.cli.arguments import make_parser

_MODULES = {
    "verify": "verify",
    **dict.fromkeys(("calibrate", "audit"), "pooled"),
    **dict.fromkeys(("list", "new", "export", "shell", "bench"), "tasks"),
    **dict.fromkeys(("score", "report"), "results"),
    **dict.fromkeys(("doctor", "clean"), "machine"),
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    module = _import_command(arguments.command)
    return guarded(lambda: getattr(module, f"run_{arguments.command}")(arguments))


def _import_command(name: str) -> object:
    """Late, so that --help does not wait for it.

    What imports make is never garbage, and searching it again and again takes 50 ms of a command.
    """
    gc.disable()
    try:
        return importlib.import_module(f"solvable.cli.{_MODULES[name]}")
    finally:
        gc.freeze()
        gc.enable()


def guarded(action: Callable[[], int]) -> int:
    """Run `action` as the whole of a program."""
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
    except KeyboardInterrupt:
        return _complain("interrupted", exit_codes.INTERRUPTED)
    except Exception:
        # Python's own exit code, 1, would count our bug as the submission's failure.
        traceback.print_exc()
        return _complain("this is a bug in solvable; please report it", exit_codes.INFRASTRUCTURE)


def _complain(message: str, code: int) -> int:
    from solvable.kit.text import printable

    print(f"solvable: {printable(message)}", file=sys.stderr)
    return code
