"""A checkpoint's bytes: a checksum, a JSON header, then raw arrays. Reading one runs no code from it."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any
from zlib import crc32

import numpy as np

from sim.errors import UserError

MAGIC = b"EVY1"
PREFIX = struct.Struct("<4sII")  # magic, the CRC-32 of all that follows, the header's length
TYPES = {name: np.dtype(name) for name in ("<f4", "<f8", "<i4", "<i8", "|b1", "|u1", "<u8")}


def encode(state: dict[str, Any]) -> bytes:
    """Each value is an array or a JSON value."""
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    values = {name: state[name] for name in sorted(state) if name not in arrays}
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    if wrong := [name for name, (kind, _) in layout.items() if kind not in TYPES]:
        raise TypeError(f'"{wrong[0]}" is an array of {arrays[wrong[0]].dtype}')
    header = json.dumps([values, dict(sorted(layout.items()))], separators=(",", ":"), default=_number).encode()
    body = b"".join([header, *(arrays[name].tobytes() for name in sorted(arrays))])
    return PREFIX.pack(MAGIC, crc32(body), len(header)) + body


def _number(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be saved there")


def as_restored(state: dict[str, Any], owner: str) -> dict[str, Any]:
    """A plug-in's values as a checkpoint would give them back, so that being paused cannot change its run."""
    try:
        restored = decode(encode(state))
    except (TypeError, ValueError) as error:
        raise UserError(
            f"{owner} keeps something that a checkpoint cannot: {error}. Each value must be an array of numbers, or "
            "a number, text, or lists and dicts of those."
        ) from None
    return {name: restored[name] for name in state}


def decode(checkpoint: bytes) -> dict[str, Any]:
    with reporting_damage():
        magic, checksum, offset = PREFIX.unpack_from(checkpoint)
        body = memoryview(checkpoint)[PREFIX.size :]
        if magic != MAGIC or checksum != crc32(body):
            raise ValueError("wrong checksum")
        state, layout = json.loads(bytes(body[:offset]))
        for name, (kind, shape) in layout.items():
            state[name] = np.frombuffer(body, TYPES[kind], prod(shape), offset).reshape(shape).copy()
            offset += state[name].nbytes
        return dict(state)


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        raise UserError(
            "This run's checkpoint is damaged, so it cannot go on. Its recorded results are unaffected."
        ) from error
