"""Copies of plain data and numpy arrays between two processes, neither of which trusts the other.

A message is JSON followed by the raw bytes of its arrays. Reading one runs no code that it names.
"""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SCALARS = frozenset({type(None), bool, int, float, str})
COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
ARRAY_KINDS = "biufcSU"
SIZE_BYTES = 8

# Parsed JSON can take this many times the room of its text.
TEXT_WEIGHT = 16


class UncopyableError(TypeError):
    """A value that is not plain data."""


class TooLargeError(ValueError):
    """A message beyond the reader's limit."""


class Remote:
    """A function that crosses as a number, by which the other side may ask for it to be called."""

    number: int


def flatten(value: Any, raw: bytearray) -> Any:
    """Makes JSON of a value. Lists and scalars stand for themselves; all else is an object whose key is its kind."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, list):
        return value if SCALARS.issuperset(map(type, value)) else [flatten(item, raw) for item in value]
    if isinstance(value, dict):
        return {"dict": [flatten(list(value), raw), flatten(list(value.values()), raw)]}
    for name, kind in COLLECTIONS.items():
        if isinstance(value, kind):
            return {name: flatten(list(value), raw)}
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
        if value.dtype.kind not in ARRAY_KINDS:
            raise UncopyableError(f"a numpy array of {value.dtype} cannot be copied; use numbers, booleans or text")
        if isinstance(value, numpy.generic):
            return flatten(float(value) if value.dtype.kind == "f" else value.item(), raw)
        return {"array": [value.dtype.str, value.shape, flatten(numpy.asarray(value).tobytes(), raw)]}
    if isinstance(value, (bytes, bytearray)):
        raw += value
        return {"bytes": len(value)}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, range):
        return list(value)
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, Remote):
        return {"remote": value.number}
    raise UncopyableError(
        f"a value of type {type(value).__name__} cannot be copied; use numbers, text, lists, dicts and numpy arrays"
    )


def encode(value: object) -> bytes:
    raw = bytearray()
    try:
        text = json.dumps(flatten(value, raw), separators=(",", ":"), check_circular=False).encode()
    except RecursionError:
        raise UncopyableError("a value that contains itself, or is nested so deeply, cannot be copied") from None
    return b"".join([len(text).to_bytes(SIZE_BYTES, "big"), len(raw).to_bytes(SIZE_BYTES, "big"), text, raw])


def restore_array(dtype: str, shape: list[int], content: bytes) -> object:
    import numpy

    if not isinstance(dtype, str) or numpy.dtype(dtype).kind not in ARRAY_KINDS:
        raise ValueError(f"no array may hold {dtype}")
    return numpy.frombuffer(content, dtype).reshape(shape).copy()


def decode(text: bytes, raw: bytes, remote: Callable[[int], object] | None) -> Any:
    used = 0

    def restore(tagged: dict[str, Any]) -> object:
        nonlocal used
        ((kind, content),) = tagged.items()
        if kind == "dict":
            return dict(zip(*content))
        if kind == "bytes":
            # Each byte serves once, so that a small message cannot unfold into a vast value.
            start, used = used, used + max(0, content)
            return raw[start:used]
        if kind == "array":
            return restore_array(*content)
        if kind == "complex":
            return complex(*content)
        if kind == "remote" and remote:
            return remote(content)
        return COLLECTIONS[kind](content)

    return json.loads(text, object_hook=restore)


def write_all(descriptor: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def adopt(descriptor: int) -> int:
    """Readies an inherited descriptor for use, and keeps it from subprocesses."""
    os.set_blocking(descriptor, True)
    os.set_inheritable(descriptor, False)
    return descriptor


class Channel:
    """Messages over a socket."""

    def __init__(self, descriptor: int, limit: float = float("inf")) -> None:
        self._file = open(adopt(descriptor), "rb")  # noqa: SIM115 - it lives as long as the channel
        self._limit = limit

    def write(self, message: bytes) -> None:
        write_all(self._file.fileno(), message)

    def read(self) -> tuple[bytes, bytes]:
        """The two parts of the next message, for `decode`. Raises EOFError when the other side has gone."""
        text_size, raw_size = (int.from_bytes(self._take(SIZE_BYTES), "big") for _ in range(2))
        if text_size * TEXT_WEIGHT + raw_size * 2 > self._limit:
            raise TooLargeError
        return self._take(text_size), self._take(raw_size)

    def close(self) -> None:
        self._file.close()

    def _take(self, size: int) -> bytes:
        content = self._file.read(size)
        if len(content) < size:
            raise EOFError
        return content
