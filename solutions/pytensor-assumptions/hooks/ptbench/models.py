"""Models as a textbook writes them, and as an expert would in SciPy. Their inputs are simulated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.tensor.linalg import inv, kron, slogdet, solve
from scipy import linalg

Assume = Callable[..., Any]


@dataclass(frozen=True)
class Model:
    shapes: Sequence[tuple[int, ...]]
    graph: Callable[..., list[Any]]
    by_hand: Callable[..., list[Any]]
    definite: Sequence[int] = ()  # The inputs that are positive definite.

    def values(self) -> list[Any]:
        rng = np.random.default_rng(0)
        values = [np.asarray(rng.normal(size=shape)) for shape in self.shapes]
        for index in self.definite:
            root = values[index]
            values[index] = root @ root.T / len(root) + np.eye(len(root))
        return values


def _factor(matrix: Any, overwrite: bool = True) -> Any:
    # A symmetric matrix is its own transpose, which LAPACK takes with no copy.
    return linalg.cholesky(matrix.T, lower=True, overwrite_a=overwrite, check_finite=False)


def _whiten(factor: Any, b: Any) -> Any:
    return linalg.solve_triangular(factor, b, lower=True, check_finite=False)


def _solve(factor: Any, b: Any) -> Any:
    return linalg.cho_solve((factor, True), b, check_finite=False)


def _log_det(factor: Any) -> Any:
    return 2 * np.log(factor.diagonal()).sum()


def _process(assume: Assume, x: Any, y: Any, log_noise: Any) -> list[Any]:
    kernel = pt.exp(-0.5 * (x[:, None] - x) ** 2)
    covariance = assume(kernel + pt.exp(log_noise) * pt.eye(x.shape[0]), positive_definite=True)
    return [-0.5 * (y @ solve(covariance, y) + slogdet(covariance)[1])]


def _process_by_hand(x: Any, y: Any, log_noise: Any) -> list[Any]:
    covariance = np.subtract.outer(x, x)
    covariance *= covariance
    covariance *= -0.5
    np.exp(covariance, out=covariance)
    covariance.flat[:: len(x) + 1] += np.exp(log_noise)
    factor = _factor(covariance)
    white = _whiten(factor, y)
    return [-0.5 * (white @ white + _log_det(factor))]


def _kalman(assume: Assume, p: Any, f: Any, h: Any, q: Any, r: Any, x: Any, z: Any) -> list[Any]:
    p = f @ assume(p, positive_definite=True) @ f.mT + pt.diag(pt.exp(q))
    x = f @ x
    s, innovation = h @ p @ h.mT + pt.diag(pt.exp(r)), z - h @ x
    gain = solve(s, h @ p).mT
    likelihood = -0.5 * (innovation @ solve(s, innovation) + slogdet(s)[1])
    return [x + gain @ innovation, p - gain @ (h @ p), likelihood]


def _kalman_by_hand(p: Any, f: Any, h: Any, q: Any, r: Any, x: Any, z: Any) -> list[Any]:
    p, x = f @ p @ f.T, f @ x
    p.flat[:: len(p) + 1] += np.exp(q)
    hp = h @ p
    s = hp @ h.T
    s.flat[:: len(s) + 1] += np.exp(r)
    factor = _factor(s)
    root, white = _whiten(factor, hp), _whiten(factor, z - h @ x)
    return [x + root.T @ white, p - root.T @ root, -0.5 * (white @ white + _log_det(factor))]


def _hierarchical(assume: Assume, z: Any, y: Any, log_noise: Any, log_prior: Any) -> list[Any]:
    """The marginal likelihood of a mixed model, by Woodbury's identity."""
    noise, prior = pt.diag(pt.exp(log_noise)), pt.diag(pt.exp(log_prior))
    precision = inv(prior) + z.mT @ inv(noise) @ z
    projected = z.mT @ solve(noise, y)
    squares = y @ solve(noise, y) - projected @ solve(precision, projected)
    return [-0.5 * (squares + slogdet(noise)[1] + slogdet(prior)[1] + slogdet(precision)[1])]


def _hierarchical_by_hand(z: Any, y: Any, log_noise: Any, log_prior: Any) -> list[Any]:
    weights = np.exp(-0.5 * log_noise)
    z, y = z * weights[:, None], y * weights
    precision = z.T @ z
    precision.flat[:: len(precision) + 1] += np.exp(-log_prior)
    factor = _factor(precision)
    white = _whiten(factor, z.T @ y)
    return [-0.5 * (y @ y - white @ white + log_noise.sum() + log_prior.sum() + _log_det(factor))]


def _grid(assume: Assume, a: Any, b: Any, y: Any) -> list[Any]:
    covariance = kron(*(assume(part, positive_definite=True) for part in (a, b)))
    cost = y @ solve(covariance, y) + slogdet(covariance)[1]
    return [cost, *pytensor.grad(cost, [a, b])]


def _grid_by_hand(a: Any, b: Any, y: Any) -> list[Any]:
    n, m = len(a), len(b)
    of_a, of_b = _factor(a, overwrite=False), _factor(b, overwrite=False)
    x = _solve(of_b, _solve(of_a, y.reshape(n, m)).T).T
    cost = y @ x.ravel() + m * _log_det(of_a) + n * _log_det(of_b)
    return [
        cost,
        m * _solve(of_a, np.eye(n)) - x @ b @ x.T,
        n * _solve(of_b, np.eye(m)) - x.T @ a @ x,
    ]


MODELS = {
    "Gaussian process": Model([(1000,), (1000,), ()], _process, _process_by_hand),
    "Kalman step": Model(
        [(200, 200), (200, 200), (100, 200), (200,), (100,), (200,), (100,)],
        _kalman,
        _kalman_by_hand,
        definite=[0],
    ),
    "hierarchical model": Model(
        [(2000, 200), (2000,), (2000,), (200,)], _hierarchical, _hierarchical_by_hand
    ),
    "Kronecker gradient": Model([(40, 40), (50, 50), (2000,)], _grid, _grid_by_hand, [0, 1]),
}
