"""R's table and klaR's errormatrix."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from discrim.arguments import checked, flag
from discrim.arrays import Array
from discrim.design.row_arguments import as_vector
from discrim.errors import DiscrimError
from discrim.labels import Labels, factorise
from discrim.metrics.pairing import as_counts, cross_counts, paired_labels, paired_outcomes
from discrim.report.blocks import Block, matrix, vector
from discrim.report.result import Result, labelled


@dataclass(frozen=True, eq=False, repr=False)
class CountTable(Result):
    """A one-way or two-way table. NumPy takes it as an array, and `t[0, 1]` goes by position."""

    cells: Array
    levels: tuple[Labels, ...]
    names: tuple[str | None, ...]

    @labelled
    def counts(self) -> Any:
        """The table as a DataFrame, or as a Series if it is one-way."""
        axes = [pd.Index(levels, name=name) for levels, name in zip(self.levels, self.names)]
        return (
            pd.Series(self.cells, axes[0])
            if len(axes) == 1
            else pd.DataFrame(self.cells, axes[0], axes[1])
        )

    def sum(self, axis: int | None = None, **options: Any) -> Any:
        return self.cells.sum(axis, **options)

    def proportions(self, axis: int | None = None) -> CountTable:
        """R's prop.table: shares of the total, of each row (axis=1) or of each column (axis=0)."""
        if axis not in (None, *range(self.cells.ndim)):
            raise DiscrimError("axis= is 1 for row proportions and 0 for columns, which R calls 2.")
        totals = self.cells.sum(axis, keepdims=True)
        return CountTable(
            self.cells / np.where(totals > 0, totals, np.nan), self.levels, self.names
        )

    def __round__(self, digits: int = 0) -> CountTable:
        return CountTable(self.cells.round(digits), self.levels, self.names)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.cells, dtype)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self.cells.copy()[key]

    def blocks(self) -> Iterator[Block]:
        if self.cells.ndim == 1:
            yield vector(
                self.names[0] or "", self.counts, 15 if self.cells.dtype.kind == "i" else 7
            )
        else:
            yield matrix("", self.counts, name_axes=True)


def table(*labels: Any, **named: Any) -> CountTable:
    """Count one set of labels, or two against each other. Keywords name the axes.

    >>> table(predicted=["a", "b", "b"], actual=["a", "a", "b"])
             actual
    predicted a b
            a 1 0
            b 1 1
    """
    sides, names = [*labels, *named.values()], (*[None] * len(labels), *named)
    if len(sides) == 1:
        factor = factorise(as_vector(sides[0], "The argument of table()")).in_order()
        counts = np.bincount(factor.codes + 1, minlength=len(factor.levels) + 1)[1:]
        return CountTable(counts, (factor.levels,), names)
    if len(sides) != 2:
        raise DiscrimError(f"table() takes one or two sets of labels, not {len(sides)}.")
    rows, columns = (
        x.in_order() for x in paired_labels(sides[0], sides[1], ("the first", "the second"))
    )
    cells = cross_counts(rows.codes, columns.codes, (len(rows.levels), len(columns.levels)))
    return CountTable(as_counts(cells), (rows.levels, columns.levels), names)


@checked
def errormatrix(true: Any, predicted: Any, *, relative: bool = False) -> CountTable:
    """klaR's table of true against predicted classes, whose `-SUM-` margins count errors only.

    With `relative`, rows are divided by class size, the bottom margin by the number of errors,
    and the corner by the number of rows.

    >>> errormatrix(["a", "a", "b"], ["a", "b", "b"])
           predicted
    true    a b -SUM-
      a     1 1     1
      b     0 1     0
      -SUM- 0 1     1
    """
    classes, actual, guessed = paired_outcomes(true, predicted, ("true", "predicted"))[:3]
    counts = cross_counts(actual, guessed, (len(classes),) * 2)
    errors = counts - np.diag(counts.diagonal())
    cells = np.block([[counts, errors.sum(1)[:, None]], [errors.sum(0), errors.sum()]])
    is_relative = flag("relative", relative)
    if is_relative:
        cells[:-1] /= np.maximum(counts.sum(1), 1)[:, None]
        cells[-1] /= np.maximum([*[errors.sum()] * len(classes), counts.sum()], 1)
    labels = (*classes, "-SUM-")
    return CountTable(
        cells if is_relative else as_counts(cells), (labels, labels), ("true", "predicted")
    )
