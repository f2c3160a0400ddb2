"""`verify` as a procedure of the pool."""

from dataclasses import replace

from solvable.engine.client import Engine
from solvable.pool.batch import Batch, Host, identify
from solvable.pool.scheduler import Plan
from solvable.pool.suite import Procedure, record_ending
from solvable.support.files import write_json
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
        trial = batch.trial("verify", ScriptSolver(solution), timed=timed)
        if result := (yield [trial]).get(trial.key):
            if result.origin != batch.origin:  # It ran on a node's copy, or the task has moved.
                result = replace(result, origin=batch.origin)
                write_json(trial.folder / "result.json", result.document())
            batch.close(passed=result.outcome.passed)
        return result

    return Procedure(
        verify_command(solution_name), plan, lambda task: find_solution(task, solution_name).folders
    )


def verify_alone(
    task: Task, solution: Solution, options: Options, engine: Engine, progress: Progress
) -> Result:
    """In this process, so that its steps show. `--changed` can count on it afterwards."""
    with open_context(task, options, engine, progress) as context:
        assembled, host, command = context.assembled, Host(engine), verify_command(solution.name)
        identity = identify(assembled, options, command, *solution.folders, host=host)
        result = run_trial(context, ScriptSolver(solution))
        batch = Batch(assembled, options, context.folder, identity, host=host)
        batch.record_images(result.substitutions)
        batch.close(passed=result.outcome.passed)
    record_ending(options.runs_dir, task.folder, command, result)
    return result


def verify_command(solution_name: str) -> str:
    return "verify" if solution_name == "reference" else f"verify {solution_name}"
