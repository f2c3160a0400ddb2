"""What the reference does beyond the instruction. test_reference.py runs this with it installed."""

import doctest
import resource
from functools import reduce

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor import assumptions
from pytensor.assumptions import DIAGONAL, POSITIVE_DEFINITE, assume, check_assumption
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import Mode
from pytensor.graph.replace import vectorize_graph
from pytensor.graph.rewriting.utils import rewrite_graph
from pytensor.tensor.basic import alloc_diag
from pytensor.tensor.linalg import block_diag, cholesky, det, kron, slogdet, solve
from scipy import linalg

PYTHON = Mode("py", "fast_run")
RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def failed_rewrites_raise():
    with pytensor.config.change_flags(on_opt_error="raise"):
        yield


def definite(order):
    root = RNG.normal(size=(order, order))
    return root @ root.T / order + np.eye(order)


def class_names(function):
    return [type(node.op).__name__ for node in function.maker.fgraph.apply_nodes]


@pytest.mark.parametrize("core_ndim", [2, 3, 4])
def test_a_transpose_is_followed_out_of_a_vectorized_inner_graph(core_ndim):
    core, other = (pt.tensor(shape=(3,) * core_ndim) for _ in range(2))
    flip = OpFromGraph([core], [core.mT])
    batch, others = (pt.tensor(shape=(3,) * (core_ndim + 1)) for _ in range(2))
    gram, mixed = vectorize_graph(
        [core @ flip(core), other @ flip(core)], {core: batch, other: others}
    )
    assert check_assumption(None, gram, assumptions.SYMMETRIC)
    assert not check_assumption(None, mixed, assumptions.SYMMETRIC)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
@pytest.mark.parametrize("name", ["det", "inv", "cholesky"])
def test_the_old_rewrites_of_a_diagonal_keep_the_type(name, dtype):
    entries, given = pt.matrix(dtype=dtype), np.array([[4, 100, 9]], dtype)
    output = getattr(pt.linalg, name)(alloc_diag(entries, axis1=-2, axis2=-1))
    rewritten = rewrite_graph(output, include=("canonicalize", "stabilize"))
    expected = getattr(np.linalg, name)(np.diag(given[0].astype(float)))
    np.testing.assert_allclose(rewritten.eval({entries: given}, mode=PYTHON)[0], expected, 1e-6)


def test_the_example_in_the_docstring_is_right():
    assert doctest.testmod(assumptions.marker) == (0, 4)


@pytest.mark.parametrize("lower", [True, False])
def test_a_determinant_reuses_the_users_factor_and_does_not_overflow(lower):
    x, value = pt.matrix(), 1e3 * definite(150)
    function = pytensor.function([x], [cholesky(x, lower=lower), slogdet(x)[1]], mode=PYTHON)
    assert class_names(function).count("Cholesky") == 1
    assert not {"Det", "SLogDet", "Dot", "Dot22"} & set(class_names(function))
    assert function(value)[1] == pytest.approx(np.linalg.slogdet(value)[1])


@pytest.mark.parametrize("logarithm", [lambda x: slogdet(x)[1], lambda x: pt.log(det(x))])
def test_the_gradient_of_a_log_determinant_does_not_overflow(logarithm):
    x, value = pt.matrix(), 1e3 * definite(150)
    gradient = pytensor.grad(logarithm(assume(x, positive_definite=True)), x)
    got = pytensor.function([x], gradient, mode=PYTHON)(value)
    np.testing.assert_allclose(got, np.linalg.inv(value), atol=1e-10)


def test_a_covariance_of_order_a_million_fits_in_memory():
    a, scale, y = pt.matrix(), pt.scalar(), pt.vector()
    covariance = kron(assume(a, positive_definite=True), pt.eye(100_000)) * pt.exp(scale)
    cost = y @ solve(covariance, y) + slogdet(covariance)[1]
    function = pytensor.function([a, scale, y], pytensor.grad(cost, [a, scale]), mode=PYTHON)
    value, table = definite(10), RNG.normal(size=(10, 100_000))
    of_a, of_scale = function(value, 0.0, table.ravel())
    solved = np.linalg.solve(value, table)
    np.testing.assert_allclose(of_a, 100_000 * np.linalg.inv(value) - solved @ solved.T, atol=1e-2)
    assert of_scale == pytest.approx(1e6 - (table * solved).sum(), rel=1e-6)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 2 << 20


@pytest.mark.parametrize("join", [kron, block_diag])
def test_second_derivatives_pass_through_the_marked_cotangents(join):
    a, b, direction = pt.matrix(shape=(2, 2)), definite(3), RNG.normal(size=(2, 2))
    first = pytensor.grad(slogdet(join(a, b))[1], a)
    second = pytensor.function([a], pytensor.grad((first * direction).sum(), a), mode=PYTHON)
    inverse = np.linalg.inv(value := definite(2))
    copies = 3 if join is kron else 1
    np.testing.assert_allclose(second(value), -copies * inverse @ direction.T @ inverse, rtol=1e-5)


def test_blocks_may_be_nested_deeply():
    blocks = [pt.matrix(shape=(1, 1)) for _ in range(60)]
    function = pytensor.function(blocks, slogdet(reduce(block_diag, blocks))[1], mode="NUMBA")
    assert function(*np.full((60, 1, 1), 2.0)) == pytest.approx(60 * np.log(2))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_numba_multiplies_a_matrix_by_its_transpose_in_any_layout(dtype):
    x = pt.matrix(dtype=dtype)
    function = pytensor.function([x], [x @ x.mT, x.mT @ x], mode="NUMBA")
    whole = RNG.normal(size=(6, 10)).astype(dtype)
    for value in (whole, whole.T, whole[::2, ::-3], whole[:1], whole[:, :1].copy(), whole[:0]):
        for got, expected in zip(function(value), (value @ value.T, value.T @ value), strict=True):
            np.testing.assert_allclose(got, expected, atol=1e-5)


def test_the_root_of_a_square_is_its_size():
    v = pt.vector()
    function = pytensor.function([v], cholesky(pt.diag(v**2)), mode=PYTHON)
    np.testing.assert_allclose(function([-2.0, 3.0]), np.diag([2.0, 3.0]))


def test_a_solution_can_be_updated_in_place():
    a, b = pt.matrix(), pt.vector()
    function = pytensor.function([a, b], pt.exp(solve(a, pt.tanh(b))), mode=PYTHON)
    np.testing.assert_allclose(function(np.eye(2), np.zeros(2)), np.ones(2))


@pytest.mark.parametrize("build", [pt.tril, lambda a: a @ a.mT + 1e-30 * pt.eye(a.shape[0])])
def test_a_determinant_overflows_only_where_its_value_does(build):
    value = det(build(a := pt.matrix()))
    logs = [2 * pt.log(pt.sqrt(value)), pt.log(value.copy()), pt.log(abs(value.copy()))]
    power = 1 if build is pt.tril else 2
    for log in logs:
        got = pytensor.function([a], log, mode=PYTHON)(10 * np.eye(400))
        assert got == pytest.approx(power * 400 * np.log(10))
    balanced = np.diag([10.0] * 400 + [0.1] * 400)
    assert pytensor.function([a], value, mode=PYTHON)(balanced) == pytest.approx(1, rel=1e-4)


def test_a_tag_outlives_a_merge():
    x = pt.matrix()
    untagged, tagged = x + 0.5, x + 0.5
    tagged.tag.lower_triangular = True
    for order in (1, -1):
        outputs = [cholesky(tagged @ tagged.mT), untagged.sum()][::order]
        assert "Cholesky" not in class_names(pytensor.function([x], outputs, mode=PYTHON))


def test_a_large_constant_is_judged_by_more_than_its_corner():
    data = RNG.normal(size=(40, 40))
    almost_lower = np.tril(data) + np.eye(40, k=39)
    for matrix, key, holds in (
        (np.linalg.qr(data)[0], assumptions.ORTHOGONAL, True),
        (data, assumptions.ORTHOGONAL, False),
        (definite(40), POSITIVE_DEFINITE, True),
        (np.tril(data)[:, :30], assumptions.LOWER_TRIANGULAR, True),
        (almost_lower, assumptions.LOWER_TRIANGULAR, False),
    ):
        assert check_assumption(None, pt.constant(matrix), key) == holds
    for divisor, is_diagonal in ((np.exp(data), True), (np.exp(data) * (almost_lower != 1), False)):
        assert check_assumption(None, pt.eye(40) / divisor, DIAGONAL) == is_diagonal


def test_a_transpose_is_known_through_a_vectorized_inner_graph():
    inner, x, batch = pt.matrix(), pt.matrix(), pt.tensor3()
    flip = pytensor.OpFromGraph([inner], [inner.mT])
    for product, holds in ((x @ flip(x), True), (x @ flip(x).mT, False)):
        batched = pytensor.graph.vectorize_graph(product, {x: batch})
        assert check_assumption(None, batched, assumptions.SYMMETRIC) == holds


def test_a_folded_number_keeps_its_facts():
    assert check_assumption(None, -pt.constant([[-1.0]]), assumptions.ORTHOGONAL)


def test_an_output_may_become_a_constant():
    v, weight = pt.vector(), pt.scalar()
    log = slogdet(pt.eye(v.shape[0]))[1]
    gradient = pytensor.grad(weight * log, v, disconnected_inputs="ignore")
    function = pytensor.function([v, weight], [log, gradient], PYTHON, on_unused_input="ignore")
    assert function(np.ones(3), 1.0)[0] == 0


def test_a_mask_that_is_broadcast_is_not_triangular():
    for shape, holds in (((3, 3), True), ((1, 3), False)):
        complement = pt.constant(np.ones((3, 3))) - pt.tri(*shape)
        assert check_assumption(None, complement, assumptions.UPPER_TRIANGULAR) == holds
    stop = pt.lscalar()
    ramps = pytensor.graph.vectorize_graph(pt.arange(-1, stop), {stop: pt.lvector()})
    mask = pt.arange(-1, 0)[:, None] >= ramps
    assert not check_assumption(None, 1 - mask, assumptions.UPPER_TRIANGULAR)


def test_pymcs_jitter_keeps_a_matrix_positive_definite():
    root = pt.matrix()
    gram = root @ root.mT
    assert check_assumption(None, gram + 1e-6 * pt.identity_like(gram), POSITIVE_DEFINITE)
    assert not check_assumption(None, gram + 0.0 * pt.identity_like(gram), POSITIVE_DEFINITE)


@pytest.mark.parametrize(
    ("join", "expected_join"), [(kron, np.kron), (block_diag, linalg.block_diag)]
)
@pytest.mark.parametrize("shapes", [((2, 2), (3, 3)), ((2, 3), (3, 2))])
def test_the_mended_rewrites_are_right_without_the_new_pass(join, expected_join, shapes):
    a, b = pt.matrices("a", "b")
    outputs = rewrite_graph([det(join(a, b)), join(a, b).diagonal()], include=["canonicalize"])
    values = [RNG.normal(size=shape) for shape in shapes]
    got = pytensor.function([a, b], outputs, mode=Mode("py", None))(*values)
    whole = expected_join(*values)
    assert got[0] == pytest.approx(np.linalg.det(whole), abs=1e-9)
    np.testing.assert_allclose(got[1], whole.diagonal())


def test_misuse_is_named():
    with pytest.raises(TypeError, match="diagonal must be True, False or None"):
        assume(pt.matrix(), diagonal="yes")
    with pytest.raises(TypeError, match="classes of Op"):
        assumptions.register_assumption(DIAGONAL, pt.sin)

    class Opaque(pytensor.compile.ops.ViewOp):
        pass

    assumptions.register_assumption(DIAGONAL, Opaque)(lambda *arguments: True)
    with pytest.raises(TypeError, match="must return a list of 1 FactState"):
        check_assumption(None, Opaque()(pt.matrix()), DIAGONAL)
