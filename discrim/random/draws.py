"""R's set.seed, runif, rnorm and sample."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from discrim.arguments import checked, flag, whole
from discrim.arrays import Array, Floats, Ints
from discrim.errors import DiscrimError
from discrim.labels import by_class
from discrim.progress import progress
from discrim.random.stream import Stream, current_stream, reseed

_LARGEST_POPULATION = 2**52


@checked
def set_seed(seed: int | None) -> None:
    """Seed R's generator, so that the draws that follow are R's. None gives fresh entropy.

    >>> set_seed(1)
    >>> runif(2)
    array([0.26550866, 0.3721239 ])
    """
    reseed(seed)


@checked
def runif(n: int, min: Any = 0, max: Any = 1) -> Floats:
    """`n` uniform numbers. `min` and `max` are recycled, as in R.

    >>> set_seed(1)
    >>> runif(2, max=[1, 100]).round(3)
    array([ 0.266, 37.212])
    """
    count = whole("n", n, 0)
    low = _recycled("min", min, count)
    width = _recycled("max", max, count) - low
    if (width < 0).any():
        raise DiscrimError("runif() needs min to be at most max.")
    return _stretched(current_stream().uniform, count, low, width)


@checked
def rnorm(n: int, mean: Any = 0, sd: Any = 1) -> Floats:
    """`n` normal numbers. `mean` and `sd` are recycled, as in R.

    >>> set_seed(1)
    >>> rnorm(2).round(4)
    array([-0.6265,  0.1836])
    """
    count = whole("n", n, 0)
    spread = _recycled("sd", sd, count)
    if (spread < 0).any():
        raise DiscrimError(f"sd cannot be {spread.min():g}.")
    return _stretched(current_stream().normal, count, _recycled("mean", mean, count), spread)


@checked
def sample(x: Any, size: float | None = None, replace: bool = False, prob: Any = None) -> Array:
    """Draw from a sequence, or from the positions 0 to `x` - 1 if `x` is a number.

    Positions are R's draws less 1, ready for `.iloc`. A fractional `size` is rounded down, as in
    R. Drawing from a `pd.Index` gives a `pd.Index`, which `subset=` takes as row labels.

    >>> set_seed(1)
    >>> sample(150, 4)
    array([ 67, 128,  42,  13])
    """
    if getattr(x, "ndim", 1) > 1 or not (
        isinstance(x, Real) or pd.api.types.is_list_like(x, allow_sets=False)
    ):
        raise DiscrimError("sample() takes a number or a sequence. For rows, sample len(data).")
    population = whole("x", x, 0, _LARGEST_POPULATION) if isinstance(x, Real) else len(x)
    count = (
        population
        if size is None
        else whole("size", size // 1 if isinstance(size, Real) else size, 0)
    )
    stream, replace = current_stream(), flag("replace", replace)
    if count > population and not (replace and population):
        raise DiscrimError(f"Cannot draw {count:,} of {population:,} values without replace=True.")
    if (
        isinstance(prob, dict | pd.Series)
        and not isinstance(x, Real)
        and set(prob.keys()) == set(x)
    ):
        prob = by_class("prob", prob, tuple(x))
    if prob is not None:
        drawn = _weighted(stream, _probabilities(prob, population), count, replace)
    else:
        drawn = (
            stream.indices(population, count)
            if replace or count < 2
            else stream.sample(population, count)
        )
    if isinstance(x, Real):
        return drawn
    items: Any = x if isinstance(x, pd.Index) else pd.Series(x).to_numpy()
    return items[drawn]  # type: ignore[no-any-return]


def _recycled(name: str, values: Any, count: int) -> Floats:
    array = np.ravel(values)
    if array.dtype.kind not in "fiub" or array.size == 0 or not np.isfinite(array).all():
        raise DiscrimError(f"{name} must be a finite number, or several.")
    return array.astype(float) if array.size == 1 else np.resize(array.astype(float), count)


def _stretched(draw: Any, count: int, offset: Floats, scale: Floats) -> Floats:
    """R draws nothing for a value that has no spread."""
    if scale.all():
        values: Floats = draw(count)
    else:
        varying = np.broadcast_to(scale != 0, count)
        values = np.zeros(count)
        values[varying] = draw(np.count_nonzero(varying))
    values *= scale
    values += offset
    return values


def _probabilities(prob: Any, population: int) -> Floats:
    shares = _recycled("prob", prob, np.size(prob))
    if len(shares) != population or shares.min() < 0 or shares.sum() == 0:
        raise DiscrimError(f"prob needs {population:,} numbers, none negative and not all zero.")
    return np.asarray(shares / np.cumsum(shares)[-1])


def _weighted(stream: Stream, shares: Floats, count: int, replace: bool) -> Ints:
    if not replace and count > np.count_nonzero(shares):
        raise DiscrimError(f"Fewer than {count:,} values have a positive prob. Use replace=True.")
    order = _descending(shares)
    shares, draws = shares[order], stream.uniform(count)
    last = int(np.count_nonzero(shares)) - 1
    if replace:
        return order[np.minimum(np.searchsorted(np.cumsum(shares), draws), last)]
    drawn, remaining = np.empty(count, dtype=np.int64), 1.0
    with progress("draws", count) as advance:
        for at, draw in enumerate(draws):
            place = min(int(np.searchsorted(np.cumsum(shares), remaining * draw)), last - at)
            drawn[at], remaining = order[place], remaining - shares[place]
            shares, order = np.delete(shares, place), np.delete(order, place)
            advance()
    return drawn


def _descending(shares: Floats) -> Ints:
    """Sort by heapsort, which leaves equal probabilities in the order that R's draws show."""
    if len(np.unique(shares)) == len(shares):
        return np.argsort(-shares)
    values, heap = shares.tolist(), list(range(len(shares)))

    def sink(at: int, end: int) -> None:
        while (child := 2 * at + 1) < end:
            child += child + 1 < end and values[heap[child + 1]] < values[heap[child]]
            if values[heap[at]] <= values[heap[child]]:
                return
            heap[at], heap[child], at = heap[child], heap[at], child

    for at in reversed(range(len(heap) // 2)):
        sink(at, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return np.array(heap)
