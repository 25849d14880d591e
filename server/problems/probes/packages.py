"""An evaluator that scores nothing, and names the installed packages that a program might well want."""

from importlib.util import find_spec

USEFUL = (
    "numpy scipy numba sympy mpmath networkx pandas polars sklearn statsmodels xgboost lightgbm "
    "torch jax optax tensorflow cvxpy ortools pulp highspy cma shapely gmpy2"
)


def evaluate(program: object, context: object) -> dict[str, object]:
    return {"score": 0, "feedback": " ".join(name for name in USEFUL.split() if find_spec(name))}
