"""Load and save assemblies."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..assembly import toFusedCAF
from .errors import ExchangeError
from .from_assembly import roots_of
from .model import Instance
from .native import read_native, write_native
from .occt import exact_session
from .scaling import in_other_unit
from .step_read import read_step
from .step_write import StepOptions, step_text
from .to_assembly import Node, assembly_of
from .units import millimetres_in
from .xcaf_read import DocumentReader

if TYPE_CHECKING:
    from ...assembly import Assembly

FORMATS = ("STEP", "XML", "XBF")


def format_of(path: str | os.PathLike[str]) -> str:
    """The extension, as the name of a format."""
    extension = os.fspath(path).rpartition(".")[2].upper()
    return "STEP" if extension in ("STP", "P21") else extension


def load_assembly(
    cls: type[Node],
    path: str | os.PathLike[str],
    file_format: str | None,
    unit: str,
    encoding: str | None,
) -> Node:
    source, unit_mm = Path(path), millimetres_in(unit)
    file_format = format_of(path) if file_format is None else file_format
    if file_format not in FORMATS:
        raise ValueError(f"{source}: unknown format; set importType to one of {', '.join(FORMATS)}")
    with _naming_the_file(source), exact_session():
        if source.stat().st_size == 0:
            raise ExchangeError("the file is empty; copy or export it again")
        if file_format == "STEP":
            roots = read_step(source, unit_mm, encoding)
        else:
            roots = read_native(source, file_format, unit_mm)
        if not roots:
            raise ExchangeError("the file holds no shape, or only a cycle of assemblies")
        return assembly_of(cls, roots)


def save_assembly(
    assembly: Assembly,
    path: str | os.PathLike[str],
    file_format: str,
    mode: str,
    unit: str,
    file_unit: str | None,
    options: dict[str, Any],
) -> None:
    file_unit = file_unit or unit
    scale = millimetres_in(unit) / millimetres_in(file_unit)
    target = Path(path)
    with _naming_the_file(target), exact_session(), _replacing(target) as partial:
        if file_format == "STEP":
            roots = _fused(assembly, options) if mode == "fused" else roots_of(assembly)
            pcurves, precision = (
                options.get("write_pcurves", True),
                options.get("precision_mode", 0),
            )
            text = step_text(roots, target.name, StepOptions(file_unit, scale, pcurves, precision))
            partial.write_bytes(text.encode("ascii"))
        else:
            roots = in_other_unit(roots_of(assembly), scale)
            write_native(roots, partial, file_format, millimetres_in(file_unit))


def saves_in_old_layout(
    assembly: Assembly,
    path: str | os.PathLike[str],
    file_format: str | None,
    mode: str,
    options: dict[str, Any],
) -> bool:
    """Whether `save` can use the old STEP writer, which knows no part name, sub-shape or unit."""
    return (
        (file_format or format_of(path)) == "STEP"
        and mode == "default"
        and isinstance(path, str)
        and not options.keys() & {"unit", "outputUnit"}
        and not any(node.subshapes or node.partName is not None for _, node in assembly.traverse())
    )


def _fused(assembly: Assembly, options: dict[str, Any]) -> list[Instance]:
    _, document = toFusedCAF(assembly, options.get("glue", False), options.get("fuzzy_tol"))
    return DocumentReader(document).roots()


@contextmanager
def _naming_the_file(path: Path) -> Iterator[None]:
    try:
        yield
    except ExchangeError as error:
        raise ExchangeError(f"{path}: {error}") from None
    except Exception as error:
        # OpenCascade's exceptions have no common base in Python.
        if not type(error).__module__.startswith("OCP"):
            raise
        reason = f"{type(error).__name__} {error}".strip()
        raise ExchangeError(f"{path}: OpenCascade failed on damaged data ({reason})") from error


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A new file that takes the place of `path` once it is whole."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        code = errno.EISDIR if target.is_dir() else errno.EACCES
        raise OSError(code, os.strerror(code), str(path))
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.touch(exist_ok=False)
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        if error.errno is None:
            raise OSError(f"{path}: {error}") from None
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
