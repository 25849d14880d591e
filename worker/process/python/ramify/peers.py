"""The process of an OpenEvolve or ShinkaEvolve evaluator, which loads the program itself."""

from __future__ import annotations

import json
import os
import runpy
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from ramify.host import Host, plain
from ramify.loading import describe, load, offer_warm_start, places, seed_everything, status_of


class Peer:
    def __init__(self, host: Host) -> None:
        """Copies both folders, as these evaluators write beside themselves and beside the program."""
        self.host = host
        setup, home = host.setup, Path.home()
        self.problem = str(shutil.copytree(setup["problem"], home / "problem"))
        self.folder = str(shutil.copytree(setup["program"], home / setup["copyName"]))
        self.evaluator = os.path.join(self.problem, setup["evaluator"])
        self.program = os.path.join(self.folder, setup["alias"])
        self.results = home / "results"
        # Until the evaluator is known to load, an error in it cannot be the program's.
        self.loaded = False

    def run(self) -> NoReturn:
        os.chdir(self.problem)
        sys.path.append(os.path.dirname(self.program))
        try:
            offer_warm_start(self.folder)
            if self.program.endswith(".py"):
                compile(Path(self.program).read_bytes(), self.program, "exec", dont_inherit=True)
            self.host.finish(returned=self.shinka() if self.host.setup["format"] == "shinka" else self.openevolve())
        except BaseException as error:
            self.fail(error)

    def fail(self, error: BaseException) -> NoReturn:
        """These evaluators do not guard against junk, so what they raise on an answer is the program's fault."""
        if places(error, self.folder):
            message = describe(error, self.folder).replace(self.host.setup["alias"], self.host.setup["entry"])
            self.host.fail(status_of(error), "program", message)
        message = describe(error, self.problem)
        if not self.loaded or isinstance(error, (ImportError, SyntaxError)):
            self.host.fail(status_of(error), "evaluator", message)
        self.host.fail(status_of(error), "program", f"The evaluator could not score the program: {message}")

    def openevolve(self) -> object:
        module = load(self.evaluator)
        self.loaded = True
        names: list[str] = []
        while len(names) < min(self.host.setup["stages"], 3) and hasattr(module, f"evaluate_stage{len(names) + 1}"):
            names.append(f"evaluate_stage{len(names) + 1}")
        if not names and not hasattr(module, "evaluate"):
            self.host.fail("error", "evaluator", f"{self.host.setup['evaluator']} must define evaluate(program_path).")
        for name in names or ["evaluate"]:
            result = getattr(module, name)(self.program)
            metrics, artifacts = getattr(result, "metrics", result), getattr(result, "artifacts", None) or {}
            if not (isinstance(metrics, dict) and isinstance(artifacts, dict)):
                problem = f"{name} returned {type(result).__name__}. Return a dict of metrics or an EvaluationResult."
                self.host.fail("error", "evaluator", problem)
            report = plain({"metrics": metrics, "artifacts": artifacts}, otherwise=str)
            if not self.host.ask("stage", last=not names or name == names[-1], **report)["proceed"]:
                break
        return None

    def shinka(self) -> object:
        self.results.mkdir()
        flags = {"program_path": self.program, "results_dir": self.results, **self.host.setup["arguments"]}
        sys.argv = [self.evaluator, *(part for name, value in flags.items() for part in (f"--{name}", str(value)))]
        sys.path.insert(0, os.path.dirname(self.evaluator))
        self.loaded = True
        try:
            runpy.run_path(self.evaluator, run_name="__main__")
        except SystemExit as error:
            if places(error, self.folder) or (error.code and not self.read("correct")):
                raise
        return {name: self.read(name) for name in ("metrics", "correct")}

    def read(self, name: str) -> object:
        path = self.results / f"{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None


def main() -> None:
    host = Host()
    seconds = host.setup["seconds"]
    host.at_deadline(lambda: host.fail("timeout", "program", f"The program took more than {seconds} s."))
    seed_everything(host.setup["seed"])
    Peer(host).run()
