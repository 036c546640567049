"""How the columns of a Spark DataFrame travel to the passes and back."""

from __future__ import annotations

from dataclasses import replace

from pyspark.sql import DataFrame, functions, types

from . import _params
from ._columns import positions
from ._label_column import TEXT, VALUES, LabelColumn
from ._pinned import Pinned, stored_type
from ._request import Reading

_PLAIN = (
    *TEXT,
    *VALUES,
    types.BinaryType,
    types.DayTimeIntervalType,
    *([types.TimeType] if hasattr(types, "TimeType") else []),  # Since Spark 4.1.
)


class Layout:
    """The columns as the passes see them, with the label last. A column of an unsupported type is
    sent as raw bytes, which Spark can always hash and send, and is copied from the parent."""

    def __init__(self, df: DataFrame, label: str | None) -> None:
        self._df, self._fields = df, df.schema.fields
        found = positions("label", -1 if label is None else label, df.columns)
        if len(found) != 1:
            raise _params.refuse("label", "the name of one column", label)
        self._order = [at for at in range(len(self._fields)) if at not in found] + found
        self.names = [self._fields[at].name for at in self._order]
        self._types = [self._fields[at].dataType for at in self._order]
        self.label = LabelColumn(self.names[-1], self._types[-1])
        self._carried = [at for at, kind in enumerate(self._types) if not isinstance(kind, _PLAIN)]
        self._sent = list(map(self._sent_field, range(len(self._fields))))
        self.schema = types.StructType([self._sent[at] for at in self._order])
        """The schema of the rows that the passes read and write."""

    def completed(self, reading: Reading) -> Reading:
        """`reading`, with the carried columns ignored."""
        for at in self._carried:
            if at in reading.categorical + reading.numeric and at not in reading.ignore:
                parameter = "categorical" if at in reading.categorical else "numeric"
                raise ValueError(
                    f"`{parameter}` names the column {self.names[at]!r}, whose type "
                    f"{self._types[at].simpleString()} can only be carried; cast it to a string"
                )
        return replace(reading, ignore=sorted({*reading.ignore, *self._carried}))

    def vector_warnings(self, reading: Reading) -> list[str]:
        """Warns of vector columns: they are only copied, so a model would train on duplicates."""
        return [
            f"the vector column {self.names[at]!r} is no feature, so a new row has its parent's "
            "vector: resample before assembling it, or name it in `ignore`"
            for at in self._carried
            if self._types[at].simpleString() == "vector" and at not in reading.ignore
        ]

    def send(self, source: Pinned) -> DataFrame:
        """The rows of `source` for a pass, each with an id and a hash at its end."""
        *columns, label = map(functions.col, self.schema.names)
        # Spark's hash skips nulls, and so would miss a value that moves to an empty cell.
        gaps = [functions.isnull(field.name) for field in self.schema if field.nullable]
        return source.read_as(types.StructType(self._sent)).select(
            *columns,
            self.label.sent(label),
            functions.monotonically_increasing_id(),
            functions.xxhash64(*columns, label, *gaps),
        )

    def restore(self, rows: DataFrame) -> DataFrame:
        """The rows of the last pass, with the input's schema."""
        columns = [functions.col(field.name) for field in self._sent]
        columns[self._order[-1]] = self.label.restored(columns[self._order[-1]])
        return Pinned.of(rows.select(columns)).read_like(self._df)

    def _sent_field(self, position: int) -> types.StructField:
        field = self._fields[position]
        kind = field.dataType
        if isinstance(kind, TEXT):
            kind = types.StringType()  # Under a collation, other text can have the same hash.
        elif not isinstance(kind, _PLAIN):
            kind = stored_type(self._df, position)
        return types.StructField(f"column_{position}", kind, field.nullable)
