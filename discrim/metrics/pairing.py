"""Pair actual with predicted values, row by row and label by label."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from discrim.arrays import Floats, Ints
from discrim.design.design import Origin
from discrim.design.row_arguments import as_vector
from discrim.errors import DiscrimError, listing
from discrim.formula.text_checks import check_spellings
from discrim.labels import Factor, Labels, factorise, positions

ORIGIN = "origin"  # the key of an `Origin` in the `attrs` of a prediction's tables


class Outcomes(NamedTuple):
    """Class codes and posteriors (K, n). `kind` says how the predictions were come by."""

    classes: Labels
    actual: Ints
    predicted: Ints
    posterior: Floats | None = None
    weights: Floats | None = None
    kind: str = ""


def outcomes_of(result: Any, usage: str) -> Outcomes:
    """The outcomes of a fit or a cross-validation."""
    if not hasattr(result, "outcomes"):
        raise DiscrimError(f"Pass a fit or a cross-validation result, or else call {usage}.")
    outcomes: Outcomes = result.outcomes()
    return outcomes


def paired_rows(first: Any, second: Any, names: tuple[str, str]) -> tuple[Ints | None, Ints | None]:
    """Which rows of each go together: by row label where both have labels. None means all."""
    indexes = [side.index for side in (first, second) if isinstance(side, pd.Series | pd.DataFrame)]
    if len(indexes) == 2 and indexes[0].equals(indexes[1]):
        return None, None
    if _holds_positions(first, len(second)):
        return None, first.index.to_numpy()
    if _holds_positions(second, len(first)):
        return second.index.to_numpy(), None
    if len(indexes) == 2:
        is_ambiguous = _may_be_reset(first, second) or _may_be_reset(second, first)
        if not is_ambiguous and (rows := _by_label(indexes[0], indexes[1])):
            return rows
        raise DiscrimError(
            f"{names[0]} has {len(first):,} rows and {names[1]} has {len(second):,}, and their "
            "indexes differ or repeat, so they cannot be paired with certainty. Pass the same rows "
            "of both: with one unique index to pair by label, or .to_numpy() to pair by position. "
            "A fit or CV result can be passed alone."
        )
    if len(first) != len(second):
        raise DiscrimError(
            f"{names[0]} has {len(first):,} values and {names[1]} has {len(second):,}. If rows "
            "were dropped, pass both as Series, so that their indexes can pair them."
        )
    return None, None


def _origin(side: Any) -> Origin | None:
    stored = getattr(side, "attrs", {}).get(ORIGIN)
    return Origin(*stored) if stored else None


def _holds_positions(side: Any, rows: int) -> bool:
    if _origin(side) != Origin(rows, labelled=False) or side.index.dtype.kind != "i":
        return False
    return bool(side.index.is_monotonic_increasing and side.index.max() < rows)


def _may_be_reset(side: Any, other: Any) -> bool:
    """Whether a default index may not hold true labels, which makes pairing by it a guess."""
    if len(side) > len(other) or not side.index.equals(pd.RangeIndex(len(side))):
        return False
    if len(side) == len(other):
        return _origin(other) is None
    return _origin(side) != Origin(len(other), labelled=True)


def _by_label(
    first: pd.Index[Any], second: pd.Index[Any]
) -> tuple[Ints | None, Ints | None] | None:
    if first.is_unique and (rows := first.get_indexer(second)).min(initial=0) >= 0:
        return rows, None
    if second.is_unique and (rows := second.get_indexer(first)).min(initial=0) >= 0:
        return None, rows
    return None


def paired_labels(first: Any, second: Any, names: tuple[str, str]) -> tuple[Factor, Factor]:
    """Two sets of labels, row for row. A prediction stands for its classes."""
    vectors = [
        as_vector(getattr(side, "class_", side), name) for side, name in zip((first, second), names)
    ]
    rows = paired_rows(vectors[0], vectors[1], names)
    return factorise(vectors[0]).take(rows[0]), factorise(vectors[1]).take(rows[1])


def paired_outcomes(actual: Any, predicted: Any, names: tuple[str, str]) -> Outcomes:
    """Both sets of labels coded by the same classes."""
    truth, guess = paired_labels(actual, predicted, names)
    if positions(truth.levels, guess.levels).max(initial=-1) < 0:
        raise DiscrimError(
            f"{names[0]} has the labels {listing(truth.levels, 6)} and {names[1]} has "
            f"{listing(guess.levels, 6)}: no labels in common. Map one set onto the other."
        )
    leader, other = (guess, truth) if truth.kind == "text" != guess.kind else (truth, guess)
    extra = [x for x, at in zip(other.levels, positions(other.levels, leader.levels)) if at < 0]
    levels = Factor(np.arange(0), (*leader.levels, *extra), leader.kind).in_order().levels
    if extra and other.kind == "text":
        check_spellings(levels, names[0])
    codes = np.concatenate([truth.with_levels(levels).codes, guess.with_levels(levels).codes])
    both = Factor(codes, levels).without_unused()
    return Outcomes(both.levels, both.codes[: len(truth)], both.codes[len(truth) :])


def cross_counts(
    rows: Ints, columns: Ints, shape: tuple[int, int], weights: Floats | None = None
) -> Floats:
    """How often each pair of codes occurs. A pair with a missing code is not counted."""
    if shape[0] * shape[1] > 100_000_000:
        raise DiscrimError(
            f"A table of {shape[0]:,} by {shape[1]:,} labels is too large. Are they classes?"
        )
    cells = (rows.astype(np.intp) + 1) * (shape[1] + 1) + columns + 1
    counts = np.bincount(cells, weights, (shape[0] + 1) * (shape[1] + 1))
    return counts.reshape(shape[0] + 1, -1)[1:, 1:].astype(float)


def as_counts(values: Floats) -> Any:
    """Integers, unless weights have made them fractional."""
    return values.astype(np.int64) if (values == np.round(values)).all() else values.copy()
