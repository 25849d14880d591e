"""Loading users' code with seeded randomness, and saying where it went wrong."""

from __future__ import annotations

import builtins
import json
import os
import random
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CoroutineType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

ARTIFACT_FILE = "artifact.json"
MESSAGE_LIMIT = 2000
CALLERS_SHOWN = 4


class NumpySeeder:
    """An import hook that seeds numpy when it is first used, so that code without numpy does not pay to load it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(self._seed % 2**32)
                # Where `default_rng()` gets its entropy when it is given no seed.
                module.bit_generator.randbits = random.Random(f"numpy/{self._seed}").getrandbits

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec


def seed_everything(seed: int) -> None:
    random.seed(f"global/{seed}")
    sys.meta_path.insert(0, NumpySeeder(seed))


def offer_warm_start(folder: str) -> None:
    """Gives every module of the program the artifact that it carries, or None."""
    path = os.path.join(folder, ARTIFACT_FILE)
    value = None
    if os.path.exists(path):
        with open(path, encoding="utf-8") as file:
            value = json.load(file)
    vars(builtins).update(warm_start=value, warmStart=value)


def load(path: str) -> ModuleType:
    """Runs a file as a module that can import its neighbours."""
    folder, file = os.path.split(path)
    name = os.path.splitext(file)[0]
    module = ModuleType(name)
    module.__file__ = path
    sys.path.insert(0, folder)
    sys.modules.setdefault(name, module)
    SourceFileLoader(name, path).exec_module(module)
    return module


def awaited(value: object) -> object:
    """The result of a function that may be `async`. Only then is asyncio loaded, which is slow."""
    if not isinstance(value, CoroutineType):
        return value
    import asyncio

    return asyncio.run(value)


def places(error: BaseException, folder: str) -> list[str]:
    """The lines within `folder` that an error passed through, as `file:line`, innermost first."""
    found: list[tuple[str, int | None]] = []
    entry = error.__traceback__
    while entry:
        found.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and error.filename:
        found.append((error.filename, error.lineno))
    prefix = folder + os.sep
    inside = [f"{file[len(prefix) :]}:{line}" for file, line in reversed(found) if file.startswith(prefix)]
    return list(dict.fromkeys(inside))


def describe(error: BaseException, folder: str) -> str:
    """An error as `file:line: Kind: text`, followed by the lines that led there."""
    text = (error.msg if isinstance(error, SyntaxError) else str(error))[:MESSAGE_LIMIT]
    summary = f"{type(error).__name__}: {text}" if text else type(error).__name__
    place, *callers = places(error, folder) or [""]
    lines = [f"{place}: {summary}" if place else summary]
    return "\n".join(lines + [f"  called from {caller}" for caller in callers[:CALLERS_SHOWN]])


def status_of(error: BaseException) -> str:
    return "out-of-memory" if isinstance(error, MemoryError) else "error"
