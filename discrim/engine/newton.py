"""Logistic regression for two or more classes, by Newton's method. The first is the baseline.

Coefficients (K - 1, q) apply to the constant, if there is one, and the centred columns.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discrim.arrays import Floats, Ints
from discrim.engine.matrix import Matrix
from discrim.engine.threads import block_rows, in_shares, product

_ALIASED = 1e-12  # the share of a column's variation that earlier columns leave unexplained
_MOST_HALVINGS = 30


class State(NamedTuple):
    deviance: float
    gradient: Floats
    information: Floats


class Solution(NamedTuple):
    """`information` belongs to the start of the last iteration, as R's standard errors do."""

    coefficients: Floats
    deviance: float
    information: Floats
    iterations: int
    converged: bool
    next_step: Floats


@dataclass(frozen=True, eq=False)
class Likelihood:
    """`centre` is None without an intercept."""

    x: Matrix
    codes: Ints
    weights: Floats | None
    classes: int
    centre: Floats | None

    @property
    def width(self) -> int:
        return self.x.width + (self.centre is not None)

    def columns(self, rows: slice) -> Floats:
        """A block (q, m) of the model's columns."""
        block = self.x.block(rows).T
        if self.centre is None:
            return block
        columns = np.empty((self.width, block.shape[1]))
        columns[0] = 1
        np.subtract(block, self.centre[:, None], out=columns[1:])
        return columns

    def at(self, coefficients: Floats, *, curvature: bool = True) -> State:
        def share(blocks: Iterable[slice]) -> State:
            return functools.reduce(
                _added, (self._block(rows, coefficients, curvature) for rows in blocks)
            )

        return functools.reduce(_added, in_shares(share, len(self.x), block_rows(self.width)))

    def _block(self, rows: slice, coefficients: Floats, curvature: bool) -> State:
        columns = self.columns(rows)
        weights = 1.0 if self.weights is None else self.weights[rows]
        odds = coefficients @ columns
        largest = np.maximum(odds.max(axis=0), 0)
        shares = np.exp(odds - largest)
        total = shares.sum(axis=0) + np.exp(-largest)
        shares /= total
        is_own = self.codes[rows] == np.arange(1, self.classes)[:, None]
        surprise = np.log(total) + largest - (odds * is_own).sum(axis=0)
        gradient = product((is_own - shares) * weights, columns.T)
        information = _information(columns, shares, weights) if curvature else np.zeros(0)
        return State(2 * float(np.sum(surprise * weights)), gradient, information)


def _added(first: State, second: State) -> State:
    return State(*map(operator.add, first, second))


def _information(columns: Floats, shares: Floats, weights: Floats | float) -> Floats:
    others, width = len(shares), len(columns)
    blocks = np.empty((others, width, others, width))
    for first, second in itertools.combinations_with_replacement(range(others), 2):
        sign = 1 if first == second else -1
        covariance = shares[first] * (1 - shares[first] if first == second else shares[second])
        scaled = columns * np.sqrt(covariance * weights)
        blocks[first, :, second] = blocks[second, :, first] = sign * product(scaled, scaled.T)
    return blocks.reshape(others * width, -1)


def inverse(information: Floats) -> Floats:
    """Separation drives some directions' information to zero, so it is floored at rounding."""
    sizes = np.sqrt(np.maximum(information.diagonal(), np.finfo(float).tiny))
    scaled = information / sizes / sizes[:, None] + 1e-15 * np.eye(len(sizes))
    return np.asarray(np.linalg.inv(scaled) / sizes / sizes[:, None])


def solve(information: Floats, gradient: Floats) -> Floats:
    return (inverse(information) @ gradient.ravel()).reshape(gradient.shape)


def maximise(
    likelihood: Likelihood, start: Floats, tolerance: float, most_iterations: int
) -> Solution:
    """Step until the deviance changes by less than `tolerance` of itself, which is R's rule."""
    coefficients, state = start, likelihood.at(start)
    converged, iterations, information = False, 0, state.information
    while not converged and iterations < most_iterations:
        information = (
            state.information if state.information.size else likelihood.at(coefficients).information
        )
        step, before = solve(information, state.gradient), state.deviance
        margin = tolerance * (abs(before) + 0.1)
        is_last = (step * state.gradient).sum() < margin  # by the gain that the step promises
        for _ in range(_MOST_HALVINGS):
            trial = likelihood.at(coefficients + step, curvature=not is_last)
            if trial.deviance < before + margin:
                break
            step = step / 2
        else:
            break
        coefficients, state, iterations = coefficients + step, trial, iterations + 1
        converged = abs(state.deviance - before) < tolerance * (abs(state.deviance) + 0.1)
    return Solution(
        coefficients,
        state.deviance,
        information,
        iterations,
        converged,
        solve(information, state.gradient),
    )


def independent_columns(gram: Floats, noise: Floats) -> Ints:
    """The columns that earlier ones do not explain. Squares below `noise` are rounding."""
    floors, kept = np.maximum(_ALIASED * gram.diagonal(), noise), []
    factor = np.zeros_like(gram)
    for column in range(len(gram)):
        row = gram[column] - factor[:column, column] @ factor[:column]
        if row[column] > floors[column]:
            factor[column] = row / np.sqrt(row[column])
            kept.append(column)
    return np.array(kept, dtype=np.intp)
