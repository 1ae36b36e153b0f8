"""Build a Design from a table in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from discrim.arrays import Floats
from discrim.design.design import Design, Request, Rows, Source
from discrim.design.row_arguments import lined_up
from discrim.design.sample import Sample
from discrim.design.schema import Schema, matrix_frame
from discrim.engine.matrix import Matrix
from discrim.errors import DiscrimError, counted, listing, quoted
from discrim.formula import text_checks
from discrim.formula.blueprint import Blueprint, Variable
from discrim.formula.coding import INDICATORS
from discrim.formula.evaluator import Evaluator
from discrim.formula.factors import MOST_LEVELS, Contrasted
from discrim.formula.frame import ModelFrame
from discrim.formula.layout import lay_out
from discrim.formula.parser import parse_formula
from discrim.formula.scope import Scope
from discrim.formula.steps import Column
from discrim.formula.syntax import Dot, Formula
from discrim.formula.table import Table, as_frame
from discrim.formula.values import Basis
from discrim.labels import Factor, array_of, factorise
from discrim.report.result import COPY_ON_WRITE

MOST_CLASSES = 10_000


class Builder:
    """R's order of work: evaluate on all rows, take the subset, drop gaps, then find levels.

    A `partition` is one piece of a larger table. Nothing is judged or learnt from it, and its
    factors get a column for every level.
    """

    def __init__(
        self, request: Request, scope: Scope, *, grouped: bool = True, partition: bool = False
    ) -> None:
        self.request, self.grouped, self.partition = request, grouped, partition
        self.positional = False
        if request.formula is None:
            self.frame, (self.response, labels) = self._from_matrix(scope)
        else:
            self.frame, (self.response, labels) = self._from_formula(request.formula, scope)
        self.sample = Sample(self.frame, labels, self.response.label, request)
        self.labels = labels.take(self.sample.rows).without_unused()

    def _from_formula(self, text: str, scope: Scope) -> tuple[ModelFrame, tuple[Variable, Factor]]:
        data, weights = self.request.data, self.request.weights
        table = None if data is None else Table(as_frame(data, "data"))
        evaluator = Evaluator(text, table, scope, self.partition)
        skipped = [evaluator.table.find(weights) or ""] if isinstance(weights, str) else []
        frame = ModelFrame(parse_formula(text), evaluator, skipped)
        return frame, frame.response or self._one_group(evaluator.rows or 0)

    def _from_matrix(self, scope: Scope) -> tuple[ModelFrame, tuple[Variable, Factor]]:
        x, grouping, weights = self.request.x, self.request.grouping, self.request.weights
        data, self.positional = matrix_frame(x, "x")
        table = Table(
            data, "x", [f"x{at}" for at in range(data.shape[1])] if self.positional else None
        )
        evaluator = Evaluator("", table, scope)
        if not isinstance(x, pd.DataFrame | pd.Series):
            evaluator.index = grouping.index if isinstance(grouping, pd.Series) else None
        if not table.names:
            raise DiscrimError("There are no predictors: x has no columns.")
        frame = ModelFrame(
            Formula(None, Dot(), ""), evaluator, [weights] if isinstance(weights, str) else []
        )
        if grouping is None:
            return frame, self._one_group(len(table))
        vector = lined_up(grouping, "grouping", len(table), evaluator.index)
        name = (
            str(vector.name)
            if isinstance(vector, pd.Series) and vector.name is not None
            else "grouping"
        )
        if name in table.names and pd.Series(table.array(name)).equals(pd.Series(array_of(vector))):
            raise DiscrimError(f"x holds the grouping itself. Pass x.drop(columns={name!r}).")
        return frame, (Variable(name, Column(name)), factorise(vector))

    def _one_group(self, rows: int) -> tuple[Variable, Factor]:
        if self.grouped:
            raise DiscrimError(
                'The groups are missing. Pass a formula with a response, as in ("group ~ '
                '.", data), '
                "or predictors and labels, as in (x, grouping)."
            )
        return Variable("", Column("")), Factor(np.zeros(rows, dtype=np.intp), ("all",))

    def design(self, total_rows: int | None = None) -> Design:
        """`total_rows` is the size of the whole table, where this one only shows its levels."""
        sample, frame = self.sample, self.frame
        if not self.partition:
            self._check_rows()
            self._check_response(total_rows or len(sample))
        labels = self.labels.in_order()
        blueprint = self._blueprint(total_rows or len(sample))
        x = blueprint.assemble(blueprint.terms, sample.numbers, frame.plain, frame.values)
        rows = Rows(x, labels.codes, sample.index, sample.weights)
        if sample.rows is not None:
            weights = None if sample.weights is None else sample.weights[sample.rows]
            rows = Rows(x.take(sample.rows), labels.codes, sample.index[sample.rows], weights)
        if sample.has_infinite or len(blueprint.columns) > len(frame.plain) or frame.values:
            check_finite(rows.x, blueprint.columns, rows.labels)
        source = self.request.data if self.request.x is None else self.request.x
        if not (self.partition or (COPY_ON_WRITE and isinstance(source, pd.DataFrame))):
            rows = rows._replace(x=rows.x.copy())
        schema = Schema(
            blueprint,
            np.arange(x.width),
            self.response,
            labels.levels,
            labels.kind == "ordered",
            self.positional,
        )
        counts: Floats = np.bincount(rows.codes, rows.weights, len(labels.levels)).astype(float)
        formula = self.request.formula or f"{self.response.text} ~ ."
        among = None if self._has_row_labels(source) else sample.size
        omitted = sample.selected - len(sample)
        return Design(
            schema,
            counts,
            rows,
            {},
            None,
            formula,
            among,
            omitted,
            Source(self.request, sample.index, sample.rows),
        )

    def _has_row_labels(self, source: object) -> bool:
        if source is None or self.request.formula is None:
            return self.frame.evaluator.index is not None
        return isinstance(source, pd.DataFrame)

    def _check_rows(self) -> None:
        sample = self.sample
        if len(sample) == 0:
            if sample.selected:
                cause = f"every row has a missing value, most often in {sample.most_missing!r}"
            else:
                cause = "subset or weights leave none" if sample.size else "the data is empty"
            raise DiscrimError(f"There are no rows left: {cause}.")
        if not self.frame.terms:
            raise DiscrimError("There are no predictors: the right side of the formula is empty.")

    def _check_response(self, rows: int) -> None:
        name, classes = self.response.label, self.labels.levels
        if len(classes) < 2 and self.grouped:
            raise DiscrimError(
                f"{name!r} has only one class, {listing(classes)}, in the {counted(rows, 'row')} "
                "used. At least two are needed."
            )
        undeclared = self.labels.kind == "text"
        if undeclared and len(classes) > max(0.6 * rows, 2) and self.sample.weights is None:
            raise DiscrimError(
                f"{name!r} has {len(classes):,} different values in {rows:,} rows, so it looks "
                "like a measurement or an identifier, not a grouping. Make groups with cut(), or "
                "declare the values to be classes with factor()."
            )
        if len(classes) > MOST_CLASSES:
            raise DiscrimError(
                f"{name!r} has {len(classes):,} classes. The limit is {MOST_CLASSES:,}."
            )
        if undeclared:
            text_checks.check_spellings(classes, name)

    def _blueprint(self, rows: int) -> Blueprint:
        frame = self.frame
        variables = {number: frame.variables[number] for number in set().union(*frame.terms)}
        for number, value in frame.values.items():
            if number in variables and isinstance(value, Factor):
                variables[number] = self._with_levels(variables[number], value, rows)
                frame.values[number] = value.with_levels(variables[number].levels)
            elif number in variables and isinstance(value, Basis):
                variables[number] = variables[number]._replace(suffixes=value.suffixes)
        terms, columns = lay_out(frame.terms, variables, frame.intercept, self.sample.size)
        inputs = frame.table.names if self.request.formula is None else None
        return Blueprint(variables, terms, columns, frame.intercept, bool(frame.offsets), inputs)

    def _with_levels(self, variable: Variable, value: Factor, rows: int) -> Variable:
        found = value if value.kind == "logical" else value.take(self.sample.rows).without_unused()
        if found.kind == "text" and not self.partition:
            text_checks.check_predictor(found, value, variable.label, rows)
        if len(found.levels) > MOST_LEVELS:
            raise DiscrimError(
                f"{variable.label!r} has {len(found.levels):,} levels, and the limit is "
                f"{MOST_LEVELS:,}. Merge the rare ones, or leave it out."
            )
        contrast = (
            value.contrast
            if isinstance(value, Contrasted)
            else "Poly"
            if value.kind == "ordered"
            else "Treatment"
        )
        return variable._replace(
            levels=found.in_order().levels, contrast=INDICATORS if self.partition else contrast
        )


def check_finite(
    x: Matrix, columns: Sequence[str], labels: pd.Index[Any], *, allow_missing: bool = False
) -> None:
    """Refuse an infinite value, naming its column and row."""
    suspects = np.flatnonzero(~x.finite_rows())
    values = x.take(suspects).dense()
    # In a product, infinity times zero has already become NaN.
    for row, column in np.argwhere(np.isinf(values) if allow_missing else ~np.isfinite(values))[:1]:
        raise DiscrimError(
            f"{columns[column]!r} is infinite in row {quoted(labels[suspects[row]])}. Correct the "
            "value, or mark it as missing."
        )
