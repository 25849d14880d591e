"""A race between the program and the reference."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, Protocol

# Student's t at 97.5%, for 1 to 10 degrees of freedom.
T_QUANTILES = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


class Runner(Protocol):
    seconds: float

    def call(self, name: str, *args: Any) -> Any: ...
    def set_paused(self, paused: bool) -> None: ...


def reach(values: Sequence[float]) -> float:
    """Half the width of the 95% interval of the mean."""
    freedom = len(values) - 1
    t = T_QUANTILES[freedom - 1] if freedom <= len(T_QUANTILES) else 1.96 + 2.372 / freedom + 2.823 / freedom**2
    return t * statistics.stdev(values) / math.sqrt(len(values))


def race(
    program: Runner,
    reference: Runner,
    call: str,
    arguments: Callable[[int], Sequence[object]],
    check: Callable[[Any, Any, Any], str | None] | None,
    rounds: int,
) -> dict[str, Any]:
    if rounds < 2:
        raise ValueError("an interval needs at least 2 rounds")

    def run_reference(args: Sequence[object]) -> Any:
        # Otherwise a program could gain by keeping the machine busy during the reference's turn.
        program.set_paused(True)
        try:
            return reference.call(call, *args)
        finally:
            program.set_paused(False)

    times: list[tuple[float, float]] = []
    for index in range(rounds + 1):
        args = tuple(arguments(index))
        if index % 2:
            answer, expected = program.call(call, *args), run_reference(args)
        else:
            expected, answer = run_reference(args), program.call(call, *args)
        if check and (reason := check(answer, expected, args)):
            return {"invalid": reason}
        times.append((program.seconds, reference.seconds))
    del times[0]  # The first round pays for imports and cold caches, so it is checked but not counted.

    ratios = [math.log(theirs / ours) for ours, theirs in times]
    centre, margin = statistics.fmean(ratios), reach(ratios)
    return {
        "speedup": math.exp(centre),
        "interval": [math.exp(centre - margin), math.exp(centre + margin)],
        "milliseconds": 1000 * statistics.median(ours for ours, _ in times),
        "reference_milliseconds": 1000 * statistics.median(theirs for _, theirs in times),
    }
