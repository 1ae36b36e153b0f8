"""The exact decision boundary between two classes."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from discrim.arrays import Floats
from discrim.errors import quoted
from discrim.report.blocks import Block, Text, Verbatim
from discrim.report.result import Result, labelled


@dataclass(frozen=True, eq=False, repr=False)
class Boundary(Result):
    """`constant + linear @ x + x @ quadratic @ x` is the log odds of the first class.

    It is zero on the boundary. `quadratic` is all zeros for lda.
    """

    classes: tuple[Hashable, Hashable]
    columns: Sequence[str]
    constant: float
    slopes: Floats
    curvature: Floats | None = None

    @labelled
    def linear(self) -> pd.Series[float]:
        return pd.Series(self.slopes, list(self.columns))

    @labelled
    def quadratic(self) -> pd.DataFrame:
        names = list(self.columns)
        return pd.DataFrame(0.0 if self.curvature is None else self.curvature, names, names)

    @property
    def _names(self) -> list[str]:
        """A name that could be misread as arithmetic is quoted."""
        return [
            name if re.fullmatch(r"[\w.]+(\(.*\))?", name) else f"`{name}`" for name in self.columns
        ]

    @property
    def equation(self) -> str:
        """The equation in the columns' names."""
        return "".join(self._terms(self._names)) + " = 0"

    @property
    def spreadsheet(self) -> str:
        """The log odds as a spreadsheet formula, for values in A2, B2 and so on."""
        cells = [f"{_column_letters(at)}2" for at in range(len(self.columns))]
        return "=" + "".join(self._terms(cells)).replace(" ", "")

    def _terms(self, names: Sequence[str]) -> Iterator[str]:
        products = list(zip(self.slopes, names))
        if self.curvature is not None:
            for i, j in itertools.combinations_with_replacement(range(len(names)), 2):
                value = self.curvature[i, j]
                products.append(
                    (value, f"{names[i]}^2") if i == j else (2 * value, f"{names[i]}*{names[j]}")
                )
        yield f"{self.constant:.15g}"
        for value, name in products:
            yield f" {'-' if value < 0 else '+'} {abs(value):.15g}*{name}"

    def blocks(self) -> Iterator[Block]:
        first, second = map(quoted, self.classes)
        yield Text(
            f"Boundary between {first} and {second}. The left side is the log odds, positive where "
            f"{first} is the more probable."
        )
        lines = [""]
        for term in (*self._terms(self._names), " = 0"):
            if len(lines[-1]) + len(term) > 80:
                lines.append(" ")
            lines[-1] += term
        yield Verbatim("\n".join(lines))
        yield Text("In a spreadsheet, with the variables in that order in A2, B2 and so on:")
        yield Verbatim(self.spreadsheet)


def _column_letters(at: int) -> str:
    return ("" if at < 26 else _column_letters(at // 26 - 1)) + chr(ord("A") + at % 26)
