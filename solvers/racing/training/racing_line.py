"""How sharply the gentlest line round a circuit bends."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from racegame.records import Array


def line_curvatures_per_m(centre_per_m: Array, step_m: float, reach_m: float) -> Array:
    """Of the closed line of least squared curvature that stays within `reach_m` of the centre.

    To first order, a line at offset n from a centre of curvature k has curvature k + k^2 n + n''.
    The bounds are a logarithmic barrier, which fades with each step of Newton's method.
    """
    count = len(centre_per_m)
    following = sparse.eye_array(count, k=1) + sparse.eye_array(count, k=1 - count)
    second_difference = (following + following.T - 2 * sparse.eye_array(count)) / step_m**2
    bending = (second_difference + sparse.diags_array(centre_per_m**2)).tocsr()
    stiffness, offsets_m = bending.T @ bending, np.zeros(count)
    for weight in np.geomspace(1e-4, 1e-9, 40):
        left, right = 1 / (reach_m - offsets_m), 1 / (reach_m + offsets_m)
        slopes = bending.T @ (centre_per_m + bending @ offsets_m) + weight * (left - right)
        bends = stiffness + sparse.diags_array(weight * (left**2 + right**2))
        steps_m = -spsolve(bends.tocsc(), slopes)
        offsets_m += steps_m / max(1, 1.2 * np.max([steps_m * left, -steps_m * right]))
    return np.asarray(centre_per_m + bending @ offsets_m)
