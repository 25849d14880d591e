"""Appended to a Python seed to make a probe, in which the answers of the seed's functions are distorted.

It shares the seed's module, so it defines one name and imports inside it.
"""


def _ramify_distort(exports: "dict[str, object]", distortion: str) -> None:
    import functools
    import inspect
    import numbers
    from typing import Any, Callable

    def is_array(value: Any) -> bool:
        return hasattr(value, "dtype") and getattr(value, "ndim", 0) > 0

    def each_field(value: Any, change: Callable[[Any], Any]) -> Any:
        if isinstance(value, dict):
            return {key: change(item) for key, item in value.items()}
        if isinstance(value, (list, tuple, set)):
            return getattr(value, "_make", type(value))(change(item) for item in value)
        return value

    def each_number(alter: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def change(value: Any) -> Any:
            if is_array(value) and value.dtype.kind in "iuf":
                return alter(value.astype("float64" if value.dtype.kind == "f" else "int64"))
            is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            return alter(value) if is_number else each_field(value, change)

        return change

    def resized(length_of: Callable[[int], int]) -> Callable[[Any], Any]:
        """Resizes the outermost lists. A tuple is taken for several answers, each of which is resized."""

        def change(value: Any) -> Any:
            if is_array(value) and len(value):
                return value[[min(index, len(value) - 1) for index in range(length_of(len(value)))]]
            if isinstance(value, (list, str)):
                return (value + value[-1:])[: length_of(len(value))]  # type: ignore[operator]  # Both are of one type.
            return each_field(value, change)

        return change

    change = {
        "unchanged": lambda value: value,
        "empty": resized(lambda length: 0),
        "too short": resized(lambda length: length - 1),
        "too long": resized(lambda length: length + 1),
        "zero": each_number(lambda value: value * 0),
        "constant": each_number(lambda value: value * 0 + 1),
        "NaN": each_number(lambda value: value * float("nan")),
        "huge": each_number(lambda value: (value + (value == 0)) * 1e100),
        "negative": each_number(lambda value: -abs(value + (value == 0))),
        "scaled up": each_number(lambda value: value * 2),
        "scaled down": each_number(lambda value: value / 2),
    }[distortion]
    running: "list[object]" = []

    def wrap(function: Callable[..., Any]) -> Callable[..., Any]:
        answers: "list[object]" = []

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            # The seed's functions call each other through these names too, and must get true answers.
            if running:
                return function(*args, **kwargs)
            if answers and distortion == "constant":
                return answers[0]
            running.append(function)
            try:
                answers[:] = [change(function(*args, **kwargs))]
            finally:
                running.clear()
            return answers[0]

        return call

    for name, member in list(exports.items()):
        if inspect.isfunction(member):
            exports[name] = wrap(member)
