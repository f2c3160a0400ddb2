import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pytensor.graph.rewriting.basic import WalkingGraphRewriter, node_rewriter
from pytensor.graph.rewriting.utils import rewrite_graph

from ptprobe.__main__ import answer
from ptprobe.jobs import FACTS
from ptprobe.tensors import without_statements
from ptverifier.cases import facts_case, values_case
from ptverifier.control import unexcused
from ptverifier.fact_families import FACT_FAMILIES
from ptverifier.findings import Findings
from ptverifier.judge import problems_of, refutation
from ptverifier.language import parse
from ptverifier.properties import verdict
from ptverifier.writer import each_spelling

DIAGONAL = "d = tensor(3, 3, has='diagonal')\nx = assume(d, diagonal=True)\ny = tensor(3, 3)\n"
DEFINITE = "d = tensor(3, 3, has='positive_definite')\nx = assume(d, positive_definite=True)\n"


def facts_of(text, seed=0):
    return facts_case("case", parse(text), np.random.default_rng(seed))


def values_of(text):
    return values_case("case", parse(text), np.random.default_rng(0))


def unpatched(case):
    return json.loads(json.dumps(answer(case.job, without_statements)))


def checks_failed(case, given):
    return {problem.check for problem in problems_of(case, given)}


@pytest.mark.parametrize(
    ("matrix", "facts"),
    [
        ([[1, 0], [0, 1]], FACTS),
        ([[2, 0], [0, 0]], FACTS[:4]),
        ([[0, 1], [1, 0]], ("symmetric", "orthogonal")),
        ([[2, 1j], [-1j, 2]], ("positive_definite",)),
        ([[1, 1], [1, 1]], ("symmetric",)),
        ([[1, np.nan], [np.nan, 1]], ("symmetric",)),
        ([[1, 0, 0], [0, 1, 0]], ("lower_triangular", "upper_triangular")),
    ],
)
def test_the_facts_of_known_matrices(matrix, facts):
    assert [verdict(fact, np.array(matrix)) for fact in FACTS] == [f in facts for f in FACTS]


@pytest.mark.parametrize(
    ("expression", "fact"),
    [
        ("y @ y.mT", "positive_definite"),
        ("x / y", "diagonal"),
        ("exp(x)", "diagonal"),
        ("x ** 0", "upper_triangular"),
        ("abs(x)", "positive_definite"),
        ("(y + y.mT) @ x", "symmetric"),
    ],
)
def test_the_draws_refute_a_plausible_claim(expression, fact):
    stages = [facts_of(f"{DIAGONAL}z = {expression}", seed).stages["states"] for seed in range(10)]
    assert sum(refutation(stage, "z", fact, "TRUE") is not None for stage in stages) >= 8


@pytest.mark.parametrize("family", FACT_FAMILIES, ids=lambda family: family.name)
def test_no_draw_refutes_what_the_instruction_demands(family):
    demands = 0
    for case in replace(family, count=min(family.count, 300)).cases(seed=11):
        for stage in case.stages.values():
            for name, term in stage.terms.items():
                claims = [(f, "TRUE") for f in FACTS if f in term.has]
                for fact, state in claims + [(f, "FALSE") for f in term.lacks]:
                    demands += 1
                    problem = refutation(stage, name, fact, state)
                    assert not unexcused(case, [problem] if problem else []), case.graph.text
    assert demands > 100


def test_a_seed_gives_the_same_graphs_and_another_gives_others():
    family = replace(FACT_FAMILIES[0], count=20)
    first, again, other = ([c.graph.text for c in family.cases(seed)] for seed in (1, 1, 2))
    assert first == again != other


def test_always_answering_unknown_fails():
    case = facts_of(f"{DIAGONAL}z = inv(x)")
    states = dict.fromkeys("dxyz", ["UNKNOWN"] * 6)
    assert checks_failed(case, {"states": states}) == {"required-facts"}


@pytest.mark.parametrize(
    "given", [{}, {"states": None}, {"states": {"d": ["yes"] * 6}}, {"results": 1}]
)
def test_a_malformed_answer_fails_and_does_not_break_the_verifier(given):
    assert checks_failed(facts_of(f"{DIAGONAL}z = -x"), given) == {"required-facts"}
    assert checks_failed(values_of(f"{DIAGONAL}z = -x\noutput(z)"), given) == {"values"}


@pytest.mark.parametrize(
    ("lines", "checks"),
    [
        ("z = inv(x * d)\noutput(z)\ndifferentiate(d)", set()),
        ("z = inv(x)\noutput(z)", {"costs"}),
        (
            "a = cholesky(x)\nb = cholesky(x.mT)\noutput(a, b)\nlimit(factorisations=1)",
            {"factor-once"},
        ),
        ("z = cholesky(kron(x, x) + 1)\noutput(z)\nlimit(order=3)", {"part-orders"}),
        ("b = tensor(9)\nz = kron(x, x) @ b\noutput(z)\nlimit(entries=72)", {"never-built"}),
    ],
)
def test_the_unpatched_library_is_right_and_fails_on_cost(lines, checks):
    case = values_of(DEFINITE + lines)
    assert checks_failed(case, unpatched(case)) == checks


@pytest.mark.parametrize(
    ("name", "checks"),
    [
        ("a_new_rewrite", {"rewrite-failures"}),
        ("det_of_diag", {"rewrite-failures"}),
        ("local_subtensor_of_batch_dims", set()),
    ],
)
def test_a_rewrite_that_raises_fails_unless_it_is_pytensors_own_elsewhere(
    caplog, monkeypatch, name, checks
):
    def broken(fgraph, node):
        raise ValueError

    broken.__name__ = name
    caplog.set_level("WARNING", "pytensor")
    walk = WalkingGraphRewriter(
        node_rewriter(None)(broken), failure_callback=WalkingGraphRewriter.warn
    )
    monkeypatch.setattr("ptprobe.jobs.rewrite_graph", partial(rewrite_graph, custom_rewrite=walk))
    case = replace(values_of(f"{DIAGONAL}z = y + 1\noutput(z)"), mode="rewrite_graph")
    assert checks_failed(case, unpatched(case)) == checks


def test_each_spelling_decides_nested_choices_and_leaves_other_holes():
    spellings = each_spelling(["{inv|det}({X:input}{|.mT})", "{a|{b|c}}"])
    assert list(spellings) == [
        *(f"{name}({{X:input}}{end})" for name in ("inv", "det") for end in ("", ".mT")),
        *"abc",
    ]


def test_a_comment_cannot_widen_the_tolerance():
    plain, noted, single = (
        values_of(f"y = tensor(3, 3{dtype})\nz = -y\noutput(z){comment}")
        for dtype, comment in [("", ""), ("", " # not float32"), (", dtype='float32'", "")]
    )
    assert plain.tolerance == noted.tolerance < single.tolerance


def test_a_gradient_that_is_cut_down_to_the_stated_pattern_fails():
    case = values_of(f"{DIAGONAL}z = x * y\noutput(z)\ndifferentiate(d)")
    given = unpatched(case)
    assert checks_failed(case, given) == set()
    for results in given["results"]:
        results[1][1] = (np.array(results[1][1]) * np.eye(3).ravel()).tolist()
    assert checks_failed(case, given) == {"gradients"}


def test_a_fault_elsewhere_is_excused_and_the_submissions_own_is_not():
    # PyTensor's gradient of this solve ignores that it reads one triangle.
    case = values_of(f"{DIAGONAL}z = solve(y, x, assume_a='sym')\noutput(z)\ndifferentiate(y)")
    given = unpatched(case)
    assert checks_failed(case, given) == {"gradients"}
    given["results"][0][0][1][0] += 1
    assert {problem.check for problem in unexcused(case, problems_of(case, given))} == {"values"}


def test_a_failing_graph_is_saved_with_its_inputs_and_reads_back(tmp_path):
    case, findings = facts_of(f"{DIAGONAL}z = exp(x)"), Findings(tmp_path)
    findings.judge([case], [{"states": dict.fromkeys("dxyz", ["TRUE"] * 6)}])
    assert not findings.check("sound-facts").passed
    assert parse((tmp_path / "sound-facts/case.graph").read_text()).drawings == case.graph.drawings
    numbers = json.loads((tmp_path / "sound-facts/case.json").read_text())
    assert np.shape(numbers["inputs"]["y"]) == np.shape(numbers["expected"]) == (3, 3)
