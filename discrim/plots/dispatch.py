"""Which picture belongs to which result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from discrim.arguments import check_options, keyword_options
from discrim.contract.model import Model
from discrim.errors import DiscrimError
from discrim.inference.mardia import Mardia
from discrim.metrics.confusion_matrix import Confusion, confusion
from discrim.metrics.roc_curve import Roc
from discrim.models.linear import LDA
from discrim.models.regularized import RDA
from discrim.plots import results
from discrim.plots.discriminants import draw_lda
from discrim.plots.regions import plane_of, plot_regions
from discrim.selection.exhaustive import BestSubset
from discrim.selection.stepwise import Stepwise
from discrim.selection.wilks import GreedyWilks
from discrim.validation.comparison import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURES: dict[type, Callable[..., Any]] = {
    LDA: draw_lda,
    Confusion: results.draw_confusion,
    Roc: results.draw_roc,
    Stepwise: results.draw_stepwise,
    GreedyWilks: results.draw_wilks,
    BestSubset: results.draw_best_subset,
    Comparison: results.draw_comparison,
    Mardia: results.draw_mardia,
}


def draw(result: Any, **options: Any) -> Figure:
    if type(result) in _PICTURES:
        picture = _PICTURES[type(result)]
    elif isinstance(result, RDA) and result.tuning is not None:
        picture = results.draw_tuning
    elif isinstance(result, Model) and plane_of(result):
        picture = plot_regions
    elif hasattr(result, "outcomes"):
        picture, result = results.draw_confusion, confusion(result)
    else:
        raise DiscrimError(
            "This result has no picture. Plot a fit, confusion(...), roc(...), a search or a "
            "comparison; or use ldahist(), partimat() or plot_regions()."
        )
    check_options("plot", options, keyword_options(picture))
    figure: Figure = picture(result, **options)
    return figure
