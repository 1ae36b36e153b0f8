"""Upper tail probabilities, computed directly so that tiny ones keep their digits."""

from __future__ import annotations

from typing import Any

import numpy as np


def f_tail(statistic: Any, numerator_df: Any, denominator_df: Any) -> Any:
    from scipy.special import fdtrc

    return fdtrc(numerator_df, denominator_df, statistic)


def chi_square_tail(statistic: Any, df: Any) -> Any:
    from scipy.special import chdtrc

    return chdtrc(df, np.maximum(statistic, 0))


def two_sided_normal(z: Any) -> Any:
    from scipy.special import ndtr

    return 2 * ndtr(-np.abs(z))


def rao_f(
    log_wilks: Any, variables: Any, hypothesis_df: float, error_df: float
) -> tuple[Any, Any, Any]:
    """Rao's F for the logarithm of Wilks' lambda, and its two degrees of freedom."""
    p, q = np.asarray(variables, dtype=float), hypothesis_df
    sums = p**2 + q**2 - 5
    t = np.sqrt(np.where(sums > 0, (p**2 * q**2 - 4) / np.maximum(sums, 1), 1))
    df2 = t * (error_df - (p - q + 1) / 2) - p * q / 2 + 1
    return np.expm1(-log_wilks / t) * df2 / (p * q), p * q, df2
