"""The evaluator's side of a program that runs in another sandbox."""

from __future__ import annotations

import os
from _thread import RLock
from time import perf_counter

from ramify.wire import Channel, Remote, TooLargeError, decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from ramify.host import Host

MEGABYTE = 2**20


class ProgramError(Exception):
    """The program raised an error. An evaluator that does not catch this fails the program, not itself."""


class MissingExportError(ProgramError, AttributeError):
    """The program lacks a name. Being an AttributeError, this lets `hasattr` work."""


class Callback(Remote):
    """A function of the evaluator that the program may call. `calls` counts how often it has."""

    def __init__(self, number: int, function: Callable[..., Any], limit: int | None) -> None:
        self.number = number
        self.limit = limit
        self.calls = 0
        self._function = function

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._function(*args, **kwargs)


class Evaluation:
    """What the instances of one evaluation share."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.callbacks: list[Callback] = []
        self.answer_limit: int = host.setup["memoryMb"] * MEGABYTE
        # An `async` evaluator awaits an `async` function of the program. Any other gets its value.
        self.is_async = False
        self.program_seconds = 0.0
        self.awaited: Instance | None = None
        # Instances that the evaluator has let go of. They are stopped before the next one starts.
        self.dropped: list[int] = []
        self._connecting = RLock()

    def connect(self, reference: bool) -> tuple[int, int]:
        """Has an instance started, and returns its number and the descriptor of its channel."""
        import socket

        while self.dropped:
            self.host.ask("stop", instance=self.dropped.pop())
        with self._connecting, socket.socket(socket.AF_UNIX) as connection:
            self.host.ask("open")
            connection.connect(os.path.join(self.host.setup["listener"], "socket"))
            return self.host.ask("start", reference=reference)["instance"], connection.detach()

    def time_out(self) -> NoReturn:
        """Blames the program if it is at work now, or has had most of the time."""
        seconds, awaited = self.host.setup["seconds"], self.awaited
        if awaited and not awaited.reference:
            self.host.fail("timeout", "program", f"The limit of {seconds} s ran out while the program {awaited.doing}.")
        if self.program_seconds > seconds / 2:
            self.host.fail("timeout", "program", f"The program took most of the limit of {seconds} s, which ran out.")
        self.host.fail(
            "timeout", "evaluator", f"it took more than {seconds} s, and most of that was not the program's."
        )


class Instance:
    """What Python and compiled programs have in common. Within `with instance:`, the time is the program's."""

    def __init__(self, evaluation: Evaluation, reference: bool) -> None:
        self.evaluation = evaluation
        self.reference = reference
        self.doing = "was starting"
        # The time that the latest call took, by the evaluator's clock.
        self.seconds = 0.0
        self._since = 0.0

    def __enter__(self) -> None:
        self.evaluation.awaited = self
        self._since = perf_counter()

    def __exit__(self, *_error: object) -> None:
        spent = perf_counter() - self._since
        self.seconds += spent
        self.evaluation.awaited = None
        if not self.reference:
            self.evaluation.program_seconds += spent

    def error(self, message: str, kind: type[Exception] = ProgramError) -> Exception:
        return RuntimeError(f"the reference failed: {message}") if self.reference else kind(message)

    def abort(self, status: str, message: str) -> NoReturn:
        """Ends the evaluation. No `except` in the evaluator can turn this into a score."""
        if self.reference:
            self.evaluation.host.fail(status, "evaluator", f"the reference failed: {message}")
        self.evaluation.host.fail(status, "program", message)


class PythonInstance(Instance):
    def __init__(self, evaluation: Evaluation, reference: bool, started: tuple[int, int] | None = None) -> None:
        super().__init__(evaluation, reference)
        self._number, descriptor = started or evaluation.connect(reference)
        self._channel = Channel(descriptor, evaluation.answer_limit)
        self._exports: dict[str, bool | str] | None = None
        # An evaluator's threads take turns, or they would get each other's answers.
        self._turn = RLock()

    def __del__(self) -> None:
        if hasattr(self, "_channel"):
            self._channel.close()
            self.evaluation.dropped.append(self._number)

    def load(self) -> dict[str, bool | str]:
        """Waits for the program's module to run. Returns its names, and whether each can be called."""
        if self._exports is None:
            kind, content = self._exchange(b"")
            if kind != "value" or not isinstance(content, dict):
                self.abort("error", str(content))
            self._exports = content
        return self._exports

    def is_callable(self, name: str) -> bool:
        if name not in self.load():
            raise self.error(f"The program does not define {name}, which the evaluator needs.", MissingExportError)
        return bool(self.load()[name])

    def call(self, name: str, *args: object) -> Any:
        return self.request("call", name, [args, {}])

    def request(self, kind: str, name: str, content: object) -> Any:
        self.is_callable(name)
        message = encode([kind, name, content])
        with self._turn:
            self.doing, self.seconds = f"was in {name}()", 0.0
            while True:
                reply, value = self._exchange(message)
                if reply == "value":
                    return value
                if reply != "callback":
                    raise self.error(str(value))
                message = encode(["value", "", self._call_back(value)])

    def set_paused(self, paused: bool) -> None:
        self.load()
        self.evaluation.host.ask("pause" if paused else "resume", instance=self._number)

    def _call_back(self, request: Any) -> object:
        try:
            number, args, kwargs = request
            callback, args, kwargs = self.evaluation.callbacks[number], tuple(args), dict(kwargs)
        except (TypeError, ValueError, IndexError):
            self._protocol_error()
        callback.calls += 1
        if callback.limit is not None and callback.calls > callback.limit:
            self.abort("error", f"The program called a function that it was given more than {callback.limit} times.")
        return callback(*args, **kwargs)

    def _exchange(self, message: bytes) -> tuple[str, Any]:
        try:
            with self:
                self._channel.write(message)
                parts = self._channel.read()
        except (EOFError, ConnectionError):
            with self:
                ending = self.evaluation.host.ask("wait", instance=self._number)
            self.abort(ending["status"], f"The program {self.doing} when it {ending['reason']}")
        except TooLargeError:
            self.abort("error", f"The program {self.doing} when it sent something too large to be an answer.")
        try:
            kind, content = decode(*parts, None)
            kind = str(kind)
        except Exception:
            self._protocol_error()
        if kind == "out-of-memory":
            self.abort(kind, str(content))
        return kind, content

    def _protocol_error(self) -> NoReturn:
        self.abort("error", f"The program {self.doing} when it sent something that is no answer.")


class Program:
    """Stands for the program's module: its functions can be called, and its plain values read."""

    def __init__(self, instance: PythonInstance) -> None:
        self.__instance = instance

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        instance = self.__instance

        def call(*args: object, **kwargs: object) -> Any:
            return instance.request("call", name, [args, kwargs])

        async def call_async(*args: object, **kwargs: object) -> Any:
            return call(*args, **kwargs)

        if instance.is_callable(name):
            return call_async if instance.evaluation.is_async and instance.load()[name] == "async" else call
        # Read once, so that the value which the evaluator checks is the value which it scores.
        return vars(self).setdefault(name, instance.request("get", name, None))
