"""A header compiled for this PC."""

import ctypes
from pathlib import Path

import numpy as np

from ...cascades.model import Options
from ...codegen.compiler import shared_library
from ...codegen.library import BOX, MAX_BOXES
from ..emulation.entry import GARBAGE, Job, Result, entry_source, span, stride_of

TABLES = {"words": np.int32, "halves": np.int16, "bytes": np.uint8}


class HostBuild:
    """Is used as an emulated Machine is."""

    def __init__(self, header: str, name: str, traced: bool) -> None:
        baked = Path(__file__).with_name("baked.c").read_text(encoding="utf-8")
        self._library = ctypes.CDLL(str(shared_library(entry_source(header, name, traced) + baked)))
        self._job = np.zeros(len(Job), np.intp)
        self._buffers: dict[Job, np.ndarray] = {}

    def baked(self) -> tuple[Options, dict[str, np.ndarray]]:
        """The header's defaults and tables, as the compiler understood them."""
        out = np.zeros(len(Options._fields) + 2 * len(TABLES), np.intp)
        self._library.entry_baked(out.ctypes)
        options, places = np.split(out, [len(Options._fields)])
        return Options(*options.tolist()), {
            table: np.frombuffer(ctypes.string_at(*place), dtype)
            for (table, dtype), place in zip(
                TABLES.items(), places.reshape(-1, 2).tolist(), strict=True
            )
        }

    def load(self, frame: np.ndarray) -> None:
        self._job[[Job.HEIGHT, Job.WIDTH, Job.STRIDE]] = *frame.shape, stride_of(frame)
        self._library.entry_measure(self._job.ctypes)
        self._give(Job.PIXELS, span(frame))
        self._give(Job.WORKSPACE, np.empty(self._job[Job.WORKSPACE_SIZE], np.uint8))

    def trace_buffer(self, words: int) -> np.ndarray:
        return self._give(Job.TRACE, np.empty(words, np.int32))

    def scan(self) -> Result:
        out = self._give(Job.OUT, np.empty(MAX_BOXES, BOX))
        self._job[Job.CAPACITY] = MAX_BOXES
        self._buffers[Job.WORKSPACE][:] = GARBAGE
        return Result.of(self._library.entry_scan(self._job.ctypes), out, self._job)

    def _give(self, word: Job, buffer: np.ndarray) -> np.ndarray:
        self._buffers[word] = buffer
        self._job[word] = buffer.ctypes.data
        return buffer
