from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ramify.context import Context

Signal = NDArray[np.float64]


def steps(time: Signal, rng: np.random.Generator) -> Any:
    return sum(rng.normal() * (time > rng.random()) for _ in range(10))


def waves(time: Signal, rng: np.random.Generator) -> Any:
    return sum(rng.uniform(0.3, 1) * np.sin(2 * np.pi * (rng.uniform(2, 60) * time + rng.random())) for _ in range(3))


def peaks(time: Signal, rng: np.random.Generator) -> Any:
    return sum(rng.uniform(0.3, 1) / (1 + ((time - rng.random()) / rng.uniform(0.002, 0.01)) ** 2) for _ in range(8))


def chirp(time: Signal, rng: np.random.Generator) -> Any:
    return np.sin(2 * np.pi * (rng.uniform(15, 50) * time ** rng.uniform(2, 3) + rng.random()))


def fault_of(answer: object, length: int) -> str | None:
    try:
        values = np.asarray(answer)
    except ValueError:
        return "its rows differ in length"
    if values.dtype.kind not in "iuf" or values.shape != (length,):
        return f"it has type {values.dtype} and shape {values.shape}"
    return None if np.all(np.abs(values.astype(np.float64)) < 1e6) else "it holds NaN or a huge number"


def picture_of(examples: list[tuple[Signal, Signal]]) -> str:
    """A row for each kind of signal: the truth in grey, and the estimate over it."""
    lines = []
    for row, pair in enumerate(examples):
        for signal, color in zip(pair, ("#9aa0a6", "#1a73e8")):
            heights = 100 * row + 50 - 45 * np.clip(signal / np.abs(pair[0]).max(), -1.1, 1.1)
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(np.linspace(0, 600, len(signal)), heights))
            lines.append(f'<polyline points="{points}" fill="none" stroke="{color}"/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 {100 * len(examples)}">{"".join(lines)}</svg>'


def evaluate(program: Any, context: Context) -> dict[str, Any]:
    length, count = context.params["length"], context.params["signalsPerKind"]
    rng = np.random.default_rng([context.seed % 2**32, context.split == "test"])
    time = np.linspace(0, 1, length)
    kinds = (steps, waves, peaks, chirp)
    gains: dict[str, list[float]] = {kind.__name__: [] for kind in kinds}
    examples = {}
    # Shuffled, so that counting calls does not tell the program which kind it has.
    for index in rng.permutation(len(kinds) * count):
        kind = kinds[index % len(kinds)]
        clean = kind(time, rng)
        clean = (clean - clean.mean()) / clean.std()
        noise = rng.uniform(0.15, 0.5)
        samples = clean + rng.normal(0, noise, length)
        answer = program.denoise(samples, noise)
        if fault := fault_of(answer, length):
            return {"invalid": f"denoise must return {length} finite real numbers, but {fault}."}
        estimate = np.asarray(answer, dtype=np.float64)
        gains[kind.__name__].append(10 * np.log10(np.sum((samples - clean) ** 2) / np.sum((estimate - clean) ** 2)))
        examples[kind.__name__] = (clean, estimate)
    means = {name: float(np.mean(values)) for name, values in gains.items()}
    return {
        "score": np.mean(list(means.values())),
        "cases": means,
        "feedback": "Gain by kind: " + ", ".join(f"{name} {gain:.2f} dB" for name, gain in means.items()),
        "picture": picture_of([examples[name] for name in gains]),
    }
