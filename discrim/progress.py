"""A progress bar that appears only once work has lasted two seconds."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any

DELAY_SECONDS = 2.0


class _Bar:
    def __init__(self, description: str, total: int | None) -> None:
        self.description, self.total = description, total
        self.done = 0
        self.started = monotonic()
        self.shown: Any = None

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self.shown is not None:
            self.shown.update(steps)
        elif monotonic() - self.started >= DELAY_SECONDS:
            # Without ipywidgets tqdm falls back to text, which needs no warning.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "IProgress not found")
                from tqdm.auto import tqdm
            self.shown = tqdm(
                desc=self.description, total=self.total, initial=self.done, leave=False, miniters=0
            )


_outermost: ContextVar[_Bar | None] = ContextVar("outermost_bar", default=None)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Give a function to call after each step. Nested work keeps the outer bar alive."""
    outer = _outermost.get()
    if outer is not None:
        yield lambda: outer.advance(0)
        return
    bar = _Bar(description, total)
    token = _outermost.set(bar)
    try:
        yield bar.advance
    finally:
        _outermost.reset(token)
        if bar.shown is not None:
            bar.shown.close()
