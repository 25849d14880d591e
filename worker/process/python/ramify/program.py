"""The program's process: loads the program and answers the evaluator's calls.

Nothing here is trusted. A program may replace any of it, and can still do no more than give answers.
"""

from __future__ import annotations

import os
import sys
from types import FunctionType

from ramify.loading import awaited, describe, load, offer_warm_start, seed_everything, status_of
from ramify.wire import Channel, UncopyableError, decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CHANNEL_FD = 3
# As `inspect` has it, which is slow to import.
CO_COROUTINE = 0x80


def is_async(value: object) -> bool:
    return isinstance(value, FunctionType) and bool(value.__code__.co_flags & CO_COROUTINE)


class Server:
    def __init__(self, folder: str, entry: str) -> None:
        self._folder = folder
        self._entry = entry
        self._channel = Channel(CHANNEL_FD)
        self._exports: dict[str, Any] = {}
        self._pid = os.getpid()

    def run(self) -> None:
        self._answer(self._entry, self._load)
        self._serve()

    def _load(self) -> dict[str, bool | str]:
        """Tells each name that the program defines, and whether it can be called, or is "async"."""
        offer_warm_start(self._folder)
        self._exports = vars(load(os.path.join(self._folder, self._entry)))
        return {name: "async" if is_async(value) else callable(value) for name, value in self._exports.items()}

    def _serve(self) -> object:
        """Answers requests until the value of a callback comes."""
        while True:
            try:
                message = self._channel.read()
            except (EOFError, OSError):
                os._exit(0)
            kind, name, content = decode(*message, self._callback)
            if kind == "value":
                return content
            self._answer(name, self._perform, kind, name, content)

    def _perform(self, kind: str, name: str, content: Any) -> object:
        export = self._exports[name]
        if kind == "get":
            return export
        if kind == "batch":
            return [awaited(export(*args)) for args in content]
        args, kwargs = content
        return awaited(export(*args, **kwargs))

    def _callback(self, number: int) -> Callable[..., object]:
        def call(*args: object, **kwargs: object) -> object:
            self._channel.write(encode(["callback", [number, args, kwargs]]))
            return self._serve()

        return call

    def _answer(self, name: str, work: Callable[..., object], *args: object) -> None:
        try:
            value = work(*args)
            try:
                reply = encode(["value", value])
            except UncopyableError as error:
                reply = encode(["error", f"In what {name} returned, {error}."])
        except BaseException as error:
            reply = encode([status_of(error), describe(error, self._folder)])
        if os.getpid() != self._pid:
            os._exit(0)  # A fork that fell out of the program's code must not answer as well.
        self._channel.write(reply)


def main() -> None:
    folder, entry, seed = sys.argv[1:]
    del sys.argv[1:]
    seed_everything(int(seed))
    Server(folder, entry).run()
