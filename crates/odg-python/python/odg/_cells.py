"""Converts a column to the numpy arrays that the native module takes, and new cells back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._containers import is_missing, object_array

_ARROW_NUMBERS = {"i": "Int", "u": "UInt", "f": "Float"}
_ARROW_TIMES = {"M": "Timestamp", "m": "Duration"}
_ARROW_UNITS = {"s": "s", "ms": "ms", "us": "µs", "ns": "ns"}


class Cells(TypedDict):
    kind: str
    """The name of an Arrow type."""
    values: NDArray[np.uint8]
    missing: NDArray[np.bool_] | None
    texts: list[str] | None
    """For a text column, the distinct strings. `values` then holds indices into them."""


@dataclass(frozen=True)
class Column:
    values: NDArray[Any]
    """Numbers or times, of a type that Arrow has."""
    missing: NDArray[np.bool_] | None = None
    texts: list[str] | None = None
    restore: Callable[[NDArray[Any]], Any] = lambda values: values
    """Turns new values, or new texts, into what the user's column holds."""
    empty: Any = None
    """The value that marks a missing cell in the user's column."""
    is_category: bool = False
    is_opaque: bool = False
    has_numbers: bool = False
    """Whether some of the texts stand for numbers."""

    @classmethod
    def of(cls, array: NDArray[Any]) -> Column:
        kind = array.dtype.kind
        if kind in "OUST":
            return _of_objects(array.astype(object, copy=False))
        if kind in "mM":
            return _of_times(array)
        if kind == "b":
            return cls(array.astype(np.uint8), restore=lambda values: values.astype(bool))
        if kind == "f" and array.itemsize not in (4, 8):
            return cls(array.astype(np.float64), restore=lambda values: values.astype(array.dtype))
        return cls(array) if kind in _ARROW_NUMBERS else _opaque(len(array))

    def then(self, convert: Callable[[Any], Any]) -> Column:
        return replace(self, restore=lambda values: convert(self.restore(values)))

    def cells(self) -> Cells:
        dtype = self.values.dtype.newbyteorder("=")
        if dtype.kind in _ARROW_TIMES:
            kind = f"{_ARROW_TIMES[dtype.kind]}({_ARROW_UNITS[np.datetime_data(dtype)[0]]})"
        else:
            kind = f"{_ARROW_NUMBERS[dtype.kind]}{8 * dtype.itemsize}"
        values = np.ascontiguousarray(self.values, dtype).view(np.uint8)
        return Cells(kind=kind, values=values, missing=self.missing, texts=self.texts)

    def write(self, cells: Cells, rows: NDArray[np.intp], into: Any) -> None:
        """Puts `cells` into these rows of an array that holds the cells of their parents."""
        is_text = cells["texts"] is not None
        values = cells["values"].view(np.uint32 if is_text else self.values.dtype.newbyteorder("="))
        if (missing := cells["missing"]) is not None and missing.any():
            into[rows[missing]] = self.empty
            rows, values = rows[~missing], values[~missing]
        if cells["texts"] is not None:
            into[rows] = self.restore(object_array(cells["texts"])).take(values)
        else:
            into[rows] = self.restore(values)


def of_codes(codes: NDArray[Any], distinct: list[Any], empty: Any = None) -> Column:
    """The column with the value ``distinct[code]`` in each row, and none for a negative code."""
    levels = _typed(distinct)
    missing = codes < 0
    values = levels.values.take(codes, mode="clip") if distinct else codes
    return replace(levels, values=values, missing=missing if missing.any() else None, empty=empty)


def of_offsets(values: NDArray[Any], step: np.uint64) -> Column:
    """Large integers as multiples of `step` above their minimum, which a float can hold."""
    start = values.min().astype(np.uint64)
    steps = (values.astype(np.uint64) - start) // step
    return Column(steps, restore=lambda new: (start + new * step).astype(values.dtype))


def _of_objects(array: NDArray[np.object_]) -> Column:
    try:
        codes, distinct = _core.number_objects(array)
    except TypeError:
        return _opaque(len(array))
    is_present = np.array([not is_missing(value) for value in distinct])
    renumbered = np.where(is_present, is_present.cumsum() - 1, -1)
    present = [value for value, keep in zip(distinct, is_present, strict=True) if keep]
    return of_codes(renumbered.take(codes), present, empty=distinct[is_present.argmin()])


def _typed(distinct: list[Any]) -> Column:
    """Converts distinct objects to their common type, or to levels if they have none."""
    types = {type(value) for value in distinct}

    def all_are(*kinds: Any) -> bool:
        return bool(types) and all(issubclass(found, kinds) for found in types)

    if all_are(bool, np.bool_):
        return Column.of(np.array(distinct, dtype=bool))
    if all_are(Integral) and max(map(abs, distinct)) < 2**63:
        return Column(np.array(distinct, dtype=np.int64))
    if all_are(Real) and not all_are(Integral):
        return Column(np.array(distinct, dtype=np.float64))
    if all_are(Decimal) and all(value.is_finite() for value in distinct):
        return _of_decimals(distinct)
    if all_are(datetime) and len({value.tzinfo is None for value in distinct}) == 1:
        return _of_datetimes(distinct)
    if types in ({date}, {timedelta}):
        times = np.array(distinct, dtype="M8[D]" if date in types else "m8[us]")
        return _of_times(times).then(lambda values: values.astype(object))
    positions = np.arange(len(distinct), dtype=np.uint32)
    if all_are(str, Real):
        # The native module decides whether these are words or numbers, as it does for a file.
        known = {str(value): value for value in distinct}
        fresh = str if all_are(str) else float
        return Column(
            positions,
            texts=list(map(str, distinct)),
            has_numbers=not all_are(str),
            restore=lambda texts: object_array(
                [known[t] if t in known else fresh(t) for t in texts]
            ),
        )
    return Column(positions, restore=object_array(distinct).take, is_category=True)


def _of_times(array: NDArray[Any]) -> Column:
    has_arrow_unit = np.datetime_data(array.dtype)[0] in _ARROW_UNITS
    values = array if has_arrow_unit else array.astype(f"{array.dtype.kind}8[s]")
    return Column(values, np.isnat(array), restore=lambda new: new.astype(array.dtype, copy=False))


def _of_datetimes(distinct: list[datetime]) -> Column:
    zone, utc = distinct[0].tzinfo, timezone.utc
    naive = [time.astimezone(utc).replace(tzinfo=None) if zone else time for time in distinct]

    def restore(values: NDArray[Any]) -> NDArray[np.object_]:
        times = values.tolist()
        return object_array([t.replace(tzinfo=utc).astimezone(zone) if zone else t for t in times])

    return Column(np.array(naive, dtype="M8[us]"), restore=restore)


def _of_decimals(distinct: list[Decimal]) -> Column:
    unit = Decimal(1).scaleb(min(int(value.as_tuple().exponent) for value in distinct))
    known = {float(value): value for value in distinct}

    def restore(values: NDArray[Any]) -> NDArray[np.object_]:
        return object_array([known.get(v) or round(Decimal(v) / unit) * unit for v in values])

    return Column(np.array(distinct, dtype=np.float64), restore=restore)


def _opaque(rows: int) -> Column:
    return Column(np.zeros(rows, np.uint8), is_opaque=True)
