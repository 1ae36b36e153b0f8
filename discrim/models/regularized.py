"""Regularized discriminant analysis, as in klaR."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from discrim.arguments import number, whole
from discrim.arrays import Floats
from discrim.contract.classifier import classifier
from discrim.contract.recipe import Recipe
from discrim.design.design import Design
from discrim.engine.moments import check_size, group_moments
from discrim.engine.quadratic import Gaussians
from discrim.engine.regularization import ErrorSurface, Fold, Tuning, blended, tune
from discrim.errors import DiscrimError
from discrim.inference.covariances import check_within_df, each_full_rank
from discrim.labels import class_prior
from discrim.metrics.confusion_matrix import confusion
from discrim.models.normal import QuadraticModel
from discrim.random.folds import stratified_folds
from discrim.random.stream import stream_for
from discrim.report.blocks import Block, Verbatim, vector
from discrim.report.numbers import format_number
from discrim.report.result import labelled

_FINE_SEARCH_WORK = 20_000_000  # rows x classes x columns x (columns + grid), for each lambda


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RDA(QuadraticModel):
    gamma: float
    lambda_: float
    tuning: Tuning | None

    @labelled
    def regularization(self) -> pd.Series[float]:
        return pd.Series({"gamma": self.gamma, "lambda": self.lambda_})

    @labelled
    def error_rate(self) -> pd.Series[float]:
        """Prior-weighted: `APER` on the training rows, and `crossval`, which tuning minimised."""
        rates = (
            {}
            if self.design.held is None
            else {"APER": 1 - confusion(self, prior=self.priors).overall}
        )
        return pd.Series(
            rates | ({} if self.tuning is None else {"crossval": self.tuning.error}), dtype=float
        )

    def refit_recipe(self) -> Recipe:
        return self.recipe._replace(
            options={**self.recipe.options, "gamma": self.gamma, "lambda_": self.lambda_}
        )

    def printout(self) -> Iterator[Block]:
        yield vector("Regularization parameters:", self.regularization)
        yield self.prior_table()
        names = {"APER": "apparent", "crossval": "cross-validated"}
        lines = [
            f"{names[str(key)]:>15}: {format_number(round(100 * rate, 3))} %"
            for key, rate in self.error_rate.items()
        ]
        if lines:
            yield Verbatim("\n".join(["Misclassification rate:", *lines]))


@classifier(moments="by_class", weights=True)
def rda(
    design: Design,
    *,
    gamma: float | None = None,
    lambda_: float | None = None,
    prior: Any = None,
    fold: int = 10,
    seed: int | None = None,
) -> RDA:
    """Regularized discriminant analysis. A parameter that is left out is tuned.

    Args:
        gamma: How far to shrink each covariance toward a sphere. Above 0, units matter.
        lambda_: How far to pool the covariances: with gamma 0, 0 is qda and 1 is lda.
        prior: Class probabilities, by name or in class order.
        fold: The number of folds for tuning.
        seed: Seeds those folds.

    >>> from discrim import load_dataset
    >>> fit = rda("Species ~ .", load_dataset("iris"), gamma=0.1, lambda_=0.4)
    >>> fit.error_rate.round(3).tolist()
    [0.02]
    """
    gamma = None if gamma is None else number("gamma", gamma, 0, 1)
    lambda_ = None if lambda_ is None else number("lambda_", lambda_, 0, 1)
    priors, tuning = class_prior(prior, design.schema.classes, design.counts), None
    check_within_df(design)
    moments = design.moments("by_class")
    if gamma is None or lambda_ is None:
        tuning = _tuned(design, priors, gamma, lambda_, whole("fold", fold, 2), seed)
        gamma, lambda_ = tuning.gamma, tuning.lambda_
    whitenings = each_full_rank(
        design, blended(moments, gamma, lambda_), moments.means, "Raise gamma or lambda_."
    )
    gaussians = Gaussians.of(moments.means, whitenings)
    return RDA(
        design=design,
        priors=priors,
        centres=moments.means,
        gaussians=gaussians,
        gamma=gamma,
        lambda_=lambda_,
        tuning=tuning,
    )


def _tuned(
    design: Design,
    priors: Floats,
    gamma: float | None,
    lambda_: float | None,
    fold: int,
    seed: int | None,
) -> Tuning:
    if design.held is None:
        raise DiscrimError("Tuning needs the rows in memory. Give both gamma= and lambda_=.")
    codes = design.held.codes
    check_size(design.width, len(priors) * min(fold, len(codes)), "by_class")
    total, folds = design.moments("by_class"), []
    for members in stratified_folds(codes, fold, stream_for(seed)):
        held = design.held.take(members)
        sizes = np.bincount(held.codes, held.weights, len(priors)).astype(float)
        own = group_moments(held.x, held.codes, sizes, held.weights, "by_class")
        folds.append(Fold(total - own, held.x.dense(), held.codes, held.weights))
    work = (
        len(priors)
        * design.width
        * (len(codes) * (design.width + 80) + 10 * len(folds) * design.width**2)
    )
    return tune(ErrorSurface(folds, priors).table, gamma, lambda_, fine=work < _FINE_SEARCH_WORK)
