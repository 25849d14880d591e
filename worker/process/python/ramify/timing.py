"""A race between the program and the reference."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ramify.host import Host


class Runner(Protocol):
    seconds: float

    def call(self, name: str, *args: Any) -> Any: ...
    def set_paused(self, paused: bool) -> None: ...


def race(
    host: Host,
    runners: tuple[Runner, Runner],
    call: str,
    arguments: Callable[[int], Sequence[object]],
    check: Callable[[Any, Any, Any], str | None] | None,
    rounds: int,
) -> dict[str, Any]:
    if rounds < 2:
        raise ValueError("an interval needs at least 2 rounds")
    program, reference = runners

    def take_turn(runner: Runner, other: Runner, args: Sequence[object]) -> Any:
        # Otherwise a program could gain by keeping the machine busy during the reference's turn.
        other.set_paused(True)
        try:
            return runner.call(call, *args)
        finally:
            other.set_paused(False)

    ours, theirs = [], []
    for index in range(rounds + 1):
        args = tuple(arguments(index))
        if index % 2:
            answer, expected = take_turn(program, reference, args), take_turn(reference, program, args)
        else:
            expected, answer = take_turn(reference, program, args), take_turn(program, reference, args)
        if check and (reason := check(answer, expected, args)):
            return {"invalid": reason}
        ours.append(1000 * program.seconds)
        theirs.append(1000 * reference.seconds)
    # The first round pays for imports and cold caches, so it is checked but not counted.
    return dict(host.ask("timing", program=ours[1:], reference=theirs[1:]))
