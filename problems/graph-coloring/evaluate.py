from __future__ import annotations

import random
import re
from typing import Any

from ramify.context import Context

Edges = list[tuple[int, int]]


def fault_of(words: list[str], vertices: int, edges: Edges) -> str | None:
    if len(words) != vertices:
        return f"it printed {len(words)} colors for {vertices} vertices"
    for word in words:
        if not re.fullmatch("0|[1-9][0-9]{0,8}", word):
            return f"{word[:20]!r} is no color; print whole numbers from 0"
    return next((f"vertices {a} and {b} are joined, and share a color" for a, b in edges if words[a] == words[b]), None)


def evaluate(program: Any, context: Context) -> dict[str, Any]:
    rng = random.Random(f"{context.seed}/{context.split}")
    counts, lines = [], []
    for vertices, density in context.params["graphs"]:
        edges = [(a, b) for a in range(vertices) for b in range(a) if rng.random() < density]
        run = program.run("\n".join(f"{a} {b}" for a, b in [(vertices, len(edges)), *edges]))
        words = run.output.split()
        graph = f"{vertices} vertices, density {density}"
        if fault := fault_of(words, vertices, edges):
            return {"invalid": f"On the graph of {graph}: {fault}."}
        counts.append(len(set(words)))
        lines.append(f"{graph}: {counts[-1]} colors in {run.seconds:.1f} s")
    return {"score": sum(counts) / len(counts), "cases": counts, "feedback": "\n".join(lines)}
