"""Numbers taken out of patterned text, such as dates and well identifiers, at the speed of array arithmetic.

A cell's shape is its text with every digit written as 9. A million cells have a handful of shapes, so a
regular expression is tried once for each shape, and the digits are then read from where its groups lie.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from leakcore.tables.text import Text, factorize, take_by_code

_NINES = bytes.maketrans(b"012345678", b"999999999")
_LONGEST = 80


class Parts:
    """The named groups of the first of `patterns` that matches the whole of each cell's shape.

    Letters are matched as capitals. `pattern` holds, for each cell, the position of its pattern or -1.

    >>> parts = Parts(pa.array(["12-7", "no", "3-45"]), ["(?P<a>9+)-(?P<b>9+)"])
    >>> parts.pattern.tolist(), parts.number("b").tolist()
    ([0, -1, 0], [7, -1, 45])
    """

    def __init__(self, text: Text, patterns: Sequence[str]) -> None:
        text = text.cast(pa.large_string()).fill_null("")
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        bounds = np.frombuffer(text.buffers()[1], np.int64)[text.offset : text.offset + len(text) + 1]
        data = bytes(memoryview(text.buffers()[2] or b"")[bounds[0] : bounds[-1]]).upper() + b" "
        bounds = bounds - bounds[0]
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data.translate(_NINES))]
        shapes, self._codes = factorize(pa.Array.from_buffers(pa.large_binary(), len(text), buffers))
        self._data, self._starts = np.frombuffer(data, np.uint8), bounds[:-1]
        compiled = [re.compile(pattern.encode()) for pattern in patterns]
        self._matches: dict[int, re.Match[bytes]] = {}
        which = np.full(len(shapes), -1, np.int8)
        for index, shape in enumerate(shapes.to_pylist()):
            for position, pattern in enumerate(compiled if len(shape) <= _LONGEST else ()):
                if found := pattern.fullmatch(shape):
                    self._matches[index], which[index] = found, position
                    break
        self._shapes = len(shapes)
        self.pattern = take_by_code(which, self._codes, -1)

    def width(self, group: str) -> np.ndarray:
        """How many characters the group has in each cell."""
        return self._spans(group)[1][self._codes]

    def number(self, group: str) -> np.ndarray:
        """The group's digits as a whole number; -1 where it is absent."""
        width = self._spans(group)[1]
        total = np.zeros(len(self._codes), np.int64 if width.max(initial=0) > 9 else np.int32)
        for digits in self.characters(group, int(width.max(initial=0))):
            total = total * 10 + (digits - ord("0"))
        return np.where(width[self._codes] > 0, total, -1)

    def characters(self, group: str, count: int) -> np.ndarray:
        """The group's last `count` bytes, as (count, cells), padded on the left with zeros."""
        ends, width = self._spans(group)
        last, widths = self._starts + ends[self._codes], width[self._codes]
        found = np.empty((count, len(last)), np.uint8)
        for place in range(count):
            back = count - place
            found[place] = np.where(widths >= back, self._data.take(last - back, mode="clip"), ord("0"))
        return found

    def _spans(self, group: str) -> tuple[np.ndarray, np.ndarray]:
        ends, width = np.zeros((2, self._shapes), np.int8)
        for index, found in self._matches.items():
            if group in found.re.groupindex:
                ends[index], width[index] = found.end(group), found.end(group) - found.start(group)
        return ends, width


def digits(numbers: np.ndarray, count: int) -> np.ndarray:
    """Whole numbers as (count, cells) bytes, padded with zeros."""
    places = [numbers // 10**power % 10 + ord("0") for power in reversed(range(count))]
    return np.array(places, np.uint8).reshape(count, len(numbers))


def written(pieces: Sequence[np.ndarray | str], valid: np.ndarray) -> pa.Array:
    """Fixed text and blocks of bytes side by side, as text that is blank where it is not `valid`.

    >>> written(["W", digits(np.array([5, 6]), 2)], np.array([True, False])).to_pylist()
    ['W05', None]
    """
    blocks = [np.frombuffer(p.encode(), np.uint8)[:, None] if isinstance(p, str) else p for p in pieces]
    data = np.vstack([np.broadcast_to(block, (len(block), len(valid))) for block in blocks])
    bounds = np.concatenate([[0], np.cumsum(valid)]) * len(data)
    buffers = [np.packbits(valid, bitorder="little"), bounds, np.ascontiguousarray(data.T[valid]).ravel()]
    return pa.Array.from_buffers(pa.large_string(), len(valid), [pa.py_buffer(part) for part in buffers])
