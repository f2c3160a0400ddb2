"""Tells, without any inference, that a graph has no structure to use. Most graphs have none."""

from pytensor.assumptions.inference import has_user_rule
from pytensor.assumptions.knowledge import TAGS, is_matrix
from pytensor.assumptions.marker import Marker
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import HasInnerGraph
from pytensor.tensor.basic import AllocDiag, ARange, Eye
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.linalg.constructors import BlockDiagonal
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.linalg.decomposition.eigen import Eig, Eigh
from pytensor.tensor.linalg.decomposition.lu import LU
from pytensor.tensor.linalg.decomposition.qr import QR
from pytensor.tensor.linalg.decomposition.svd import SVD
from pytensor.tensor.linalg.products import Expm, KroneckerProduct

# `tril` starts from `ARange`. Symmetry needs no source, as in `x + x.T`, and `Eig` can use it.
_SOURCES = (
    *(Marker, Eye, AllocDiag, ARange, KroneckerProduct, BlockDiagonal),
    *(Cholesky, LU, QR, SVD, Eigh, Eig, Expm),
)


def stated_by_tags(var: Variable) -> dict[str, bool]:
    return {tag: True for tag, _ in TAGS if getattr(var.tag, tag, None) is True}


def has_source_of_facts(fgraph: FunctionGraph) -> bool:
    for node in fgraph.apply_nodes:
        op = node.op.core_op if isinstance(node.op, Blockwise) else node.op
        if isinstance(op, _SOURCES) or has_user_rule(op):
            return True
        if isinstance(op, HasInnerGraph) and has_source_of_facts(op.fgraph):
            return True
    matrices = filter(is_matrix, fgraph.variables)
    return any(isinstance(var, Constant) or stated_by_tags(var) for var in matrices)
