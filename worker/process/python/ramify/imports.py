"""Finds the packages that a problem is sure to import and that are not installed, without running any of it.

A wrong alarm would turn a sound problem away, so whatever may not run is passed over: the branches of an `if`,
imports with a fallback, and functions that nothing names.
"""

from __future__ import annotations

import ast
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ramify.host import Host

ENTRY_POINTS = {"evaluate", "evaluate_stage1", "evaluate_stage2", "evaluate_stage3"}


class Source(NamedTuple):
    folder: Path
    path: Path
    blame: str
    is_script: bool = False


def has_fallback(node: ast.Try) -> bool:
    """Whether it catches ImportError by name, or guards an import and little else."""
    caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
    only_imports = all(isinstance(line, (ast.Import, ast.ImportFrom, ast.Assign)) for line in node.body)
    return bool(
        re.search("ImportError|ModuleNotFoundError", caught) or (node.handlers and only_imports and not node.col_offset)
    )


class Survey:
    def __init__(self) -> None:
        self._queue: deque[tuple[Source, ast.AST]] = deque()
        self._read: set[Path] = set()
        self._named = set(ENTRY_POINTS)
        self._unnamed: defaultdict[str, list[tuple[Source, ast.AST]]] = defaultdict(list)
        self._texts: set[str] = set()
        self._imports: dict[str, dict[str, str]] = {}

    def add(self, source: Source) -> None:
        if source.path in self._read or source.path.suffix != ".py":
            return
        self._read.add(source.path)
        try:
            self._queue.append((source, ast.parse(source.path.read_bytes())))
        except (SyntaxError, ValueError):
            return  # Running it reports this, with the line.

    def missing(self) -> list[dict[str, str]]:
        while self._queue:
            source, node = self._queue.popleft()
            self._queue.extend((source, child) for child in self._visit(source, node))
        # A name that is also written as text may be put into sys.modules by the evaluator itself.
        unknown = (name for name in self._imports if name not in self._texts and name not in sys.modules)
        return [self._imports[name] for name in unknown if not find_spec(name)]

    def _visit(self, source: Source, node: ast.AST) -> Iterable[ast.AST]:
        """Notes what a node imports or names, and returns those of its children that run."""
        if isinstance(node, ast.Import):
            for alias in node.names:
                self._import(source, node.lineno, alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            names = [*(node.module or "").split("."), *(alias.name for alias in node.names)]
            self._import(source, node.lineno, ["", *names] if node.level else names)
        elif isinstance(node, ast.If):
            return node.body if source.is_script and "__main__" in ast.unparse(node.test) else [node.test]
        elif isinstance(node, ast.Try):
            return node.finalbody if has_fallback(node) else [*node.body, *node.orelse, *node.finalbody]
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            if node.name not in self._named and not node.name.startswith("__"):
                self._unnamed[node.name].append((source, node))
                return []
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return []
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            # Evaluators name functions in text too: for getattr, or in a script for a subprocess.
            self._texts.add(node.value)
            self._name(node.value, *re.findall(r"\.(\w+)\(", node.value))
        elif isinstance(node, (ast.Name, ast.Attribute)):
            self._name(node.id if isinstance(node, ast.Name) else node.attr)
        return ast.iter_child_nodes(node)

    def _name(self, *names: str) -> None:
        self._named.update(names)
        for name in names:
            self._queue.extend(self._unnamed.pop(name, []))

    def _import(self, source: Source, line: int, parts: list[str]) -> None:
        """`parts` starts with the package, or with "" where the import is relative."""
        package = parts[0]
        paths = list(source.folder.rglob("*"))
        if package and not any(path.name in (package, f"{package}.py") for path in paths):
            place = f"{source.path.relative_to(source.folder)}:{line}"
            self._imports.setdefault(package, {"name": package, "place": place, "blame": source.blame})
            return
        for path in paths:
            if (path.parent.name if path.stem == "__init__" else path.stem) in parts and path.is_file():
                self.add(Source(source.folder, path, source.blame))


def main() -> None:
    host = Host()
    problem, program = Path(host.setup["problem"]), Path(host.setup["program"])
    survey = Survey()
    survey.add(Source(problem, problem / host.setup["evaluator"], "evaluator", host.setup["format"] == "shinka"))
    survey.add(Source(program, program / host.setup["entry"], "program"))
    if host.setup["format"] != "ramify":
        sys.path.append(str(problem))  # In the peers' formats a program can import the evaluator's neighbours.
    host.finish(returned=survey.missing())
