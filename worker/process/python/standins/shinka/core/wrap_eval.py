"""The helper that ShinkaEvolve evaluators call. Its names and parameters are fixed by them."""

from __future__ import annotations

import json
import math
import sys
import time
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ramify.host import plain

Metrics = dict[str, Any]


def load_program(program_path: str) -> ModuleType:
    module = sys.modules["program"] = ModuleType("program")
    module.__file__ = str(program_path)
    SourceFileLoader("program", module.__file__).exec_module(module)
    return module


def save_json_results(
    results_dir: str, metrics: Metrics, correct: bool, error: str | None = None, verbose: bool = True
) -> None:
    folder = Path(results_dir)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (("metrics", metrics), ("correct", {"correct": correct, "error": error})):
        (folder / f"{name}.json").write_text(json.dumps(plain(content, otherwise=str)))


def run_shinka_eval(
    program_path: str,
    results_dir: str,
    experiment_fn_name: str,
    num_runs: int,
    get_experiment_kwargs: Callable[[int], dict[str, Any]] | None = None,
    aggregate_metrics_fn: Callable[[list[Any]], Metrics] | None = None,
    validate_fn: Callable[[Any], tuple[bool, str | None]] | None = None,
    plotting_fn: object = None,
    default_metrics_on_error: Metrics | None = None,
    *_unused: object,
    **_unused_by_name: object,
) -> tuple[Metrics, bool, str | None]:
    """Makes every run, one after another. Early stopping would give a partial score, and plots are not kept."""
    metrics: Metrics
    results, seconds, faults = [], [], []
    try:
        experiment = getattr(load_program(program_path), experiment_fn_name)
        for run in range(num_runs):
            kwargs = get_experiment_kwargs(run) if get_experiment_kwargs else {"seed": run + 1}
            started = time.perf_counter()
            results.append(experiment(**kwargs))
            seconds.append(time.perf_counter() - started)
            valid, reason = validate_fn(results[-1]) if validate_fn else (True, None)
            if not valid:
                faults.append(reason or "The evaluator found the answer invalid.")
        metrics = aggregate_metrics_fn(results) if aggregate_metrics_fn else {"num_successful_runs": num_runs}
        if not math.isfinite(metrics.get("combined_score", 0)):
            raise ValueError(f"combined_score is {metrics['combined_score']}")
        error = faults[0] if faults else None
    except Exception as raised:
        traceback.print_exc()  # Ramify finds the program's line in this.
        metrics = {"combined_score": 0.0, "num_successful_runs": 0, **(default_metrics_on_error or {})}
        error = faults[0] if faults else f"{type(raised).__name__}: {raised}"

    mean = sum(seconds) / max(len(seconds), 1)
    spread = math.sqrt(sum((each - mean) ** 2 for each in seconds) / max(len(seconds), 1))
    metrics.update(execution_time_mean=mean, execution_time_std=spread)
    if validate_fn:
        metrics.update(num_valid_runs=len(results) - len(faults), num_invalid_runs=len(faults))
        metrics.update(all_validation_errors=list(dict.fromkeys(faults)))
    metrics.pop("extra_data", None)
    save_json_results(results_dir, metrics, error is None, error)
    return metrics, error is None, error
