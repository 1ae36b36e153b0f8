"""A call, written back as the user's Python."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from discrim.formula.scope import Scope

_LONGEST_LITERAL = 12


class Call(NamedTuple):
    """A function's name, and its arguments as text. The first `unnamed` went by position."""

    function: str
    arguments: Mapping[str, str]
    unnamed: int = 0

    def changed(self, values: Mapping[str, Any], scope: Scope) -> Call:
        written = {name: _written(value, scope) for name, value in values.items()}
        return self._replace(arguments={**self.arguments, **written})

    def __str__(self) -> str:
        words = [
            text if at < self.unnamed else f"{name}={text}"
            for at, (name, text) in enumerate(self.arguments.items())
        ]
        return f"{self.function}({', '.join(words)})"


def _written(value: Any, scope: Scope) -> str:
    """A short value as itself; anything else by the caller's name for it, or by its shape."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return json.dumps(
            value if len(value) <= 1_000 else value[:1_000] + "...", ensure_ascii=False
        )
    if value is None or isinstance(value, int | float | range | slice):
        return repr(value)
    if (
        isinstance(value, list | tuple)
        and len(value) <= _LONGEST_LITERAL
        and all(map(np.isscalar, value))
    ):
        return f"[{', '.join(_written(item, scope) for item in value)}]"
    if (
        isinstance(value, dict)
        and len(value) <= _LONGEST_LITERAL
        and all(map(np.isscalar, value.values()))
    ):
        return (
            "{"
            + ", ".join(f"{_written(k, scope)}: {_written(v, scope)}" for k, v in value.items())
            + "}"
        )
    for layer in getattr(scope, "maps", [scope]):
        for name, candidate in tuple(layer.items()):
            if candidate is value and not name.startswith("_"):
                return str(name)
    if isinstance(value, functools.partial):
        return str(Call("partial", {}, 1).changed({"": value.func, **value.keywords}, scope))
    if callable(value):
        return str(getattr(value, "__name__", "<function>"))
    shape = getattr(value, "shape", ())
    size = (
        " x ".join(str(side) for side in shape)
        if all(isinstance(side, int) for side in shape)
        else ""
    )
    return f"<{type(value).__name__} {size}".rstrip() + ">"
