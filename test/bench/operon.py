"""For formulas.ts: fits TABLE with Operon for SECONDS on one thread, and prints what its front predicts for OUTSIDE."""

import json
import sys

import numpy as np
import pandas as pd
from pyoperon.sklearn import SymbolicRegressor


def main(table: str, outside: str, seconds: str) -> None:
    inputs = pd.read_csv(table)
    targets = inputs.pop("y")
    # Operon computes in single precision and starts its constants near 1, so every column is brought to that scale.
    units, unit = inputs.abs().median(), targets.abs().median()
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,pow,square,sqrt,exp,log,sin,cos,constant,variable",
        objectives=["r2", "length"],
        max_length=30,
        optimizer_iterations=10,
        model_selection_criterion="bayesian_information_criterion",
        generations=10**6,
        max_evaluations=10**9,
        max_time=int(seconds),
        random_state=1,
    )
    model.fit((inputs / units).to_numpy(np.float32), (targets / unit).to_numpy(np.float32))
    points = np.asfortranarray((pd.read_csv(outside) / units).to_numpy(np.float32))
    trees = [model.model_, *(member["tree"] for member in model.pareto_front_)]
    chosen, *front = [np.nan_to_num(unit * model.evaluate_model(tree, points)).tolist() for tree in trees]
    print(json.dumps({"equation": f"{model.stats_['model_length']} nodes", "predictions": chosen, "front": front}))


if __name__ == "__main__":
    main(*sys.argv[1:])
