"""Work through rows in cache-sized blocks, on as many threads as BLAS is allowed."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from discrim.arrays import Floats
from discrim.progress import progress

T = TypeVar("T")

_BLOCK_CELLS = 200_000
_MOST_THREADS = 8  # beyond this, memory bandwidth and the interpreter lock leave nothing to gain
# BLAS's thread count is one setting for the whole process, so one job at a time may change it.
_cores = threading.Lock()


def block_rows(width: int, fewest: int = 256) -> int:
    """How many rows of this width make a block."""
    return max(fewest, min(_BLOCK_CELLS // max(width, 1), 16_384))


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, letting other threads run: `@` holds the interpreter for a small result."""
    return np.asarray(np.dot(left, right) if len(left) * right.shape[1] <= 500 else left @ right)


@functools.cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def in_shares(work: Callable[[Iterable[slice]], T], rows: int, size: int) -> list[T]:
    """Call `work` once in each thread, with that thread's share of the blocks, in row order."""
    if rows <= size:
        return [work([slice(0, rows)])]
    blocks = [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
    if len(blocks) < 4 or not _cores.acquire(blocking=False):
        return _run(work, blocks, 1)
    try:
        allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
        threads = min(allowed, len(blocks) // 2, _MOST_THREADS)
        with _blas().limit(limits=1):
            return _run(work, blocks, threads)
    finally:
        _cores.release()


def each_block(work: Callable[[slice], T], rows: int, size: int) -> list[T]:
    """The result of `work` for every block, in row order."""
    shares = in_shares(lambda blocks: [work(block) for block in blocks], rows, size)
    return [result for share in shares for result in share]


def _run(work: Callable[[Iterable[slice]], T], blocks: list[slice], threads: int) -> list[T]:
    cuts = [len(blocks) * share // threads for share in range(threads + 1)]
    abandoned = threading.Event()

    def share(number: int, advance: Callable[[], None] = lambda: None) -> Iterator[slice]:
        for block in blocks[cuts[number] : cuts[number + 1]]:
            if abandoned.is_set():
                return
            yield block
            advance()

    with ThreadPoolExecutor(threads) as pool, progress("rows", cuts[1]) as advance:
        try:
            others = [pool.submit(work, share(number)) for number in range(1, threads)]
            return [work(share(0, advance)), *(other.result() for other in others)]
        finally:
            abandoned.set()  # after an error or an interrupt, the others stop at their next block
