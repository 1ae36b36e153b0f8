"""R's generator, on NumPy's MT19937. NumPy's global state is never touched."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from discrim.arguments import whole
from discrim.arrays import Floats, Ints
from discrim.engine.threads import each_block

_WORD = 2**32
_SCRAMBLES, _STATE_WORDS = 51, 624
_HASHING_FROM = 10_000_000


class Stream:
    """Draws as R's `set.seed(seed)` would give them, or from fresh entropy without a seed."""

    def __init__(self, seed: int | None = None) -> None:
        self._bits = np.random.MT19937(None if seed is None else 0)
        self._unused = np.empty(0, dtype=np.uint64)
        self._lock = threading.RLock()
        if seed is not None:
            word, words = whole("seed", seed, 1 - 2**31, 2**31 - 1), []
            for _ in range(_SCRAMBLES + _STATE_WORDS):
                word = (69069 * word + 1) % _WORD
                words.append(word)
            key = np.array(words[_SCRAMBLES:], dtype=np.uint32)
            self._bits.state = {
                "bit_generator": "MT19937",
                "state": {"key": key, "pos": _STATE_WORDS},
            }

    def _peek(self, count: int) -> Ints:
        """The next words. Rejection sampling looks ahead, then spends only what it used."""
        if len(self._unused) < count:
            fresh = self._bits.random_raw(count - len(self._unused))
            self._unused = np.concatenate([self._unused, fresh]) if len(self._unused) else fresh
        return self._unused[:count]

    def _spend(self, count: int) -> None:
        self._unused = self._unused[count:].copy()

    def uniform(self, count: int) -> Floats:
        with self._lock:
            draws: Floats = self._peek(count) * (1 / _WORD)
            self._spend(count)
        return np.maximum(draws, 0.5 / (_WORD - 1), out=draws)

    def normal(self, count: int) -> Floats:
        from scipy.special import ndtri

        pairs = self.uniform(2 * count).reshape(count, 2)

        def quantiles(rows: slice) -> Floats:
            return np.asarray(ndtri((np.floor(2**27 * pairs[rows, 0]) + pairs[rows, 1]) / 2**27))

        return np.concatenate(each_block(quantiles, count, 65_536))

    def _candidates(self, below: int, count: int) -> tuple[Ints, int]:
        """Numbers with as many bits as `below` needs, and the words that each one takes."""
        bits = (below - 1).bit_length()
        chunks = bits // 16 + 1
        words = self._peek(count * chunks).reshape(count, chunks) >> np.uint64(16)
        values = words[:, 0]
        for column in words.T[1:]:
            values = (values << np.uint64(16)) | column
        return (values & np.uint64(2**bits - 1)).view(np.int64), chunks

    def indices(self, below: int, count: int) -> Ints:
        """Positions drawn with replacement."""
        found: list[Ints] = [np.empty(0, dtype=np.int64)]
        with self._lock:
            while count:
                values, chunks = self._candidates(below, count)
                found.append(values[values < below])
                self._spend(count * chunks)
                count -= len(found[-1])
        return np.concatenate(found)

    def sample(self, below: int, count: int) -> Ints:
        """Positions drawn without replacement."""
        with self._lock:
            if below > _HASHING_FROM and count <= below / 2:
                distinct: dict[int, None] = {}
                while len(distinct) < count:
                    distinct.update(
                        dict.fromkeys(self.indices(below, count - len(distinct)).tolist())
                    )
                return np.array(list(distinct), dtype=np.int64)
            return from_pool(self._shrinking_indices(below, count), below)

    def _shrinking_indices(self, below: int, count: int) -> Ints:
        """One index below each of `below`, `below` - 1, and so on."""
        found: list[Ints] = [np.empty(0, dtype=np.int64)]
        while count:
            # So many draws cannot shrink the pool past the next power of two.
            batch = min(count, below - (1 << (below - 1).bit_length()) // 2, 16_384)
            values, chunks = self._candidates(below, 2 * batch + 8)
            taken = _accepted(values, below)[:batch]
            found.append(values[taken])
            self._spend(chunks * (int(taken[-1]) + 1 if len(taken) == batch else len(values)))
            below, count = below - len(taken), count - len(taken)
        return np.concatenate(found)


def _accepted(values: Ints, below: int) -> Ints:
    """Where values pass a bound that falls by one with each that passes.

    Each value's fate depends only on those before it, so iteration settles them all.
    """
    passes = values < below
    while True:
        again = values + (np.cumsum(passes) - passes) < below
        if (again == passes).all():
            return np.flatnonzero(passes)
        passes = again


def from_pool(indices: Ints, size: int) -> Ints:
    """What these indices pick from 0 to `size` - 1, when the last item fills each hole."""
    steps = np.arange(len(indices))
    # In this order, the draws that hit one place stand together, earliest first.
    bits = len(steps).bit_length()
    keys = np.sort(indices << bits | steps)
    places, order = keys >> bits, keys & (1 << bits) - 1
    repeats = np.flatnonzero(places[1:] == places[:-1])
    earlier = np.full(len(steps), -1)
    earlier[order[repeats + 1]] = order[repeats]
    # The item moved at each step was itself moved there by the last draw to hit its place.
    source = steps.copy()
    is_last = np.append(places[1:] != places[:-1], True)[: len(steps)]
    hits = is_last & (size - 1 - places < len(steps))
    source[size - 1 - places[hits]] = order[hits]
    unsettled = np.flatnonzero(source != steps)
    while len(unsettled):
        further = source[source[unsettled]]
        moved = further != source[unsettled]
        source[unsettled], unsettled = further, unsettled[moved]
    return np.where(earlier < 0, indices, size - 1 - source[earlier])


_global = Stream()
_local: ContextVar[Stream | None] = ContextVar("stream", default=None)


def current_stream() -> Stream:
    return _local.get() or _global


@contextmanager
def drawing_from(seed: int | None) -> Iterator[None]:
    """With a seed, all draws inside come from a stream of their own, inner fits' too."""
    token = _local.set(_local.get() if seed is None else Stream(seed))
    try:
        yield
    finally:
        _local.reset(token)


def stream_for(seed: int | None) -> Stream:
    return current_stream() if seed is None else Stream(seed)


def reseed(seed: int | None) -> None:
    global _global
    _global = Stream(seed)
