"""Pair actual with predicted values, row by row and label by label."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from discrim.arrays import Floats, Ints
from discrim.design.row_arguments import as_vector
from discrim.errors import DiscrimError, listing
from discrim.formula.text_checks import check_spellings
from discrim.labels import Factor, Labels, factorise, positions

# Set in `attrs` of predictions for an array: their index holds positions among this many rows.
POSITIONS_AMONG = "positions_among"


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
    sides = (first, second)
    for at in (0, 1):
        among = getattr(sides[at], "attrs", {}).get(POSITIONS_AMONG)
        if among == len(sides[1 - at]):
            picked = sides[at].index.to_numpy()
            return (None, picked) if at == 0 else (picked, None)
    indexes = [side.index for side in sides if isinstance(side, pd.Series | pd.DataFrame)]
    if len(indexes) < 2 or indexes[0].equals(indexes[1]):
        if len(first) == len(second):
            return None, None
        raise DiscrimError(
            f"{names[0]} has {len(first):,} values and {names[1]} has {len(second):,}. If rows "
            "were dropped, pass both as Series, so that their indexes can pair them."
        )
    if indexes[0].is_unique and (rows := indexes[0].get_indexer(indexes[1])).min(initial=0) >= 0:
        return rows, None
    if indexes[1].is_unique and (rows := indexes[1].get_indexer(indexes[0])).min(initial=0) >= 0:
        return None, rows
    raise DiscrimError(
        f"The indexes of {names[0]} and {names[1]} differ or repeat, so their rows cannot be "
        "paired. Give the data a unique index, or use .to_numpy() to pair the rows by position."
    )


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
