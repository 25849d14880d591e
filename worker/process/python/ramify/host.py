"""The evaluator's line to the Ramify process that started it."""

from __future__ import annotations

import _thread
import json
import math
import os
import time

from ramify.wire import adopt, write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

HOST_FD = 3


def refuse(value: object) -> NoReturn:
    raise TypeError(f"a value of type {type(value).__name__} cannot be part of a result")


def plain(value: Any, otherwise: Callable[[object], object] = refuse) -> Any:
    """A value in the forms that JSON has. A number that is not finite becomes marked text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else f"\0{float(value)}"
    if value is None or isinstance(value, (int, str)):
        return value
    if isinstance(value, dict):
        return {str(key): plain(item, otherwise) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, range)):
        return [plain(item, otherwise) for item in value]
    if isinstance(value, bytes):
        return f"({len(value)} bytes)" if b"\0" in value else value.decode(errors="replace")
    # Arrays and scalars of numpy and its like. A long double has no plainer form than itself.
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return plain(listed, otherwise)
    return plain(float(value)) if hasattr(value, "__float__") else otherwise(value)


class Host:
    def __init__(self) -> None:
        self._file = open(adopt(HOST_FD), "rb")  # noqa: SIM115 - it lives as long as the process
        self._writing = _thread.allocate_lock()
        self._asking = _thread.allocate_lock()
        self._pid = os.getpid()
        self.setup: dict[str, Any] = self._read()

    def tell(self, **message: object) -> None:
        line = json.dumps(plain(message)).encode() + b"\n"
        with self._writing:
            write_all(HOST_FD, line)

    def ask(self, what: str, **details: object) -> Any:
        with self._asking:
            self.tell(ask={"what": what, **details})
            answer = self._read()
        if answer and "error" in answer:
            raise RuntimeError(answer["error"])
        return answer

    def finish(self, **outcome: object) -> NoReturn:
        """Reports and leaves at once, without waiting for threads. A stray fork only leaves."""
        if os.getpid() == self._pid:
            self.tell(**outcome)
        os._exit(0)

    def fail(self, status: str, blame: str, message: str) -> NoReturn:
        self.finish(failure={"status": status, "blame": blame, "message": message})

    def at_deadline(self, action: Callable[[], object]) -> None:
        """Uses a thread, since evaluators set alarms of their own."""

        def wait() -> None:
            time.sleep(self.setup["seconds"])
            action()

        _thread.start_new_thread(wait, ())

    def _read(self) -> Any:
        return json.loads(self._file.readline())
