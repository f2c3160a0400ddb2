"""Marks the cotangents of the parts of a `kron` or a `block_diag`.

A pullback sees one `Op`, so it must work from the cotangent of the whole, at full size. Only when
the graph is compiled does it show that this cotangent is, say, an outer product, from which that of
a part is cheap to get.
"""

from collections.abc import Sequence

from pytensor.assumptions.marker import Marker
from pytensor.graph.basic import Apply
from pytensor.graph.replace import _vectorize_node
from pytensor.tensor import TensorVariable


class PartCotangent(Marker):
    """Its inputs are the cotangent of one part, that of the whole, and the parts."""

    __props__ = ("is_kronecker", "index")

    def __init__(self, is_kronecker: bool, index: int) -> None:
        super().__init__()
        self.is_kronecker, self.index = is_kronecker, index


@_vectorize_node.register(PartCotangent)
def _vectorize(op: PartCotangent, node: Apply, *inputs: TensorVariable) -> list[TensorVariable]:
    return [op(*inputs) if all(x.type.ndim == 2 for x in inputs) else inputs[0]]


def mark_cotangents(
    of_parts: Sequence[TensorVariable],
    of_whole: TensorVariable,
    parts: Sequence[TensorVariable],
    is_kronecker: bool,
) -> list[TensorVariable]:
    if not all(getattr(x.type, "ndim", None) == 2 for x in (of_whole, *parts)):
        return list(of_parts)
    return [
        PartCotangent(is_kronecker, index)(cotangent, of_whole, *parts)
        if isinstance(cotangent, TensorVariable)
        else cotangent
        for index, cotangent in enumerate(of_parts)
    ]
