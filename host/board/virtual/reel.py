"""Frames that play in a loop."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ....cascades.errors import UcascadeError
from ...images import fit

_CACHE_BYTES = 48_000_000


class Reel:
    """Frame n is image n modulo the count. `source` starts the images afresh each time.

    A reel that fits the cache is decoded once; a longer one again on each turn.
    """

    def __init__(self, source: Callable[[], Iterable[np.ndarray]]) -> None:
        self._source = source
        self._size = (0, 0)
        self._cache: list[bytes] = []  # the first frames
        self._count: int | None = None
        self._images: Iterator[np.ndarray] = iter(())
        self._next = 0  # the number of the image that `_images` gives next

    def frame(self, number: int, width: int, height: int) -> bytes:
        if (width, height) != self._size:
            self._size, self._cache = (width, height), []
            self._rewind()
        while True:
            index = number % self._count if self._count else number
            if index < len(self._cache):
                return self._cache[index]
            if index < self._next:
                self._rewind()
            image = next(self._images, None)
            if image is None:
                if not self._next:
                    raise UcascadeError("the camera has no images to show")
                self._count = self._next
                continue
            pixels = fit(image, width, height).tobytes()
            if self._next == len(self._cache) and self._next * len(pixels) < _CACHE_BYTES:
                self._cache.append(pixels)
            self._next += 1
            if self._next > index:
                return pixels

    def _rewind(self) -> None:
        self._images, self._next = iter(self._source()), 0
