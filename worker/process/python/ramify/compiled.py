"""A compiled program, which the evaluator runs with an input and whose output it reads."""

from __future__ import annotations

import selectors
import socket
from typing import Any, NamedTuple

from ramify.instance import MEGABYTE, Instance

CHUNK = 2**16


class Run(NamedTuple):
    """`seconds` runs from the offer of the input to the end of the output, by a clock outside the sandbox."""

    output: str
    seconds: float


class CompiledInstance(Instance):
    """Each run has a new sandbox, so nothing lasts from one to the next."""

    def run(self, given: str | bytes = "") -> Run:
        content = given.encode() if isinstance(given, str) else bytes(given)
        number, descriptor = self.evaluation.connect(self.reference)
        self.doing = "was running"
        with socket.socket(fileno=descriptor) as channel:
            channel.recv(1)  # The sandbox is up, and starts the program when it has read a line.
            self.seconds = 0.0
            with self:
                output = self._communicate(channel, b"\n" + content)
        run = Run(output.decode(errors="replace"), self.seconds)
        with self:
            ending = self.evaluation.host.ask("wait", instance=number)
        self.seconds = run.seconds
        if ending["status"] != "error":
            self.abort(ending["status"], f"The program {ending['reason']}")
        if not ending["clean"]:
            raise self.error(f"The program {ending['reason']}")
        return run

    def call(self, name: str, *args: Any) -> str:
        if name != "run":
            raise ValueError(f'a compiled program has only "run", not "{name}"')
        return self.run(*args).output

    def set_paused(self, paused: bool) -> None:
        """Between runs there is nothing to pause."""

    def _communicate(self, channel: socket.socket, content: bytes) -> bytearray:
        """Writes and reads by turns, since a program may print before it has read everything."""
        rest, output = memoryview(content), bytearray()
        limit = self.evaluation.answer_limit // 8
        channel.setblocking(False)
        with selectors.DefaultSelector() as selector:
            selector.register(channel, selectors.EVENT_READ | selectors.EVENT_WRITE)
            while True:
                ((_, events),) = selector.select()
                if events & selectors.EVENT_READ:
                    try:
                        chunk = channel.recv(CHUNK)
                    except ConnectionResetError:  # It ended with some input unread.
                        chunk = b""
                    if not chunk:
                        return output
                    output += chunk
                    if len(output) > limit:
                        self.abort("error", f"The program printed more than {limit // MEGABYTE} MB.")
                elif not (rest := offer(channel, rest)):
                    selector.modify(channel, selectors.EVENT_READ)


def offer(channel: socket.socket, rest: memoryview) -> memoryview:
    """Sends what the channel will take, and marks the end of the input. Returns what is left to send."""
    try:
        rest = rest[channel.send(rest) :]
        if not rest:
            channel.shutdown(socket.SHUT_WR)
    except BlockingIOError:
        pass
    except OSError:  # The program has stopped reading.
        return rest[:0]
    return rest


class CompiledProgram:
    """What the evaluator is given."""

    def __init__(self, instance: CompiledInstance) -> None:
        self.run = instance.run
