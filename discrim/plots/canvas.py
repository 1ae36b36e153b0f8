"""Figures that show once in a notebook. Importing this module imports matplotlib."""

from __future__ import annotations

import io
from typing import Any

from matplotlib import pyplot
from matplotlib.figure import Figure


class OnceFigure(Figure):
    """Shown as a cell's value, it closes, so that the notebook does not show it again."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, bytes]:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        pyplot.close(self)
        return {"image/png": picture.getvalue()}


def new_figure(width: float, height: float, layout: str | None) -> Any:
    """A figure of this many inches, known to pyplot so that `pyplot.show()` works in a script."""
    return pyplot.figure(figsize=(width, height), layout=layout, FigureClass=OnceFigure)
