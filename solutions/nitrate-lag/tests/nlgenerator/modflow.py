"""Steady flow and step responses from MODFLOW 6. Lengths are in metres, and times in years."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Cell = tuple[int, int, int]

PROGRAM = "/opt/modflow/bin/mf6"
# A last step of this length reaches the steady state.
_FOREVER_YEARS = 1e9
_RECORD_HEADER_BYTES = 52
# MODFLOW takes each kind of porosity as a share of its own part of the ground. Any split will do.
_IMMOBILE_VOLUME = 0.5


@dataclass(frozen=True)
class Flow:
    """Arrays are by layer, row and column. `inflows` are named sets of cells, with their m³/y."""

    cell_size_m: tuple[float, float]
    thickness_m: Array
    conductivity: Array
    vertical_conductivity: Array
    porosity: Array
    outlets: Sequence[Cell]
    inflows: dict[str, dict[Cell, float]]
    active: NDArray[np.bool_] = field(default_factory=lambda: np.array(True))


@dataclass(frozen=True)
class ImmobileWater:
    """Its share of the ground's volume, and the time in which it takes on what flows past."""

    porosity: float
    exchange_years: float


@dataclass(frozen=True)
class Tracer:
    """From time 0, the water of the inflow named `source` has a concentration of 1."""

    source: str
    decay_per_year: Array | None = None
    dispersivity_m: float = 0
    immobile: ImmobileWater | None = None


def step_responses(flow: Flow, tracers: Sequence[Tracer], steps_years: Sequence[int]) -> Array:
    """By tracer, year, layer, row and column. One more year at the end is the steady state."""
    steps = [*steps_years, _FOREVER_YEARS]
    files = _simulation(len(tracers), steps) | _flow_model(flow, tracers)
    for number, tracer in enumerate(tracers):
        files |= _transport_model(f"t{number}", flow, tracer)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="ascii")
        run = subprocess.run([PROGRAM], cwd=folder, capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(f"MODFLOW failed: {run.stdout[-2000:]}{run.stderr[-2000:]}")
        shape = flow.thickness_m.shape
        saved = np.stack([_read(folder / f"t{n}.ucn", shape) for n in range(len(tracers))])
    # Within a step of several years, the response rises evenly.
    rise = np.diff(saved, axis=1, prepend=0)
    years = np.array([*steps_years, 1])
    return np.cumsum(np.repeat(rise / years[:, None, None, None], years, axis=1), axis=1)


def _read(path: Path, shape: tuple[int, ...]) -> Array:
    record = np.dtype([("header", f"V{_RECORD_HEADER_BYTES}"), ("layer", "<f8", shape[1:])])
    return np.fromfile(path, record)["layer"].reshape(-1, *shape)


def _simulation(tracer_count: int, steps_years: Sequence[float]) -> dict[str, str]:
    names = [f"t{number}" for number in range(tracer_count)]
    models = ["GWF6 flow.nam flow", *(f"GWT6 {name}.nam {name}" for name in names)]
    solvers = ["IMS6 flow.ims flow", *(f"IMS6 {name}.ims {name}" for name in names)]
    return {
        "mfsim.nam": _block("TIMING", "TDIS6 time.tdis")
        + _block("MODELS", *models)
        + _block("EXCHANGES", *(f"GWF6-GWT6 link.exg flow {name}" for name in names))
        + _block("SOLUTIONGROUP 1", *solvers),
        "time.tdis": _block("DIMENSIONS", f"NPER {len(steps_years)}")
        + _block("PERIODDATA", *(f"{years} 1 1" for years in steps_years)),
        "link.exg": "",
    }


def _flow_model(flow: Flow, tracers: Sequence[Tracer]) -> dict[str, str]:
    layers, rows, columns = shape = flow.thickness_m.shape
    sources = list(dict.fromkeys(tracer.source for tracer in tracers))
    inflows = [
        " ".join([_cell(cell), repr(float(rate)), *(str(int(name == it)) for it in sources)])
        for name, rates in flow.inflows.items()
        for cell, rate in rates.items()
    ]
    packages = ("DIS6 grid.dis", "IC6 zero.ic", "NPF6 flow.npf", "CHD6 flow.chd")
    return {
        "flow.nam": _block("PACKAGES", *packages, "WEL6 flow.wel inflows"),
        "flow.ims": _solver("CG", closure=1e-9, outer_closure=1e-7),
        "grid.dis": _block("OPTIONS", "NOGRB")
        + _block("DIMENSIONS", f"NLAY {layers}", f"NROW {rows}", f"NCOL {columns}")
        + _grid_data(
            delr=flow.cell_size_m[0],
            delc=flow.cell_size_m[1],
            top=0,
            botm=-flow.thickness_m.cumsum(axis=0),
            idomain=np.broadcast_to(flow.active, shape).astype(int),
        ),
        "zero.ic": _grid_data(strt=0),
        "flow.npf": _grid_data(icelltype=0, k=flow.conductivity, k33=flow.vertical_conductivity),
        "flow.chd": _stresses([f"{_cell(cell)} 0" for cell in flow.outlets]),
        "flow.wel": _block("OPTIONS", f"AUXILIARY {' '.join(sources)}") + _stresses(inflows),
    }


def _transport_model(name: str, flow: Flow, tracer: Tracer) -> dict[str, str]:
    porosity = flow.porosity / (1 - _IMMOBILE_VOLUME) if tracer.immobile else flow.porosity
    decay = {} if tracer.decay_per_year is None else {"decay": tracer.decay_per_year}
    options = _block("OPTIONS", "FIRST_ORDER_DECAY") if decay else ""
    # The problem is linear, but MODFLOW gets decay right only in a further outer iteration.
    outer_closure = 1e-9 if decay else 10.0
    packages = {
        # Unlike TVD, this scheme is linear, so responses add up exactly.
        "adv": _block("OPTIONS", "SCHEME UPSTREAM"),
        "mst": options + _grid_data(porosity=porosity, **decay),
        "ssm": _block("SOURCES", f"inflows AUX {tracer.source}"),
        "oc": _block("OPTIONS", f"CONCENTRATION FILEOUT {name}.ucn")
        + _block("PERIOD 1", "SAVE CONCENTRATION ALL"),
    }
    if tracer.dispersivity_m:
        spreading = _grid_data(alh=tracer.dispersivity_m, ath1=0)
        packages["dsp"] = _block("OPTIONS", "XT3D_OFF") + spreading
    if immobile := tracer.immobile:
        # MODFLOW wants decay in both kinds of water or in neither, so this one's rates are 0.
        packages["ist"] = options + _grid_data(
            volfrac=_IMMOBILE_VOLUME,
            porosity=immobile.porosity / _IMMOBILE_VOLUME,
            zetaim=immobile.porosity / immobile.exchange_years,
            **({"decay": 0, "decay_sorbed": 0} if decay else {}),
        )
    listed = (f"{kind.upper()}6 {name}.{kind}" for kind in packages)
    return {f"{name}.{kind}": text for kind, text in packages.items()} | {
        f"{name}.nam": _block("PACKAGES", "DIS6 grid.dis", "IC6 zero.ic", *listed),
        f"{name}.ims": _solver("BICGSTAB", closure=1e-11, outer_closure=outer_closure),
    }


def _solver(method: str, closure: float, outer_closure: float) -> str:
    outer = _block("NONLINEAR", f"OUTER_DVCLOSE {outer_closure}", "OUTER_MAXIMUM 20")
    inner = (f"INNER_DVCLOSE {closure}", "INNER_RCLOSE 1", f"LINEAR_ACCELERATION {method}")
    return outer + _block("LINEAR", "INNER_MAXIMUM 500", *inner)


def _stresses(lines: Sequence[str]) -> str:
    return _block("DIMENSIONS", f"MAXBOUND {len(lines)}") + _block("PERIOD 1", *lines)


def _cell(cell: Cell) -> str:
    return " ".join(str(index + 1) for index in cell)


def _grid_data(**arrays: float | Array | NDArray[np.int_]) -> str:
    lines = []
    for name, values in arrays.items():
        if np.ptp(values) == 0:
            lines += [name, f"CONSTANT {np.ravel(values)[0]}"]
        else:
            lines += [name, "INTERNAL", *map(repr, np.ravel(values).tolist())]
    return _block("GRIDDATA", *lines)


def _block(title: str, *lines: str) -> str:
    return "\n".join([f"BEGIN {title}", *lines, f"END {title.split()[0]}", ""])
