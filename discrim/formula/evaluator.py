"""Evaluate an expression on the training table, and freeze it into steps. There is no `eval`."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from discrim.errors import DiscrimError, suggestion
from discrim.formula import factors, functions, operators
from discrim.formula.scope import Scope, find_function
from discrim.formula.steps import Apply, Column, Constant, Step, call_python, computing
from discrim.formula.syntax import Call, Dot, Literal, Name, Node, Sum, deparse, error_at
from discrim.formula.table import Table
from discrim.formula.values import (
    Basis,
    Value,
    as_numbers,
    from_python,
    is_text,
    labels_in,
    logical,
)
from discrim.labels import Factor

_CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("TRUE", "T", "True"), logical(np.array([True]))),
    **dict.fromkeys(("FALSE", "F", "False"), logical(np.array([False]))),
    **dict.fromkeys(("NA", "NaN", "np.nan"), np.array([np.nan])),
    **dict.fromkeys(("Inf", "np.inf"), np.array([np.inf])),
    **dict.fromkeys(("pi", "np.pi"), np.array([np.pi])),
}
_ALWAYS_CONSTANT = ("TRUE", "FALSE", "NA", "NaN", "Inf")


class Evaluated(NamedTuple):
    value: Value
    step: Step


def _constant(value: Value) -> Evaluated:
    return Evaluated(value, Constant(value))


class Evaluator:
    """Looks names up in the table, then in the caller's scope.

    With `partition`, the table is one piece of a larger one, and nothing may be learnt from it.
    """

    def __init__(
        self, text: str, table: Table | None, scope: Scope, partition: bool = False
    ) -> None:
        self.text, self.scope, self.partition = text, scope, partition
        self.table = Table(pd.DataFrame()) if table is None else table
        self.rows = None if table is None else len(table)
        self.index = None if table is None else table.frame.index

    def on(self, text: str) -> Evaluator:
        """The same for another expression, such as a subset."""
        other = copy.copy(self)
        other.text = text
        return other

    def evaluate(self, node: Node, *, per_row: bool = True) -> Evaluated:
        """`per_row` says whether a vector from the caller's scope may be a column."""
        match node:
            case Name():
                return self._name(node, per_row)
            case Literal(str(text)):
                return _constant(Factor(np.zeros(1, dtype=np.intp), (text,), "text"))
            case Literal(float(value)):
                return _constant(np.array([value]))
            case Sum(signs, parts):
                args = [self.evaluate(part, per_row=per_row) for part in parts]
                return self._apply(node, partial(operators.add_up, signs), args, {})
            case Call("$" | "[" | "[["):
                return self._extract(node)
            case Call():
                return self._call(node, per_row)
            case Dot(span):
                raise error_at(self.text, span, "`.` stands for terms, so no function can take it.")
        raise DiscrimError("An argument in the formula is empty.")

    def column_named(self, name: Name) -> str | None:
        """The table's column that a name means."""
        is_bare = name.span[1] - name.span[0] == len(name.text)
        return None if is_bare and name.text in _ALWAYS_CONSTANT else self.table.find(name.text)

    def _name(self, name: Name, per_row: bool) -> Evaluated:
        if (column := self.column_named(name)) is not None:
            return Evaluated(self.table.value(column), Column(column))
        if name.text in _CONSTANTS and (name.text != "pi" or "pi" not in self.scope):
            return _constant(_CONSTANTS[name.text])
        found = self.scope.get(name.text)
        if found is None or callable(found) or name.text.startswith("__"):
            raise error_at(self.text, name.span, self.table.no_such_column(name.text))
        return self._borrowed(name.text, found, per_row)

    def _borrowed(self, name: str, found: Any, per_row: bool) -> Evaluated:
        """A value of the caller's. With one value for each row, new data must supply it."""
        with computing(name):
            value = from_python(found)
        if len(value) == 1 or not per_row:
            return _constant(value)
        if self.partition:
            raise DiscrimError(f"With partitioned data, {name!r} must be a column of the data.")
        self._line_up(name, len(value), getattr(found, "index", None))
        if not isinstance(value, Basis):
            return Evaluated(value, Column(name))
        prefix = "" if isinstance(found, pd.DataFrame) else name
        columns = tuple(Column(prefix + suffix) for suffix in value.suffixes)
        return Evaluated(
            value, Apply(name, partial(operators.bind_columns, value.suffixes), columns, {})
        )

    def _line_up(self, name: str, rows: int, index: object) -> None:
        if self.rows is None:
            self.rows = rows
        if rows != self.rows:
            missing = f" {self.table.no_such_column(name)}" if self.table.names else ""
            raise DiscrimError(
                f"Your variable {name!r} has {rows:,} values, but there are {self.rows:,} "
                f"rows.{missing}"
            )
        if isinstance(index, pd.Index):
            if self.index is not None and not index.equals(self.index):
                raise DiscrimError(
                    f"The index of your variable {name!r} differs from that of the other data. "
                    "Align them, or use .to_numpy() to pair the rows by position."
                )
            self.index = index

    def _extract(self, call: Call) -> Evaluated:
        """`d$x`, `d[["x"]]` and `d[, 1]`: columns of one of the caller's tables."""
        source, *indices = call.args
        found = self.scope.get(source.text) if isinstance(source, Name) else None
        if isinstance(found, Mapping) or (isinstance(found, np.ndarray) and found.ndim == 2):
            with computing(deparse(source)):
                found = pd.DataFrame(found)
        if (
            not isinstance(found, pd.DataFrame)
            or not indices
            or indices[:-1] not in ([], [Literal(None)])
        ):
            message = "Only whole columns of one of your tables can be picked: d$x or d[, 1]."
            raise error_at(self.text, call.span, f"{message} For some rows, use subset=.")
        table, index = Table(found, deparse(source)), indices[-1]
        if call.function == "$" and isinstance(index, Name):
            places = [table.position(index.text)]
        else:
            places = _places(self.evaluate(index, per_row=False).value, table)
        if len(places) == 1:
            return self._borrowed(table.names[places[0]], found.iloc[:, places[0]], True)
        return self._borrowed(deparse(call), found.iloc[:, places], True)

    def _call(self, call: Call, per_row: bool) -> Evaluated:
        name = call.function
        if name == "C":
            return self._contrasted(call)
        args: list[Evaluated] = []
        options: dict[str, Evaluated] = {}
        for at, (arg, keyword) in enumerate(
            zip(call.args, call.keywords or [None] * len(call.args))
        ):
            is_setting = at > 0 and name in functions.ONE_COLUMN
            value = self.evaluate(arg, per_row=per_row and not is_setting and name != "c")
            if keyword is None or name == "cbind" or (keyword in ("x", "from") and at == 0):
                args.append(value)
            else:
                options[keyword.replace(".", "_")] = value
        if name == "cbind":
            names = [
                key or (arg.text if isinstance(arg, Name) else "")
                for arg, key in zip(call.args, call.keywords)
            ]
            return self._apply(call, partial(operators.bind_columns, tuple(names)), args, {})
        if name in functions.ROW_WISE or name in functions.CONSTANT or name in functions.LEARNING:
            return self._built_in(call, args, options)
        return self._users(call, args, options)

    def _built_in(
        self, call: Call, args: list[Evaluated], options: dict[str, Evaluated]
    ) -> Evaluated:
        name = call.function
        values, settings = (
            [arg.value for arg in args],
            {key: arg.value for key, arg in options.items()},
        )
        with computing(deparse(call)):
            if self.partition and _reads_rows(args, options):
                if functions.needs_whole_column(name, values, settings):
                    raise DiscrimError(_WHOLE_COLUMN.format(name))
            elif name == "relevel":
                factors.check_reference(*values, **settings)
            if name in functions.CONSTANT:
                return _constant(functions.CONSTANT[name](*values, **settings))
            if name in functions.LEARNING:
                function = functions.LEARNING[name](*values, **settings)
                args, options = (
                    [
                        args[0],
                        *(arg for arg in args[1:] if name == "poly" and _reads_rows([arg], {})),
                    ],
                    {},
                )
            else:
                function = functions.ROW_WISE[name]
        return self._apply(call, function, args, options)

    def _users(self, call: Call, args: list[Evaluated], options: dict[str, Evaluated]) -> Evaluated:
        function = find_function(call.function, self.scope)
        if function is None:
            known = [*functions.ROW_WISE, *functions.CONSTANT, *functions.LEARNING, "cbind"]
            message = f"There is no function {call.function!r}.{suggestion(call.function, known)}"
            raise error_at(self.text, call.span, message)
        if self.partition and _reads_rows(args, options) and not isinstance(function, np.ufunc):
            raise DiscrimError(_WHOLE_COLUMN.format(call.function).replace("needs", "may need"))
        places: dict[int | str, Evaluated] = {**dict(enumerate(args)), **options}  # type: ignore[dict-item]
        constants = frozenset(
            place for place, arg in places.items() if isinstance(arg.step, Constant)
        )
        result = self._apply(call, partial(call_python, function, constants), args, options)
        return _constant(result.value) if len(result.value) == 1 != self.rows else result

    def _contrasted(self, call: Call) -> Evaluated:
        """patsy's C(x), C(x, Sum) and C(x, Treatment("b"), levels=[...])."""
        given = {
            key or position: arg
            for key, position, arg in zip(call.keywords, ("data", "contrast", "levels"), call.args)
        }
        contrast = given.pop("contrast", Name(""))
        name = (
            contrast.function
            if isinstance(contrast, Call)
            else contrast.text
            if isinstance(contrast, Name)
            else "?"
        )
        reference = contrast.args if isinstance(contrast, Call) else ()
        if (
            "data" not in given
            or name not in ("", *factors.PATSY_CONTRASTS)
            or (reference and name != "Treatment")
        ):
            message = 'C() takes a column, then Treatment("level"), Sum, Helmert, Diff or Poly.'
            raise error_at(self.text, call.span, message)
        data = self.evaluate(given.pop("data"))
        options = {key: self.evaluate(arg, per_row=False) for key, arg in given.items()}
        result = self._apply(
            call, partial(factors.contrasted, "" if reference else name), [data], options
        )
        if reference:
            level = self.evaluate(reference[0], per_row=False).value
            text = _constant(factors.as_character(level))
            result = self._built_in(call._replace(function="relevel"), [result, text], {})
        return result

    def _apply(
        self,
        node: Node,
        function: Callable[..., Value],
        args: list[Evaluated],
        options: dict[str, Evaluated],
    ) -> Evaluated:
        label = deparse(node)
        with computing(label):
            value = function(
                *(arg.value for arg in args), **{key: arg.value for key, arg in options.items()}
            )
        if not _reads_rows(args, options):
            return _constant(value)
        steps = {key: arg.step for key, arg in options.items()}
        return Evaluated(value, Apply(label, function, tuple(arg.step for arg in args), steps))


_WHOLE_COLUMN = (
    "{}() needs the whole column, and partitioned data is seen one piece at a time. Compute the "
    "column beforehand, or write the constants into the formula"
)


def _reads_rows(args: list[Evaluated], options: dict[str, Evaluated]) -> bool:
    return not all(isinstance(arg.step, Constant) for arg in (*args, *options.values()))


def _places(index: Value, table: Table) -> list[int]:
    """R's column indices: names, positions from 1, or negative positions to leave out."""
    if is_text(index):
        return [table.position(str(name)) for name in labels_in(index)]
    numbers, width = as_numbers(index).ravel(), len(table.names)
    if np.isin(numbers, np.arange(1, width + 1)).all():
        return [int(number) - 1 for number in numbers]
    if np.isin(-numbers, np.arange(1, width + 1)).all():
        return [at for at in range(width) if -(at + 1) not in numbers]
    raise DiscrimError(f"In a formula, the columns of {table.argument} count from 1 to {width}.")
