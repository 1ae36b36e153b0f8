"""A Design from data larger than memory: each partition gives group moments, and they merge.

No partition knows all the levels of a factor. So each gives every level that it has a column of
its own, and keeps one row as a witness of each. At the end the witnesses go through the usual
builder, which settles levels and contrasts, and the merged moments are mapped to its columns.
"""

from __future__ import annotations

import functools
import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from discrim.arrays import Floats
from discrim.design.builder import Builder
from discrim.design.design import Design, Request, Rows, Source
from discrim.design.levels import check_level_count
from discrim.design.schema import Schema
from discrim.engine.moments import Detail, Moments, check_size
from discrim.errors import DiscrimError, holding_warnings, listing
from discrim.formula import coding
from discrim.formula.blueprint import Blueprint, Term
from discrim.formula.layout import lay_out
from discrim.formula.parser import parse_expression, parse_formula
from discrim.formula.scope import Scope
from discrim.formula.syntax import Call, Name, walk
from discrim.formula.table import as_frame
from discrim.labels import Factor, positions
from discrim.progress import progress

_MERGED_AT_ONCE = 8


def is_dask(data: object) -> bool:
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(data, module.DataFrame)


def is_partitioned(data: object) -> bool:
    return isinstance(data, Iterator) or is_dask(data)


@dataclass(frozen=True, eq=False)
class _Part:
    """The moments of some partitions. `empty` names the columns that none of them filled.

    `kinds` says what each variable holds, and `witnesses` has a row for each (variable, level).
    """

    selected: int = 0
    used: int = 0
    empty: frozenset[str] | None = None
    classes: Sequence[Hashable] = ()
    columns: Sequence[Hashable] = ()
    moments: Moments | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    witnesses: dict[tuple[str, Hashable], pd.DataFrame] = field(default_factory=dict)


def partitioned_design(request: Request, scope: Scope, detail: Detail) -> Design:
    job = _job(request, scope)
    if is_dask(request.data):
        merged = _on_dask(request.data, job, detail)
    else:
        merged = _Part()
        with progress("chunks") as advance:
            for chunk in request.data:
                merged = _merge(merged, _summarise(chunk, *job, detail))
                advance()
    if merged.moments is None:
        raise DiscrimError(
            "There are no rows left: no partition has a complete row in the subset. An iterator "
            "can be read only once."
        )
    witnesses = pd.concat(list({id(rows): rows for rows in merged.witnesses.values()}.values()))
    shape = Builder(request._replace(data=witnesses, subset=None), scope).design(merged.used)
    columns, contrasts = _indicator_columns(shape.schema.blueprint)
    moments = _widened(merged, merged.moments, shape.schema.classes, columns).mapped(contrasts)
    source = Source(request, pd.RangeIndex(0), None) if is_dask(request.data) else None
    known = {detail: moments}
    omitted = merged.selected - merged.used
    return replace(
        shape, counts=moments.counts, held=None, known=known, omitted=omitted, source=source
    )


def _job(request: Request, scope: Scope) -> tuple[Request, Scope]:
    """What a worker needs: the request, and only those of the caller's names that it mentions."""
    trees = [*parse_formula(str(request.formula))[:2]]
    if isinstance(request.subset, str):
        trees.append(parse_expression(request.subset))
    nodes = [node for tree in trees if tree is not None for node in walk(tree)]
    names = {node.text for node in nodes if isinstance(node, Name)}
    names -= set(getattr(request.data, "columns", ()))
    names |= {node.function.partition(".")[0] for node in nodes if isinstance(node, Call)}
    return request._replace(data=None), {name: scope[name] for name in names if name in scope}


def _on_dask(data: Any, job: tuple[Request, Scope], detail: Detail) -> _Part:
    from dask.delayed import delayed

    summarise = delayed(functools.partial(_summarise, request=job[0], scope=job[1], detail=detail))
    parts = [summarise(partition) for partition in data.to_delayed()]
    while len(parts) > 1:
        starts = range(0, len(parts), _MERGED_AT_ONCE)
        parts = [delayed(_merge)(*parts[at : at + _MERGED_AT_ONCE]) for at in starts]
    merged: _Part = parts[0].compute()
    return merged


def _builder(chunk: pd.DataFrame, request: Request, scope: Scope) -> Builder:
    with holding_warnings():  # the witnesses raise them once
        return Builder(request._replace(data=chunk), scope, partition=True)


def _summarise(chunk: Any, request: Request, scope: Scope, detail: Detail) -> _Part:
    frame = as_frame(chunk, "Each partition")
    if len(frame) == 0:
        return _Part()
    builder = _builder(frame, request, scope)
    sample = builder.sample
    if len(sample) == 0 or not builder.frame.terms:
        return _Part(sample.selected, 0, sample.empty)
    design = builder.design()
    schema, blueprint = design.schema, design.schema.blueprint
    kinds = {each.label: _kind(each.levels) for each in blueprint.variables.values()}
    return _Part(
        sample.selected,
        len(sample),
        sample.empty,
        schema.classes,
        _keys(blueprint.terms, blueprint.columns),
        design.moments(detail),
        kinds | {schema.response.label: _kind(schema.classes)},
        _witnesses(frame, builder, blueprint),
    )


def _kind(levels: Sequence[Hashable]) -> str:
    is_numeric = all(isinstance(level, Real) for level in levels)
    return "numeric" if is_numeric else "text"


def _witnesses(
    frame: pd.DataFrame, builder: Builder, blueprint: Blueprint
) -> dict[tuple[str, Hashable], pd.DataFrame]:
    used, factors = builder.sample.rows, {builder.response.label: builder.labels}
    for number, value in builder.frame.values.items():
        if number in blueprint.variables and isinstance(value, Factor):
            factors[blueprint.variables[number].label] = value.take(used)
    firsts = {
        (name, factor.levels[code]): at
        for name, factor in factors.items()
        for at, code in pd.Series(factor.codes).drop_duplicates().items()
    }
    rows = np.unique(np.array(list(firsts.values())))
    return dict.fromkeys(firsts, frame.iloc[rows if used is None else used[rows]].copy())


def _keys(terms: Iterable[Term], columns: Sequence[str]) -> list[Hashable]:
    """What identifies each column, in whichever partition it turns up."""
    return [
        (term.label, name if any(term.contrasts) else at)
        for term in terms
        for at, name in enumerate(columns[term.start : term.stop])
    ]


def _check_alike(first: Mapping[str, str], second: Mapping[str, str]) -> None:
    if lacking := sorted(first.keys() ^ second.keys()):
        raise DiscrimError(
            f"Some partitions have the column {listing(lacking)}, and others do not."
        )
    if mixed := [name for name in first if first[name] != second[name]]:
        raise DiscrimError(
            f"{listing(mixed)} is numeric in some partitions and text in others. Read the data "
            "with dtype= or na_values=."
        )


def _merge(*parts: _Part) -> _Part:
    selected = sum(part.selected for part in parts)
    sets = [part.empty for part in parts if part.empty is not None]
    empty = frozenset.intersection(*sets) if sets else None
    # A column that is filled elsewhere makes all the rows that lack it incomplete.
    usable = [(part, part.moments) for part in parts if part.moments and part.empty == empty]
    if not usable:
        return _Part(selected, 0, empty)
    kinds, witnesses = usable[0][0].kinds, {}
    for part, _ in reversed(usable):
        _check_alike(kinds, part.kinds)
        witnesses.update(part.witnesses)
    for name, count in Counter(name for name, _ in witnesses).items():
        check_level_count(name, count)
    classes = list(dict.fromkeys(label for part, _ in usable for label in part.classes))
    columns = list(dict.fromkeys(key for part, _ in usable for key in part.columns))
    first, *others = (_widened(part, moments, classes, columns) for part, moments in usable)
    used = sum(part.used for part, _ in usable)
    return _Part(selected, used, empty, classes, columns, sum(others, first), kinds, witnesses)


def _widened(
    part: _Part, moments: Moments, classes: Sequence[Hashable], columns: Sequence[Hashable]
) -> Moments:
    """Moments over more classes and columns. An indicator that a part lacks was zero there."""
    rows, places = positions(part.classes, classes), positions(part.columns, columns)
    if min(rows.min(), places.min()) < 0:
        raise DiscrimError(
            "A column has different types in different partitions. Read the data with dtype=."
        )
    check_size(len(columns), len(classes), moments.detail)
    counts, means = np.zeros(len(classes)), np.zeros((len(classes), len(columns)))
    counts[rows], means[np.ix_(rows, places)] = moments.counts, moments.means
    leading = () if moments.detail == "pooled" else (rows,)
    scatter = np.zeros((len(classes),) * len(leading) + (len(columns),) * 2)
    scatter[np.ix_(*leading, places, places)] = moments.scatter
    return Moments(counts, means, scatter, moments.detail)


def _indicator_columns(blueprint: Blueprint) -> tuple[list[Hashable], Floats]:
    """The columns as partitions code them, and the matrix that turns those into the design's."""
    from scipy.linalg import block_diag

    variables = {n: v._replace(contrast=coding.INDICATORS) for n, v in blueprint.variables.items()}
    terms = [frozenset(term.variables) for term in blueprint.terms]
    blocks = []
    for term in blueprint.terms:
        parts = [
            coding.contrast(name, variables[n].levels).matrix
            if name
            else np.eye(len(variables[n].suffixes))
            for n, name in zip(term.variables, term.contrasts)
        ]
        blocks.append(functools.reduce(np.kron, parts[::-1]))
    return _keys(*lay_out(terms, variables, True, 0)), block_diag(*blocks)


class TrainingRows:
    """Picks out of any partition the rows that a partitioned design used."""

    def __init__(self, request: Request, scope: Scope, schema: Schema) -> None:
        self.job, self.schema = _job(request, scope), schema

    def __call__(self, chunk: pd.DataFrame) -> Rows:
        if len(chunk) == 0:
            x, labels = self.schema.read(chunk)
            return Rows(x, np.arange(0), labels)
        builder = _builder(chunk, *self.job)
        sample, codes = builder.sample, builder.labels.with_levels(self.schema.classes).codes
        rows = np.arange(len(chunk)) if sample.rows is None else sample.rows
        weights = None if sample.weights is None else sample.weights[rows]
        x, labels = self.schema.read(chunk.iloc[rows])
        complete = np.flatnonzero(x.finite_rows() & (codes >= 0))
        return Rows(x, codes, labels, weights).take(complete)
