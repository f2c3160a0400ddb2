"""The peer: curved high-order triangles in NGSolve, with stabilised implicit-explicit BDF.

A step is one complex Helmholtz solve, statically condensed and factorised once. The peer is given
exact starting values for nothing, and is not charged for starting Python or NGSolve.
"""

import math
import socket
import time
from dataclasses import dataclass
from typing import Any

import ngsolve as ng
import numpy as np
from netgen.occ import Circle, OCCGeometry

from chbench.client import PointSet
from chbench.quadrature import Quadrature
from chharness.instance import Instance
from chharness.question import Question

_NUMPY_NAMES = {"sub": "subtract", "mul": "multiply"}


@dataclass(frozen=True)
class Settings:
    degree: int
    spacing: float  # the mesh size over the degree, in outer radii
    curvature: float  # elements to a radius of curvature
    order: int
    steps: int
    stabiliser: float


@dataclass(frozen=True)
class PeerRun:
    settings: Settings
    unknowns: int
    error: float
    cpu_s: float


def run_peer(question: Question, connection: socket.socket, settings: Settings) -> PeerRun:
    ng.SetNumThreads(1)
    ng.ngsglobals.msg_level = 0
    instance, order = question.instance, settings.order
    start = time.process_time()
    mesh = _mesh(instance, settings)
    space = ng.H1(mesh, order=settings.degree, complex=True)
    inside = Quadrature(space, ng.VOL, 2 * settings.degree)
    edge = Quadrature(space, ng.BND, 2 * settings.degree + 2)
    interior = PointSet(connection, 0, inside.points)
    boundary = PointSet(connection, 1, _onto_circles(instance, edge.points))

    # In units of eps^2 / M:  gamma + S L + L^2 = (L + shift)(L + conj shift),  L = -eps^2 lap.
    step, unit = instance.duration / settings.steps, instance.final_time / instance.duration
    gamma = sum(1 / j for j in range(1, order + 1)) / step
    stabiliser = min(settings.stabiliser, 1.99 * math.sqrt(gamma))
    shift = complex(stabiliser / 2, math.sqrt(gamma - stabiliser**2 / 4))
    inverse = _helmholtz_inverse(space, instance.epsilon, shift)
    setup_s = time.process_time() - start

    # A ring buffer: the state of step n is row n % order.
    history = np.array([_exact(instance, inside.points, n * step * unit) for n in range(order)])
    back = np.arange(1, order + 1)
    extrapolate = np.array([(-1) ** (j + 1) * math.comb(order, j) for j in range(1, order + 1)])
    weights = np.array([extrapolate, extrapolate / back / step])
    result, right = ng.GridFunction(space), ng.GridFunction(space).vec
    psi = result.vec.FV().NumPy()
    start = time.process_time()
    for n in range(order, settings.steps + 1):
        now = instance.final_time * n / settings.steps
        guess, lag = weights[:, np.argsort((n - back) % order)] @ history
        if not abs(guess[::97]).max() < 10:
            return PeerRun(settings, space.ndof, math.inf, math.inf)
        c_flux, mu_flux = instance.epsilon**2 * boundary.fluxes(now)
        first = inside.load(lag + unit * interior.forcing(now)) + edge.load(mu_flux)
        second = inside.load(guess * (1 + stabiliser - guess * guess)) + edge.load(c_flux)
        right.FV().NumPy()[:] = first - shift * second
        result.vec.data = inverse * right  # mu - shift c
        history[n % order] = inside.values(psi.imag / -shift.imag)
    answer = _evaluate(result, np.array(question.points)).imag / -shift.imag
    cpu_s = setup_s + time.process_time() - start
    return PeerRun(settings, space.ndof, question.error(answer.tolist()), cpu_s)


def _mesh(instance: Instance, settings: Settings) -> Any:
    size = settings.degree * settings.spacing * instance.outer_radius
    hole = Circle((instance.hole_x, instance.hole_y), instance.hole_radius).Face()
    geometry = OCCGeometry(Circle((0, 0), instance.outer_radius).Face() - hole, dim=2)
    mesh = ng.Mesh(
        geometry.GenerateMesh(maxh=size, curvaturesafety=settings.curvature, grading=0.5)
    )
    mesh.Curve(settings.degree)
    return mesh


def _helmholtz_inverse(space: Any, epsilon: float, shift: complex) -> Any:
    u, v = space.TnT()
    form = ng.BilinearForm(space, symmetric=True, condense=True)
    form += (epsilon**2 * ng.grad(u) * ng.grad(v) + shift * u * v) * ng.dx
    form.Assemble()
    skeleton = form.mat.Inverse(space.FreeDofs(coupling=True), inverse="sparsecholesky")
    identity = ng.IdentityMatrix(space.ndof, complex=True)
    extend, restrict = identity + form.harmonic_extension, identity + form.harmonic_extension_trans
    return extend @ skeleton @ restrict + form.inner_solve


def _onto_circles(instance: Instance, points: np.ndarray) -> np.ndarray:
    """Curved elements miss the circles by more than the oracles allow."""
    z, hole = points @ [1, 1j], complex(instance.hole_x, instance.hole_y)
    outer = instance.outer_radius - abs(z) < abs(z - hole) - instance.hole_radius
    centre = np.where(outer, 0, hole)
    radius = np.where(outer, instance.outer_radius, instance.hole_radius)
    z = centre + radius * (z - centre) / abs(z - centre)
    return np.column_stack((z.real, z.imag))


def _exact(instance: Instance, points: np.ndarray, now: float) -> np.ndarray:
    leaves = {"x": points[:, 0], "y": points[:, 1], "t": now}
    values: list[Any] = []
    for name, left, right, number in instance.solution.operations:
        if name == "number" or name in leaves:
            values.append(leaves.get(name, number))
        elif name == "pow":
            values.append(values[left] ** number)
        else:
            function = getattr(np, _NUMPY_NAMES.get(name, name))
            values.append(function(*(values[left], values[right])[: function.nin]))
    return np.broadcast_to(values[-1], len(points))


def _evaluate(function: Any, points: np.ndarray) -> np.ndarray:
    found = function.space.mesh(points[:, 0].copy(), points[:, 1].copy())
    if (found["nr"] < 0).any():
        return np.full(len(points), math.inf * 1j)  # The mesh is too coarse to cover the ring.
    return np.asarray(function(found)).ravel()
