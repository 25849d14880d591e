"""The evaluator's process, for a problem in Ramify's own format."""

from __future__ import annotations

import os
from types import CoroutineType

from ramify.context import Context, facade
from ramify.host import Host
from ramify.instance import Evaluation, ProgramError, PythonInstance
from ramify.loading import awaited, describe, load, seed_everything, status_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ramify.compiled import CompiledInstance

# The channel to the first instance of a Python program, which starts alongside this process.
PROGRAM_FD = 4


def first_instance(evaluation: Evaluation) -> PythonInstance | CompiledInstance:
    if not evaluation.host.setup["compiled"]:
        return PythonInstance(evaluation, reference=False, started=(0, PROGRAM_FD))
    from ramify.compiled import CompiledInstance

    return CompiledInstance(evaluation, reference=False)


def main() -> None:
    host = Host()
    problem, evaluator = host.setup["problem"], host.setup["evaluator"]
    evaluation = Evaluation(host)
    host.at_deadline(evaluation.time_out)
    seed_everything(host.setup["seed"])
    try:
        instance = first_instance(evaluation)
        os.chdir(problem)
        evaluate = getattr(load(os.path.join(problem, evaluator)), "evaluate", None)
        if not callable(evaluate):
            host.fail("error", "evaluator", f"{evaluator} must define evaluate(program, context).")
        verdict = evaluate(facade(instance), Context(evaluation, instance))
        evaluation.is_async = isinstance(verdict, CoroutineType)
        host.finish(returned=awaited(verdict))
    except BaseException as error:
        for fault in (error, error.__cause__):
            if isinstance(fault, ProgramError):
                host.fail("error", "program", str(fault))
        host.fail(status_of(error), "evaluator", describe(error, problem))
