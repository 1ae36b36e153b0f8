"""What glm and multinom share: aliasing, separation, coefficients and scores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from discrim.arrays import Floats, Ints
from discrim.contract.model import Model
from discrim.contract.scoring import Rule
from discrim.design.design import Design
from discrim.engine import newton
from discrim.engine.posterior import Scored
from discrim.engine.whitening import rounding_error
from discrim.errors import DiscrimError, listing, warn
from discrim.report.blocks import Block, Text

_MOST_COEFFICIENTS = 5_000
_DIVERGING = 0.05  # a converged fit's next step moves the log odds by far less, in norm


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Logistic(Model):
    """`estimates` and `errors` have a row for each class after the first. NaN marks an alias.

    `separating` names the coefficients that have no finite estimate.
    """

    centre: Floats
    slopes: Floats
    at_centre: Floats
    estimates: Floats
    errors: Floats
    deviance: float
    null_deviance: float
    iterations: int
    converged: bool
    separating: tuple[str, ...]

    generative = False

    @property
    def coefficient_names(self) -> list[str]:
        schema = self.design.schema
        return ["(Intercept)"] * schema.blueprint.intercept + schema.columns

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return int(np.count_nonzero(~np.isnan(self.estimates)))

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.rank

    def rule(self, prior: Floats) -> Rule:
        shift = self.offsets(prior)

        def score(x: Floats) -> Scored:
            scores = np.zeros((len(prior), len(x)))
            scores[1:] = self.slopes @ (x - self.centre).T + self.at_centre[:, None]
            return Scored(scores, scores[1:] + (shift[1:] - shift[0])[:, None])

        return Rule(score, self.design.schema.classes[1:])

    def cautions(self) -> Iterator[Block]:
        if self.separating:
            yield Text(_separation(self.separating))
        elif not self.converged:
            yield Text(f"The fit did not converge in {self.iterations} iterations.")


def logistic_fields(
    design: Design, solve: Callable[[newton.Likelihood, Design], newton.Solution]
) -> dict[str, Any]:
    """The fields of a `Logistic`. `solve` gets the likelihood and design less any aliases."""
    _check(design)
    intercept, classes = design.schema.blueprint.intercept, len(design.counts)
    centre, gram, kept = _independent(design, intercept)
    part, first = design.select(kept), int(intercept)
    x, codes, _, weights = part.rows
    likelihood = newton.Likelihood(x, codes, weights, classes, centre[kept] if intercept else None)
    solution = solve(likelihood, part)
    places = np.concatenate([np.arange(first), first + kept])
    estimates, errors = np.full((2, classes - 1, first + design.width), np.nan)
    estimates[:, places], errors[:, places] = _uncentred(
        solution, centre[kept], design.total, gram[np.ix_(kept, kept)]
    )
    diverging = (np.isnan(errors) & ~np.isnan(estimates)).any(axis=0)[first:]
    separating = tuple(name for name, flag in zip(design.schema.columns, diverging) if flag)
    if separating:
        warn(_separation(separating))
    elif not solution.converged:
        warn(f"The fit did not converge in {solution.iterations} iterations.")
    priors = design.shares
    null_shares = priors if intercept else np.full(classes, 1 / classes)
    return {
        "design": design,
        "priors": priors,
        "centre": centre,
        "slopes": np.nan_to_num(estimates[:, first:]),
        "at_centre": solution.coefficients[:, 0] * first,
        "estimates": estimates,
        "errors": errors,
        "deviance": solution.deviance,
        "null_deviance": float(-2 * design.counts @ np.log(null_shares)),
        "iterations": solution.iterations,
        "converged": solution.converged,
        "separating": separating,
    }


def _check(design: Design) -> None:
    if design.schema.blueprint.has_offset:
        raise DiscrimError("offset() is not supported in logistic models. Make it a predictor.")
    if (design.width + 1) * (len(design.counts) - 1) > _MOST_COEFFICIENTS:
        raise DiscrimError(
            f"This model has over {_MOST_COEFFICIENTS:,} coefficients, the limit. Try "
            'lda(shrinkage="auto").'
        )


def _uncentred(
    solution: newton.Solution, centre: Floats, rows: float, gram: Floats
) -> tuple[Floats, Floats]:
    """Coefficients of the columns as given, and standard errors, NaN where they diverge."""
    others, width = solution.coefficients.shape
    first = width - len(centre)
    uncentre, metric = np.eye(width), rows * np.eye(width)
    uncentre[:first, first:], metric[first:, first:] = -centre, gram
    mapping = np.kron(np.eye(others), uncentre)
    variances = np.einsum("ij,ij->i", mapping @ newton.inverse(solution.information), mapping)
    errors = np.sqrt(np.abs(variances)).reshape(others, width)
    step = solution.next_step
    if (change := np.sqrt(abs((step @ metric * step).sum()))) > _DIVERGING:
        errors[np.abs(step @ uncentre.T) * np.sqrt(metric.diagonal()) > 1e-3 * change] = np.nan
    return solution.coefficients @ uncentre.T, errors


def _independent(design: Design, intercept: bool) -> tuple[Floats, Floats, Ints]:
    """The columns' centre and scatter about it, and which of them are not aliased."""
    moments = design.moments()
    centre, gram = moments.grand_mean, moments.scatter + moments.between
    if not intercept:
        centre, gram = 0 * centre, gram + moments.total * np.outer(centre, centre)
    kept = newton.independent_columns(gram, moments.total * rounding_error(moments.means) ** 2)
    if len(kept) == 0:
        raise DiscrimError("There are no predictors that vary.")
    if len(kept) < design.width:
        aliased = design.schema.names(np.setdiff1d(np.arange(design.width), kept))
        warn(f"No coefficient for {aliased}: constant, or collinear with earlier columns.")
    return centre, gram, kept


def _separation(names: tuple[str, ...]) -> str:
    return (
        f"Separation: {listing(names)} can tell some rows' classes apart perfectly, so those "
        "coefficients have no finite estimate and get no standard error. Predicted classes are "
        "usable, but their probabilities are too extreme. lda does not have this problem."
    )
