"""Where each output row comes from."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cached import cached_property
from ._containers import count_rows, renumbered, take
from .provenance import Provenance


@dataclass
class History:
    """What a run did. Anything with an entry for every row is built when it is first asked for."""

    input_rows: int
    removed: NDArray[np.uint32]
    moved: NDArray[np.uint32]
    parents: NDArray[np.uint32]
    partners: NDArray[np.uint32]
    clustered: NDArray[np.uint32]
    roles: NDArray[np.uint8]
    report: str
    warnings: list[str]

    @property
    def kept(self) -> int:
        return self.input_rows - len(self.removed)

    @cached_property
    def details(self) -> dict[str, Any]:
        return dict(json.loads(self.report))

    @cached_property
    def sources(self) -> NDArray[np.intp]:
        """The input row behind each output row."""
        return self.carry_array(np.arange(self.input_rows))

    @cached_property
    def changed(self) -> NDArray[np.intp]:
        """The output rows that are moved or new."""
        moved = self.moved - np.searchsorted(self.removed, self.moved)
        return np.concatenate([moved, np.arange(self.kept, self.kept + len(self.parents))])

    @cached_property
    def provenance(self) -> Provenance:
        origin = np.full(len(self.sources), "original", dtype="U9")
        origin[self.changed[: len(self.moved)]] = "moved"
        origin[self.kept :] = "synthetic"
        partner = np.full(len(self.sources), -1)
        partner[self.kept :] = self.partners
        partner[partner >= self.input_rows] = -1
        return Provenance(origin, self.sources, partner)

    @cached_property
    def role_names(self) -> NDArray[np.str_]:
        names = np.full(self.input_rows, "", dtype="U6")
        names[self.clustered] = np.array(["core", "border", "noise"])[self.roles]
        return names

    def within(self, rows: NDArray[np.intp], total: int) -> History:
        """The same run, for an input of `total` rows of which the sampler saw only `rows`."""
        # An index past the input means "no partner", and must stay past the larger input.
        at = np.append(rows, total).astype(np.uint32)
        named = ("moved", "parents", "partners", "clustered")
        shifted: dict[str, Any] = {n: at.take(getattr(self, n), mode="clip") for n in named}
        removed = np.delete(np.arange(total, dtype=np.uint32), np.delete(rows, self.removed))
        return replace(self, input_rows=total, removed=removed, **shifted)

    def carry(self, data: Any) -> Any:
        if count_rows(data) != self.input_rows:
            raise ValueError(f"expected {self.input_rows} values, but got {count_rows(data)}")
        if type(data) is np.ndarray:
            return self.carry_array(data)
        return self.indexed(take(data, self.sources))

    def indexed(self, output: Any) -> Any:
        """Resets a pandas index if rows were added, as repeated index labels would break a join."""
        return renumbered(output) if len(self.parents) else output

    def carry_array(self, data: NDArray[Any]) -> NDArray[Any]:
        """Copies the surviving rows in one block, which is faster than looking each one up."""
        if data.dtype.kind == "T":
            # The cells of a StringDType array point into storage that belongs to that array.
            return data[self.sources]
        carried = np.empty((self.kept + len(self.parents), *data.shape[1:]), data.dtype)
        carried[: self.kept] = np.delete(data, self.removed, axis=0) if len(self.removed) else data
        data.take(self.parents, axis=0, out=carried[self.kept :], mode="clip")
        return carried
