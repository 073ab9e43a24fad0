"""Every step of a scan, in the order and form in which the traced C scanner records it.

A record is three numbers. (-2 - scale, x, y) starts a window and (-1, x, y) a group; the records
(step, output, running sum) that follow belong to it, so its last one is its exit point.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

GROUP = -1

_BATCH = 1 << 15  # records that go to the sink at once, which stay in the CPU's cache


class Trace:
    """Takes steps for many windows at once, and lays them out window by window.

    With a `sink`, it keeps nothing: the records of some windows go there when the next are
    started, and the last on `finish`.
    """

    def __init__(
        self, enabled: bool = True, sink: Callable[[np.ndarray], None] | None = None
    ) -> None:
        self.enabled = enabled
        self._owners: list[np.ndarray] = []
        self._records: list[np.ndarray] = []
        self._finished: list[np.ndarray] = []
        self._sink = sink or self._finished.append

    def windows(self, scale: int, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Start windows in scan order, ending all earlier ones. Returns their numbers: 0, 1, ..."""
        return self._start(-2 - scale, x, y)

    def group(self, x: float, y: float) -> None:
        """Start a group, whose number is 0."""
        self._start(GROUP, [x], [y])

    def step(
        self, windows: ArrayLike, step: ArrayLike, output: ArrayLike, total: ArrayLike
    ) -> None:
        """Add records to the numbered windows. The four arguments broadcast."""
        if self.enabled:
            shape = np.broadcast(windows, step, output, total).shape
            owners, records = np.empty(shape, np.int32), np.empty((*shape, 3))
            owners[...] = windows
            records[..., 0], records[..., 1], records[..., 2] = step, output, total
            self._owners.append(owners.ravel())
            self._records.append(records.reshape(-1, 3))

    def records(self) -> np.ndarray:
        """All of it, as float64 of shape (n, 3): a value that is not whole stays so."""
        self.finish()
        return np.concatenate([np.empty((0, 3)), *self._finished])

    def _start(self, step: int, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        self.finish()
        numbers = np.arange(np.size(x))
        self.step(numbers, step, np.ravel(x), np.ravel(y))
        return numbers

    def finish(self) -> None:
        if self._owners:
            order = np.argsort(np.concatenate(self._owners), kind="stable")
            records = np.concatenate(self._records)
            self._owners, self._records = [], []
            for start in range(0, len(order), _BATCH):
                self._sink(records.take(order[start : start + _BATCH], axis=0))
