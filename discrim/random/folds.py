"""Stratified splits of the rows."""

from __future__ import annotations

import numpy as np

from discrim.arrays import Ints
from discrim.labels import members_of
from discrim.random.stream import Stream


def stratified_folds(codes: Ints, folds: int, stream: Stream) -> list[Ints]:
    """The rows of each fold, drawn as klaR draws them."""
    rows = len(codes)
    folds = min(folds, rows)
    labels = np.concatenate(
        [np.tile(np.arange(folds), rows // folds), stream.sample(folds, rows % folds)]
    )
    assigned = np.empty(rows, dtype=np.intp)
    start = 0
    for members in members_of(codes):
        assigned[members] = labels[start + stream.sample(len(members), len(members))]
        start += len(members)
    return members_of(assigned)


def stratified_holdout(codes: Ints, train_fraction: float, stream: Stream) -> Ints:
    """The rows left for testing once each class gives this share, or one row, to training."""
    held = []
    for members in members_of(codes):
        training = max(min(round(train_fraction * len(members)), len(members) - 1), 1)
        held.append(np.delete(members, stream.sample(len(members), training)))
    return np.sort(np.concatenate(held))
