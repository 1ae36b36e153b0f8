"""Forward selection by Wilks' lambda."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from discrim.arguments import number
from discrim.arrays import Floats
from discrim.contract.method import Method
from discrim.design.design import Design
from discrim.design.forms import both_forms
from discrim.engine.moments import weighted_centre
from discrim.engine.whitening import DEFAULT_TOL, standard_deviations
from discrim.inference.covariances import check_within_df, separator_error
from discrim.inference.tails import f_tail, rao_f
from discrim.report.blocks import Block, Text, Verbatim, matrix
from discrim.report.result import labelled
from discrim.selection.result import Selection


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GreedyWilks(Selection):
    statistics: Floats
    niveau: float

    @labelled
    def results(self) -> pd.DataFrame:
        """After each step: Wilks' lambda with Rao's F, and the new term's partial F."""
        names = ["wilks_lambda", "f_overall", "p_overall", "f_diff", "p_diff"]
        return pd.DataFrame(
            self.statistics.reshape(-1, len(names)), self.variables, names, copy=True
        )

    def blocks(self) -> Iterator[Block]:
        yield from self.design.omissions()
        if not self.chosen:
            yield Text(
                f"No variable was selected: none has a p-value below niveau = {self.niveau:g}."
            )
            return
        yield Verbatim(f"Formula containing included variables:\n\n{self.formula}")
        yield matrix("Values calculated in each step of the selection procedure:", self.results)


@both_forms(moments="pooled", weights=True)
def greedy_wilks(design: Design, *, niveau: float = 0.2) -> GreedyWilks:
    """Add the term that lowers Wilks' lambda most, while its partial p-value is below `niveau`.

    A redundant term is skipped. A factor enters whole, and terms with different numbers of
    columns compete by p-value.

    >>> from discrim import load_dataset
    >>> greedy_wilks("Species ~ .", load_dataset("iris"), niveau=0.001).variables
    ['Petal.Length', 'Sepal.Width', 'Petal.Width']
    """
    niveau = number("niveau", niveau, 0, 1)
    search, spans = _Search(design), design.schema.spans
    chosen: list[int] = []
    rows, log_wilks = [], 0.0
    while options := search.options(chosen):
        p_diff, change, term, f_diff = min(options)
        if not p_diff < niveau:
            break
        search.enter(spans[term].columns)
        chosen.append(term)
        log_wilks += change
        f, df1, df2 = rao_f(log_wilks, search.size, len(design.counts) - 1, search.df)
        rows.append((np.exp(log_wilks), f, f_tail(f, df1, df2), f_diff, p_diff))
    return GreedyWilks(
        design=design,
        chosen=tuple(chosen),
        fitter=Method.of("lda"),
        search=partial(greedy_wilks, niveau=niveau),
        statistics=np.array(rows, dtype=float),
        niveau=niveau,
    )


class _Search:
    """The within and total scatter that is left once the chosen columns are partialled out.

    Only the diagonals and the chosen rows are formed, so wide tables cost little.
    """

    def __init__(self, design: Design) -> None:
        self.design, self.df = design, check_within_df(design)
        self.entered: tuple[int, ...] = ()
        if design.held is not None and design.width > len(design.held.codes):
            means, residuals = design.residuals()
            self._row: Callable[[int], Floats] = lambda column: residuals[:, column] @ residuals
            squares = np.einsum("ij,ij->j", residuals, residuals)
        else:
            moments = design.moments()
            self._row, means, squares = (
                moments.scatter.__getitem__,
                moments.means,
                moments.scatter.diagonal(),
            )
        self.deviations = np.sqrt(design.counts)[:, None] * (
            means - weighted_centre(means, design.counts)
        )
        squares = standard_deviations(squares / self.df, means) ** 2 * self.df
        self.original = np.array([squares, squares + (self.deviations**2).sum(axis=0)])
        self.left = self.original.copy()
        self.factors = np.zeros((2, 0, design.width))

    @property
    def size(self) -> int:
        return len(self.entered)

    def options(self, chosen: list[int]) -> list[tuple[float, float, int, float]]:
        """For each term that can enter: its p-value, log lambda, position and F."""
        spans = self.design.schema.spans
        inside, found = {spans[at].number for at in chosen}, []
        outside = {span.number for span in spans} - inside
        usable = self._usable(self.left, slice(None))
        with np.errstate(all="ignore"):
            singles = np.log(self.left[0] / self.left[1])
        for at, span in enumerate(spans):
            if span.number in outside and outside.isdisjoint(span.term.needs):
                first = span.columns[0]
                change, width = (
                    (singles[first], int(usable[first]))
                    if len(span.columns) == 1
                    else self._trial(span.columns)
                )
                if 0 < width <= self.df - self.size:
                    found.append((min(change, 0), at, width))
        changes, terms, widths = np.reshape(found, (-1, 3)).T
        f, df1, df2 = rao_f(changes, widths, len(self.design.counts) - 1, self.df - self.size)
        return list(zip(f_tail(f, df1, df2), changes, map(int, terms), f))

    def _usable(self, left: Floats, columns: slice) -> Floats:
        """Which columns still vary within groups. Varying only between them is an error."""
        within, total = left[:, columns] > DEFAULT_TOL**2 * self.original[0, columns]
        separating = np.flatnonzero(
            ~within & total & (left[1, columns] > 1e-6 * self.original[1, columns])
        )
        if (
            len(separating)
            and self.size < self.df - 1
            and (self.size == 0 or self.design.width <= self.df)
        ):
            column = (columns.start or 0) + separating[0]
            raise separator_error(self.design, [*self.entered, column])
        return np.asarray(within)

    def _trial(self, columns: range) -> tuple[float, int]:
        state = self.left, self.factors, self.entered
        change, width = self.enter(columns), self.size - len(state[2])
        self.left, self.factors, self.entered = state
        return change, width

    def enter(self, columns: range) -> float:
        """Partial out some columns, and give the change in log lambda."""
        change = 0.0
        for column in columns:
            if self._usable(self.left, slice(column, column + 1))[0]:
                within = self._row(column)
                rows = np.array([within, within + self.deviations[:, column] @ self.deviations])
                rows -= np.einsum("ts,tsp->tp", self.factors[:, :, column], self.factors)
                rows /= np.sqrt(self.left[:, column, None])
                change += np.log(self.left[0, column] / self.left[1, column])
                self.left = self.left - rows**2
                self.factors = np.concatenate([self.factors, rows[:, None]], axis=1)
                self.entered += (column,)
        return change
