"""Values at quadrature points and integrals against the basis, as a few matrix products.

NGSolve's shape functions depend on an element only through the order of its vertex numbers, so
elements of one order share a table, and BLAS does what a loop over elements would.
"""

from typing import Any

import ngsolve as ng
import numpy as np


class Quadrature:
    def __init__(self, space: Any, region: Any, degree: int) -> None:
        """`region` is ng.VOL or ng.BND."""
        mesh, volume = space.mesh, region == ng.VOL
        rule = ng.IntegrationRule(ng.TRIG if volume else ng.SEGM, degree)
        mapped = mesh.MapToAllElements(rule, region)
        jacobian = ng.specialcf.JacobianMatrix(2, 2 if volume else 1)
        measure = ng.Norm(ng.Det(jacobian) if volume else jacobian)(mapped).reshape(-1, len(rule))
        points = ng.CF((ng.x, ng.y))(mapped).reshape(-1, len(rule), 2)

        kinds: dict[tuple[int, ...], list[Any]] = {}
        for element in mesh.Elements(region):
            numbers = [vertex.nr for vertex in element.vertices]
            kind = tuple(sorted(range(len(numbers)), key=numbers.__getitem__))
            kinds.setdefault(kind, []).append(ng.ElementId(region, element.nr))
        elements = [element for group in kinds.values() for element in group]
        order = [element.nr for element in elements]
        ends = np.cumsum([len(group) for group in kinds.values()])
        self._groups = [
            (slice(end - len(group), end), _shape_table(space.GetFE(group[0]), rule))
            for group, end in zip(kinds.values(), ends, strict=True)
        ]
        self._dofs = np.array([space.GetDofNrs(element) for element in elements])
        self._size = space.ndof
        self._weights = measure[order] * np.array(rule.weights)
        self.points = points[order].reshape(-1, 2)

    def values(self, coefficients: np.ndarray) -> np.ndarray:
        local, result = coefficients[self._dofs], np.empty(self._weights.shape)
        for rows, table in self._groups:
            np.matmul(local[rows], table.T, out=result[rows])
        return result.ravel()

    def load(self, values: np.ndarray) -> np.ndarray:
        weighted = values.reshape(self._weights.shape) * self._weights
        local = np.empty(self._dofs.shape)
        for rows, table in self._groups:
            np.matmul(weighted[rows], table, out=local[rows])
        return np.bincount(self._dofs.ravel(), local.ravel(), self._size)


def _shape_table(element: Any, rule: Any) -> np.ndarray:
    return np.array([element.CalcShape(*point).NumPy().copy() for point in rule.points])
