"""What `evaluate(program, context)` is given. For type annotations: `from ramify.context import Context`."""

from __future__ import annotations

import builtins
import json
import os
import random

from ramify.instance import Callback, Evaluation, Program, ProgramError, PythonInstance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any, TypeVar

    from ramify.compiled import CompiledInstance
    from ramify.host import Host

    Value = TypeVar("Value")

__all__ = ["Context", "Data", "ProgramError"]

# Ramify keeps less than this; the rest is not worth sending.
TRACE_LIMIT = 100
TRACE_LENGTH = 10_000


class Data:
    """Readers for the problem's `data/` folder. Paths are relative to it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._folder: str = os.path.join(host.setup["problem"], "data")

    def list(self) -> builtins.list[str]:
        paths = (os.path.join(folder, name) for folder, _, names in os.walk(self._folder) for name in names)
        return sorted(os.path.relpath(path, self._folder) for path in paths)

    def path(self, path: str) -> str:
        """Where a file is, for libraries that want to open it themselves."""
        full = os.path.normpath(os.path.join(self._folder, path))
        if not (full.startswith(self._folder + os.sep) and os.path.isfile(full)):
            raise FileNotFoundError(f"there is no data/{path}; data/ holds {', '.join(self.list()[:20]) or 'nothing'}")
        return full

    def bytes(self, path: str) -> builtins.bytes:
        with open(self.path(path), "rb") as file:
            return file.read()

    def text(self, path: str) -> str:
        return self.bytes(path).decode("utf-8-sig")

    def json(self, path: str) -> Any:
        try:
            return json.loads(self.text(path))
        except ValueError as error:
            raise ValueError(f"data/{path} is not JSON: {error}") from None

    def csv(self, path: str) -> builtins.list[dict[str, Any]]:
        """Rows by column name. Numbers are parsed, and an empty cell is None."""
        answer = self._host.ask("table", path=os.path.relpath(self.path(path), self._folder))
        return list(answer["rows"])


class Context:
    def __init__(self, evaluation: Evaluation, program: PythonInstance | CompiledInstance) -> None:
        setup = evaluation.host.setup
        self.split: str = setup["split"]
        self.stage: str = setup["stage"]
        self.cases: list[str] | None = setup.get("cases")
        self.seed: int = setup["seed"]
        self.params: dict[str, Any] = setup["params"]
        self.data = Data(evaluation.host)
        self.random: Callable[[], float] = random.Random(f"context/{self.seed}").random
        self._evaluation = evaluation
        self._program = program
        self._traced = 0

    async def ask(self, prompt: str | list[dict[str, str]]) -> str:
        """A model's answer. Questions that are awaited together, as by `asyncio.gather`, are sent side by side."""
        from ramify.awaiting import answer

        return await answer(self._evaluation.host, prompt)

    def fresh(self) -> Any:
        """A new instance of the program, with none of the state of the others."""
        return facade(self._another(reference=False))

    def reference(self) -> Any:
        """An instance of the problem's reference, or of the seed where it has none."""
        return facade(self._another(reference=True))

    def batch(self, call: str, argument_lists: Iterable[Sequence[object]]) -> list[Any]:
        """Makes many calls of one function in one crossing. The program sees all their arguments at once."""
        program, calls = self._program, [list(args) for args in argument_lists]
        if not isinstance(program, PythonInstance):
            return [program.call(call, *args) for args in calls]
        answers = program.request("batch", call, calls)
        if not isinstance(answers, list) or len(answers) != len(calls):
            program.abort("error", f"The program did not answer each call of {call}().")
        return answers

    def callback(self, function: Callable[..., Any], limit: int | None = None) -> Callback:
        """Lets the program query `function`. Values are copied, and one call past `limit` fails the program."""
        callbacks = self._evaluation.callbacks
        callbacks.append(Callback(len(callbacks), function, limit))
        return callbacks[-1]

    def time(
        self,
        call: str,
        input: Callable[[int], Sequence[object]],
        check: Callable[[Any, Any, Any], str | None] | None = None,
        rounds: int = 9,
    ) -> dict[str, Any]:
        """Times the program against the reference, in alternating order.

        `input(round)` gives the arguments of a round; `check(answer, expected, args)` returns the reason if an
        answer is wrong. The result has `invalid`, or `speedup`, `interval`, `milliseconds`, `reference_milliseconds`.
        """
        from ramify.timing import race

        runners = (self._program, self._another(reference=True))
        return race(self._evaluation.host, runners, call, input, check, rounds)

    def trace(self, label: str, value: Value) -> Value:
        """Records a value for the model to see, and returns it."""
        self._traced += 1
        if self._traced <= TRACE_LIMIT:
            text = value if isinstance(value, str) else repr(value)
            self._evaluation.host.tell(trace={"label": str(label), "value": text[:TRACE_LENGTH]})
        return value

    def _another(self, reference: bool) -> PythonInstance | CompiledInstance:
        return type(self._program)(self._evaluation, reference)


def facade(instance: PythonInstance | CompiledInstance) -> object:
    """The object that stands for an instance in the evaluator's code."""
    if isinstance(instance, PythonInstance):
        instance.load()
        return Program(instance)
    from ramify.compiled import CompiledProgram

    return CompiledProgram(instance)
