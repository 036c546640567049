"""Encodes Spark labels so that the passes, which compare labels as text, find the same classes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, functions, types

from ._labels import Labels

TEXT = (types.StringType, types.CharType, types.VarcharType)
VALUES = (
    types.NumericType,
    types.BooleanType,
    types.DateType,
    types.TimestampType,
    types.TimestampNTZType,
)
"""The other types that can be read back from their spelling."""
_SENTINEL = "\x01"
"""Wrapped around text labels, so that they are not trimmed or sorted as numbers. It sorts before
all text, so the labels keep their order."""


@dataclass(frozen=True)
class LabelColumn:
    name: str
    kind: types.DataType

    def __post_init__(self) -> None:
        if not isinstance(self.kind, TEXT + VALUES):
            raise ValueError(
                f"`label` names the column {self.name!r}, whose type {self.kind.simpleString()} "
                "cannot hold classes; cast it to a string"
            )

    def sent(self, cells: Column) -> Column:
        if isinstance(self.kind, TEXT):
            return functions.concat(functions.lit(_SENTINEL), cells, functions.lit(_SENTINEL))
        if isinstance(self.kind, types.FloatType | types.DoubleType):
            # NaN is no class, and adding zero turns -0.0 into 0.0.
            return functions.when(~functions.isnan(cells), cells + functions.lit(0).cast(self.kind))
        return cells

    def restored(self, cells: Column) -> Column:
        if isinstance(self.kind, TEXT):
            return cells.substr(functions.lit(2), functions.length(cells) - 2)
        return cells

    def values(self, spellings: list[str], arrow_type: Any) -> list[Any]:
        """The label of each class."""
        if isinstance(self.kind, TEXT):
            return [spelling[1:-1] for spelling in spellings]
        labels = pa.array(spellings).cast(arrow_type)
        try:
            Labels.of(labels)
        except ValueError:
            # The original message would report a class number as if it were a row number.
            raise ValueError(
                f"the label column {self.name!r} is continuous, but must hold classes; "
                "name another `label`, or bin a regression target first"
            ) from None
        return list(labels.to_pylist())


def strip_sentinel(text: str) -> str:
    """Removes `_SENTINEL` from the labels in a JSON report or a message."""
    return text.replace(_SENTINEL, "").replace(json.dumps(_SENTINEL)[1:-1], "")


@contextmanager
def plain_label_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if _SENTINEL in str(error):
            error.args = (strip_sentinel(str(error)),)
        raise
