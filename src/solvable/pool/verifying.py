"""`verify` as a procedure of the pool."""

from solvable.engine.client import Engine
from solvable.pool.batch import Batch, identify
from solvable.pool.scheduler import Plan
from solvable.pool.suite import Procedure
from solvable.support.progress import Progress
from solvable.task.model import Task
from solvable.task.solutions import Solution, find_solution
from solvable.trial.context import open_context
from solvable.trial.options import Options
from solvable.trial.result import Result
from solvable.trial.run import run_trial
from solvable.trial.solvers import ScriptSolver


def verifying(solution_name: str = "reference") -> Procedure[Result | None]:
    """A task that the budget left out comes to None."""

    def plan(batch: Batch) -> Plan[Result | None]:
        solution, timed = find_solution(batch.task, solution_name), batch.task.is_timed
        yield from batch.prepare(timed=timed)
        values = yield [batch.trial("verify", ScriptSolver(solution), timed=timed)]
        if result := values.get("verify"):
            batch.close(passed=result.outcome.passed)
        return result

    return Procedure(
        _command(solution_name), plan, lambda task: find_solution(task, solution_name).folders
    )


def verify_alone(
    task: Task, solution: Solution, options: Options, engine: Engine, progress: Progress
) -> Result:
    """In this process, so that its steps show. `--changed` can count on it afterwards."""
    with open_context(task, options, engine, progress) as context:
        assembled = context.assembled
        identity = identify(assembled, options, _command(solution.name), *solution.folders)
        result = run_trial(context, ScriptSolver(solution))
        Batch(assembled, options, context.folder, identity).close(passed=result.outcome.passed)
    return result


def _command(solution_name: str) -> str:
    return "verify" if solution_name == "reference" else f"verify {solution_name}"
