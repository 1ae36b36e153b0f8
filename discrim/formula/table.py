"""The user's table: finding its columns by name, and viewing them without a copy."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from discrim.arrays import Array
from discrim.engine.matrix import Matrix
from discrim.errors import DiscrimError, listing, suggestion
from discrim.formula.syntax import RESERVED
from discrim.formula.values import Value, as_numbers, from_series

SAVED_INDEX = re.compile(r"Unnamed: 0(\.\d+)*")
# Below this many rows, copying many columns in one call is cheaper than viewing each.
_SHORT = 20_000


def as_frame(data: Any, argument: str) -> pd.DataFrame:
    """A pandas, polars or pyarrow table, a dict of columns, or a single row."""
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series):
        return data.to_frame().T.infer_objects()
    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        data = [data]
    if not has_names(data):
        raise DiscrimError(
            f"{argument} must be a DataFrame or another table with named columns, but it is of "
            f"type {type(data).__name__}."
        )
    try:
        return pd.DataFrame(data)
    except ValueError as error:
        raise DiscrimError(f"{argument} is not a table: {error}.") from None


def has_names(data: Any) -> bool:
    """Whether the columns of `data` go by name and not by position."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], Mapping)
    return isinstance(data, pd.DataFrame | pd.Series | Mapping) or hasattr(data, "to_pandas")


def r_name(name: str) -> str:
    """The name that R's read.csv would give to a column."""
    if name == "Unnamed: 0":
        return "X"
    prefix = "" if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X"
    return prefix + re.sub(r"[^\w.]", ".", name) + ("." if name in RESERVED else "")


class Table:
    """A DataFrame whose columns go by their names as text, or by `names` where it has none."""

    def __init__(
        self, frame: pd.DataFrame, argument: str = "data", names: Sequence[str] | None = None
    ) -> None:
        self.frame, self.argument = frame, argument
        self._keys = frame.columns.tolist()
        self.names = list(map(str, self._keys) if names is None else names)
        self._positions = {name: at for at, name in enumerate(self.names)}
        self._repeated: set[str] = set()
        if len(self._positions) < len(self.names):
            self._repeated = {name for name, times in Counter(self.names).items() if times > 1}

    def __len__(self) -> int:
        return len(self.frame)

    def find(self, name: str) -> str | None:
        """The column with this name, or the only one that R would have renamed to it."""
        if name in self._positions:
            return name
        fits = self._aliases.get(name, set())
        if len(fits) > 1:
            raise DiscrimError(
                f"{name!r} could mean any of the columns {listing(sorted(fits))}. Write the one "
                "you mean in back-ticks."
            )
        return next(iter(fits), None)

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        aliases = defaultdict(set)
        for name in self.names:
            for alias in (name.strip(), r_name(name), r_name(name.strip())):
                aliases[alias].add(name)
        return aliases

    def position(self, name: str) -> int:
        found = self.find(name) or self.find(name.strip()) or self.find(r_name(name))
        if found is None and name not in self._positions:
            raise DiscrimError(self.no_such_column(name))
        found = name if name in self._positions else str(found)
        if found in self._repeated:
            raise DiscrimError(
                f"{self.argument} has duplicate columns named {found!r}. Rename or drop one."
            )
        return self._positions[found]

    def series(self, name: str) -> pd.Series[Any]:
        column: pd.Series[Any] = self.frame[self._keys[self.position(name)]]
        return column

    def value(self, name: str) -> Value:
        return from_series(self.series(name))

    @cached_property
    def _dtypes(self) -> list[Any]:
        return self.frame.dtypes.tolist()

    @cached_property
    def plain(self) -> set[str]:
        """The columns that are NumPy numbers already."""
        return {
            name
            for name, dtype in zip(self.names, self._dtypes)
            if isinstance(dtype, np.dtype) and dtype.kind in "fiu"
        }

    def numbers(self, names: Sequence[str], rows: int) -> Matrix:
        """Numeric columns, as views of the frame wherever they are long enough to matter."""
        known = self._positions if not self._repeated else {}
        places = [known[name] if name in known else self.position(name) for name in names]
        if not places:
            return Matrix([np.empty((rows, 0))])
        pieces = list(self._pieces(places))
        return Matrix([values for values, _ in pieces], owners=[owner for _, owner in pieces])

    def _pieces(self, places: list[int]) -> Iterator[tuple[Array, object]]:
        if len(places) <= 4 and len(self) < _SHORT:
            yield from map(self._column, places)
            return
        plain, names = self.plain, self.names
        for is_plain, group in itertools.groupby(places, lambda at: names[at] in plain):
            if not is_plain:
                yield from map(self._column, group)
            elif len(self) < _SHORT:
                wanted = list(group)
                is_whole = wanted == list(range(len(names)))
                part = self.frame.copy(deep=False) if is_whole else self.frame.take(wanted, axis=1)
                yield part.to_numpy(dtype=float), part
            else:
                runs = itertools.groupby(
                    enumerate(group), lambda x: (x[1] - x[0], self._dtypes[x[1]])
                )
                for _, run in runs:
                    yield from self._views([at for _, at in run])

    def _views(self, run: list[int]) -> Iterator[tuple[Array, object]]:
        """Neighbouring columns of one type: a single view if they share an array."""
        part = self.frame.iloc[:, run[0] : run[-1] + 1]
        if np.may_share_memory(part.iloc[:1].to_numpy(), self._column(run[0])[0]):
            yield part.to_numpy(), part
        else:
            yield from map(self._column, run)

    def _column(self, at: int) -> tuple[Array, object]:
        column = self.frame[self._keys[at]]
        value = from_series(column)
        values = value if isinstance(value, np.ndarray) else as_numbers(value, self.names[at])
        return values[:, None], column

    def no_such_column(self, name: str) -> str:
        """A message that shows the columns found, and the likely cause."""
        if not self.names:
            return f"There is no variable {name!r}, and no table with columns was given as data=."
        return (
            f"{self.argument} has no column {name!r}.{self._likely_cause(name)} "
            f"Its columns are {listing(self.names)}."
        )

    def _likely_cause(self, name: str) -> str:
        if len(self.names) == 1 and (separator := re.search(r"[;\t|,]", self.names[0])):
            return f" The file seems to have another separator: read it with sep={separator[0]!r}."
        head = self.frame.iloc[:10, :200].reset_index(allow_duplicates=True).astype(str)
        cells = {
            part.strip('" ')
            for cell in head.to_numpy().flat
            for part in re.split(r"[;\t|]", str(cell))
        }
        if name in cells or name in map(r_name, cells):
            return " It stands in a row, so a title was taken as the header: read with skiprows=."
        if whole := [each for each in self.names if name in each.split("-")]:
            return f" Did you mean `{whole[0]}`, in back-ticks?"
        if all(
            re.fullmatch(r"-?[\d.]+", each) for each in self.names[: max(len(self.names) - 1, 1)]
        ):
            return " The table seems to have no header row: read it with header=None and names=."
        return suggestion(name, self.names)
