"""Builds an engine's sources into firmware, together with the harness and the meter."""

import errno
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import linkage, process
from .errors import BuildError, HarnessError
from .image import ENTRY_POINTS, read_image
from .layout import COMPILE_FLAGS, ENGINE_STACK, HARNESS_DIR, LINK_FLAGS, METER_DIR
from .sources import read_sources
from .symbols import SymbolTable, read_symbols
from .toolchain import CROSS_GCC, HOST_GCC, MAX_FILE_BYTES, MESSAGE_BYTES, Toolchain

__all__ = ["BuildError", "Firmware", "HarnessError", "build_firmware"]

BUILD_TIMEOUT_S = 120.0

_HEAP_BYTES = 64 << 10  # For an engine that links malloc, so that it runs and can be measured.
_STRICT = ("-Wall", "-Wextra", "-Werror")
_COMPILE_OURS = (CROSS_GCC, *COMPILE_FLAGS, *_STRICT, "-Iharness/include")


@dataclass(frozen=True)
class Firmware:
    flash_bytes: int
    """Code, constants and initial data, with the library code that they use."""
    ram_bytes: int
    """Static data, initialised or not."""
    heap_symbols: tuple[str, ...]
    double_symbols: tuple[str, ...]
    warnings: str
    stack_limit_bytes: int
    harness_elf: Path
    """To flash as it is."""
    engine_bin: Path
    """To flash at layout.ENGINE_HEADER."""
    engine_elf: Path
    """For a debugger or disassembler; the linker's map is beside it."""
    meter_plugin: Path
    harness_symbols: SymbolTable = field(repr=False)
    engine_symbols: SymbolTable = field(repr=False)


def build_firmware(
    engine_dir: Path,
    work_dir: Path,
    *,
    stack_limit_bytes: int,
    wrap: process.Wrap = list,
    timeout_s: float = BUILD_TIMEOUT_S,
) -> Firmware:
    """Build in a new folder under `work_dir`. `timeout_s` is for the engine's part."""
    if not 0 < stack_limit_bytes <= ENGINE_STACK.size_bytes or stack_limit_bytes % 8:
        raise ValueError(f"the stack must be a multiple of 8 up to {ENGINE_STACK.size_bytes} bytes")
    sources = read_sources(engine_dir)
    folder = _stage(sources, work_dir)

    # Ours first: once that builds, the compiler works, and what fails next is the engine.
    ours = Toolchain(folder, wrap, HarnessError, time.monotonic() + BUILD_TIMEOUT_S + timeout_s)
    ours.run([*_COMPILE_OURS, "-c", "harness/runtime/abort.c", "-o", "abort.o"])

    theirs = Toolchain(folder, wrap, BuildError, time.monotonic() + timeout_s)
    warnings = _build_engine(theirs, [Path("engine", file) for file in sources])
    symbols = read_symbols(theirs, "engine.elf")
    image = read_image((folder / "engine.elf").read_bytes(), symbols)
    members = linkage.linked_members((folder / "engine.map").read_text(errors="replace"))
    heap_symbols = linkage.heap_symbols(symbols, members)
    packed = image.pack(stack_limit_bytes, _HEAP_BYTES if heap_symbols else 0)
    (folder / "engine.bin").write_bytes(packed)

    _build_harness(ours)
    _build_meter(ours)
    process.hand_over(folder)

    return Firmware(
        flash_bytes=image.flash_bytes,
        ram_bytes=image.ram_bytes,
        heap_symbols=heap_symbols,
        double_symbols=linkage.double_symbols(symbols, members),
        warnings=warnings,
        stack_limit_bytes=stack_limit_bytes,
        harness_elf=folder / "harness.elf",
        engine_bin=folder / "engine.bin",
        engine_elf=folder / "engine.elf",
        meter_plugin=folder / "meter.so",
        harness_symbols=read_symbols(ours, "harness.elf"),
        engine_symbols=symbols,
    )


def _stage(sources: Mapping[Path, bytes], work_dir: Path) -> Path:
    """Copy all that the compilers read, since the wrapped user may not reach the originals."""
    try:
        folder = process.make_folder(work_dir, "firmware-")
        for part in ("include", "link", "runtime", "src"):
            shutil.copytree(HARNESS_DIR / part, folder / "harness" / part)
        shutil.copytree(METER_DIR, folder / "meter")
        for copied in folder.rglob("*/"):
            copied.chmod(0o755)  # The originals may be read-only.
    except OSError as error:
        raise HarnessError(f"cannot copy the harness to {work_dir}: {error}") from error
    try:
        for file, content in sources.items():
            copy = folder / "engine" / file
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    except OSError as error:
        blame = BuildError if error.errno == errno.ENAMETOOLONG else HarnessError
        raise blame(f"cannot copy the engine to {work_dir}: {error}") from error
    process.hand_over(folder)
    return folder


def _files(tools: Toolchain, pattern: str) -> list[str]:
    return sorted(str(path.relative_to(tools.folder)) for path in tools.folder.glob(pattern))


def _build_harness(tools: Toolchain) -> None:
    link = [flag for flag in LINK_FLAGS if flag not in COMPILE_FLAGS]
    link += ["-Lharness/link", "-Tharness.ld", "-o", "harness.elf"]
    tools.run([*_COMPILE_OURS, "-mgeneral-regs-only", *_files(tools, "harness/src/*.[cS]"), *link])


def _build_meter(tools: Toolchain) -> None:
    flags = ["-std=gnu11", "-O2", *_STRICT, "-shared", "-fPIC", "-fvisibility=hidden"]
    tools.run([HOST_GCC, *flags, *_files(tools, "meter/*.c"), "-o", "meter.so"])


def _build_engine(tools: Toolchain, files: list[Path]) -> str:
    """Returns the warnings."""
    header_dirs = sorted({"engine"} | {str(file.parent) for file in files if file.suffix == ".h"})
    compile_only = [CROSS_GCC, *COMPILE_FLAGS, "-Wall", "-Wextra", "-Wdouble-promotion", "-c"]
    compile_only += ["-Iharness/include", *(f"-iquote{folder}" for folder in header_dirs)]
    messages, objects = [], []
    for index, file in enumerate(file for file in files if file.suffix == ".c"):
        objects.append(f"engine-{index}.o")
        messages.append(_compile(tools, [*compile_only, str(file), "-o", objects[-1]]))
        if sum((tools.folder / name).stat().st_size for name in objects) > MAX_FILE_BYTES:
            raise BuildError(f"the object files take more than {MAX_FILE_BYTES} bytes")

    link = [CROSS_GCC, *LINK_FLAGS, "--specs=nosys.specs", "-Lharness/link", "-Tengine.ld"]
    link += [f"-Wl,--require-defined={name}" for name in ENTRY_POINTS]
    link += [*objects, "abort.o", "-lm", "-Wl,-Map=engine.map", "-o", "engine.elf"]
    messages.append(tools.run(link))
    return "\n".join(filter(None, messages))[:MESSAGE_BYTES]


def _compile(tools: Toolchain, argv: list[str]) -> str:
    try:
        return tools.run(argv)
    except BuildError:
        # Again without warnings, which could push the error out of the bounded message.
        tools.run([*argv, "-w", "-fmax-errors=10"])
        raise
