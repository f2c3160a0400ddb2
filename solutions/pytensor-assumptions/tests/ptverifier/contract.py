"""Walks a program, and works out what the instruction's two tables demand of each value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ptprobe.program import (
    Function,
    Program,
    as_tuple,
    call,
    leaves_of,
    map_leaves,
    one_or_tuple,
    run,
)
from ptprobe.tensors import Tensors, element_of, variable, without_statements
from ptverifier import costs, required
from ptverifier.costs import Cost
from ptverifier.required import NOTHING, SIX, Facts, Term, closed


def _is_float(var: Any) -> bool:
    return bool(var.type.dtype.startswith("float"))


def _term(var: Any, has: Facts) -> Term:
    return Term(var, closed(has, var) if _is_float(var) else NOTHING)


def _stacked(term: Term, has: Facts) -> Term:
    return Term(term.var, has, cost=term.cost, gradient_cost=term.gradient_cost)


class Contract:
    def __init__(self) -> None:
        self._tensors = Tensors(without_statements)
        self._graph: object = None

    def evaluate(self, program: Program) -> dict[str, Term]:
        inputs = {
            given.name: _term(variable(given), required.when(given.tag, given.tag or ""))
            for given in program.inputs
        }
        return run(program.steps, self, inputs)

    def apply(self, op: str, args: list[Any], options: dict[str, Any]) -> Any:
        operands = leaves_of(Term, [args, options])
        variables = map_leaves(lambda x: x.var if isinstance(x, Term) else x, [args, options])
        results = as_tuple(self._tensors.apply(op, *variables))
        if op in ("op_from_graph", "vectorize", "scan"):
            return self._with_function(op, args, options, operands, results)

        # Indices and conditions are not floating-point, and need not be.
        is_real = all(map(_is_float, results)) or op == "eig" or options.get("pivoting")
        is_real = is_real and all(
            _is_float(x.var) or (x.var.ndim < 2 and op in _WITH_INDICES) for x in operands
        )
        is_real = is_real and not leaves_of(complex, args)
        has = (
            required.must_have(op, args, options, results) if is_real else [NOTHING] * len(results)
        )
        lacks = required.must_lack(op, args, options) if is_real else NOTHING
        terms, local = [], args if op in ("matmul", "dot") else [*map(self._local, args)]
        for index, (var, facts) in enumerate(zip(results, has, strict=True)):
            kind = ("sign_det", "log_abs_det")[index] if op == "slogdet" else op
            cost, gradient_cost = costs.as_written(kind), Cost.GENERAL
            sources = operands
            if is_real and "assume_a" not in options:
                cost = costs.allowed(kind, local)
                if factor := costs.own_factor(op, local):
                    cost, sources = Cost.NOTHING, [factor]
            if "assume_a" not in options and (is_real or cost is Cost.NOTHING):
                gradient_cost = costs.allowed_for_gradient(kind, local)
            terms.append(
                replace(
                    _term(var, facts),
                    lacks=lacks,
                    op=op,
                    args=args,
                    graph=self._graph,
                    cost=max([cost, *(x.cost for x in sources)]),
                    gradient_cost=max([gradient_cost, *(x.gradient_cost for x in operands)]),
                )
            )
        return one_or_tuple(terms)

    def _local(self, arg: Any) -> Any:
        """`arg`, with no sign of how it was built wherever that was in another graph."""
        if not isinstance(arg, Term):
            return arg
        if arg.graph is not self._graph:
            return Term(arg.var, arg.has)
        has_parts = arg.op in ("assume", "kron", "block_diag")
        return replace(arg, args=[*map(self._local, arg.args)]) if has_parts else arg

    def _with_function(
        self,
        op: str,
        args: list[Any],
        options: dict[str, Any],
        operands: list[Term],
        results: Sequence[Any],
    ) -> Any:
        outer, self._graph = self._graph, object()
        inner = getattr(self, f"_{op}")(*args, **options)
        self._graph = outer
        # The node computes all of its outputs, whichever are used.
        both_costs: dict[str, Any] = {
            kind: max(getattr(term, kind) for term in [*inner, *operands])
            for kind in ("cost", "gradient_cost")
        }
        return one_or_tuple(
            [
                replace(term, var=var, has=closed(term.has, var), graph=object(), **both_costs)
                for var, term in zip(results, inner, strict=True)
            ]
        )

    def _op_from_graph(self, function: Function, *args: Term) -> list[Term]:
        return call(function, self, args)

    def _vectorize(
        self, function: Function, mapped: list[Term], fixed: Sequence[Term] = ()
    ) -> list[Term]:
        cores = [_term(element_of(term.var), term.has) for term in mapped]
        return [_stacked(term, term.has) for term in call(function, self, [*cores, *fixed])]

    def _scan(
        self,
        function: Function,
        n_steps: int,
        sequences: Sequence[Term] = (),
        initial: Sequence[Term] = (),
        fixed: Sequence[Term] = (),
    ) -> list[Term]:
        items = [_term(element_of(sequence.var), sequence.has & SIX) for sequence in sequences]
        outside = [_term(term.var, term.has & SIX) for term in fixed]
        states = [term.has & SIX for term in initial]
        while True:
            inside = [_term(term.var, has) for term, has in zip(initial, states, strict=True)]
            results = call(function, self, [*items, *inside, *outside])
            kept = [has & result.has for has, result in zip(states, results, strict=False)]
            if kept == states:
                kept += [result.has & SIX for result in results[len(states) :]]
                return list(map(_stacked, results, kept))
            states = kept


_WITH_INDICES = ("index", "set_subtensor", "inc_subtensor", "eye", "ifelse", "switch")
