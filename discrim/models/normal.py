"""What models with normal classes share: distances, typicality and exact boundaries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from discrim.arguments import checked
from discrim.arrays import Floats
from discrim.contract.model import Model
from discrim.design.builder import check_finite
from discrim.design.design import Design
from discrim.engine.quadratic import Gaussians
from discrim.engine.sweeps import Covariances
from discrim.engine.threads import block_rows, each_block
from discrim.errors import DiscrimError, listing
from discrim.inference.boundary import Boundary
from discrim.inference.tails import chi_square_tail
from discrim.labels import class_position, class_prior
from discrim.report.blocks import Block, matrix
from discrim.report.result import labelled

ESTIMATORS = ("moment", "mle", "t", "mve")


def sweeps_for(*, pooled: bool) -> Callable[..., Covariances | None]:
    """Moments can stand in for refitting as long as the options leave the estimates plain."""

    def sweeps(
        design: Design, *, prior: Any = None, method: str = "moment", **others: Any
    ) -> Covariances | None:
        if others or method not in ("moment", "mle"):
            return None
        given = None if prior is None else class_prior(prior, design.schema.classes, design.counts)
        return Covariances(pooled, method == "mle", given)

    return sweeps


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NormalModel(Model):
    centres: Floats

    @property
    def rank(self) -> int:
        """The number of dimensions in which distances are measured."""
        return self.design.width

    def squared_distances(self, x: Floats) -> Floats:
        raise NotImplementedError

    def log_density_ratio(self, first: int, second: int) -> tuple[float, Floats, Floats | None]:
        """Its constant, linear and quadratic part."""
        raise NotImplementedError

    @labelled
    def means(self) -> pd.DataFrame:
        return self.class_table(self.centres)

    def printout(self) -> Iterator[Block]:
        yield self.prior_table()
        yield matrix("Group means:", self.means)

    @checked
    def mahalanobis(self, newdata: Any = None) -> pd.DataFrame:
        """The squared Mahalanobis distance from each row to each group's mean.

        >>> from discrim import lda, load_dataset
        >>> lda("Species ~ .", load_dataset("iris")).mahalanobis().shape
        (150, 3)
        """
        x, index = self.read(newdata)
        check_finite(x, self.design.schema.columns, index, allow_missing=True)
        parts = each_block(
            lambda rows: self.squared_distances(x.block(rows)), len(x), block_rows(x.width)
        )
        return pd.DataFrame(np.concatenate(parts, axis=1).T, index, self.design.schema.class_index)

    @checked
    def typicality(self, newdata: Any = None) -> pd.DataFrame:
        """The chance that a member of each group lies farther from its mean than this row does.

        It is the chi-square tail of `mahalanobis`. A row that is low for every group belongs to
        none of them, whatever its posteriors say.

        >>> from discrim import lda, load_dataset
        >>> fit = lda("Species ~ Petal.Length", load_dataset("iris"))
        >>> bool(fit.typicality({"Petal.Length": 12}).max(axis=None) < 0.001)
        True
        """
        distances = self.mahalanobis(newdata)
        return pd.DataFrame(
            chi_square_tail(distances.to_numpy(), self.rank), distances.index, distances.columns
        )

    @checked
    def boundary(self, a: Hashable = None, b: Hashable = None) -> Boundary:
        """The equation of the points where classes `a` and `b` are equally probable.

        With two classes the arguments may be left out.

        >>> from discrim import lda, load_dataset
        >>> lda("type ~ Y1 + Y2", load_dataset("flea")).boundary(1, 2).linear.index.tolist()
        ['Y1', 'Y2']
        """
        classes = self.design.schema.classes
        if a is None and b is None and len(classes) == 2:
            a, b = classes
        first, second = class_position("a", a, classes), class_position("b", b, classes)
        if first == second or not self.priors[[first, second]].all():
            raise DiscrimError(
                "A boundary needs two different classes with positive priors, not "
                f"{listing([a, b])}."
            )
        constant, slopes, curvature = self.log_density_ratio(first, second)
        constant += np.log(self.priors[first] / self.priors[second])
        pair = (classes[first], classes[second])
        return Boundary(pair, self.design.schema.columns, float(constant), slopes, curvature)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QuadraticModel(NormalModel):
    """Each class has a covariance of its own."""

    gaussians: Gaussians

    def log_scores(self, x: Floats) -> Floats:
        return self.gaussians.log_densities(x)

    def squared_distances(self, x: Floats) -> Floats:
        return self.gaussians.distances(x)

    def log_density_ratio(self, first: int, second: int) -> tuple[float, Floats, Floats]:
        def log_density(k: int) -> tuple[float, Floats, Floats]:
            precision = self.gaussians.roots[k] @ self.gaussians.roots[k].T
            slopes = precision @ self.centres[k]
            return (
                -(self.centres[k] @ slopes + self.gaussians.log_determinants[k]) / 2,
                slopes,
                -precision / 2,
            )

        a, b = log_density(first), log_density(second)
        return a[0] - b[0], a[1] - b[1], a[2] - b[2]
