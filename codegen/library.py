"""The board's scanner on the PC, through cffi. Calls release the GIL, so threads scan at once."""

import functools
import threading
from pathlib import Path
from typing import Any

import cffi
import numpy as np

from ..cascades.base import MAX_SIDE
from ..cascades.errors import UcascadeError
from ..cascades.model import Model
from ..cascades.scan import Box, Scan, Tracked
from .compiler import shared_library
from .sources import scanner_source
from .tables import build_tables

MAX_BOXES = 2048
"""The most boxes that a frame can give: UC_MAX_GROUPS."""

BOX = np.dtype([("x", "i2"), ("y", "i2"), ("w", "i2"), ("h", "i2"), ("score", "i4")])
OBJECT = np.dtype([*BOX.descr, ("id", "i4")])

_DECLARATIONS = """
typedef struct { int32_t min_size, max_size, threshold, work_limit; int *stopped; } options;
typedef struct {
    const void *words, *halves, *bytes, *pixels;
    int32_t width, height, stride;
    options options;
    void *workspace;
    size_t workspace_size;
} job;
size_t workspace_size(const job *);
size_t tracker_size(int, int);
int detect(const job *, void *, int);
int track(const job *, void *, size_t, void *, int);
int mine(const job *, const void *, int, void *, int, uint32_t *);
"""

_ffi: Any = cffi.FFI()  # its stubs do not know that an array is a buffer
_ffi.cdef(_DECLARATIONS)
_loading = threading.Lock()


@functools.cache
def _library(family: str) -> Any:
    source = library_source(family)
    for line in source.splitlines():
        if line.startswith("EXPORT int read_"):
            name = line.removeprefix("EXPORT int ").partition("(")[0]
            _ffi.cdef(f"int {name}(const job *, const void *, int, void *, int);", override=True)
    notice = f"Compiling the {family} scanner for this computer (only this once)."
    return _ffi.dlopen(str(shared_library(source, notice=notice)))


def library_source(family: str) -> str:
    """The C text of a family's library."""
    here = Path(__file__).parent
    parts = [here / "library.c", *(here / "families").glob(f"{family}_probe.h")]
    return (
        f"#define UCASCADE_MINING\n#define BIND uc_{family}_bind\n"
        + scanner_source(family)
        + "".join(part.read_text(encoding="utf-8") for part in parts)
    )


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise UcascadeError(
            f"a frame of {width}x{height}: each side must be 1 to {MAX_SIDE} pixels"
        )


class Scanner:
    """One model with one Scan. Frames are 2-D uint8 arrays."""

    def __init__(self, model: Model, scan: Scan) -> None:
        tables = build_tables(model, scan.preset)
        parts = (tables.words, tables.halves, tables.bytes)
        self._tables = [_ffi.from_buffer(part.array()) for part in parts]
        self._options = model.options(scan)
        with _loading:
            self._library = _library(model.classifier.family)

    def workspace_size(self, width: int, height: int) -> int:
        check_size(width, height)
        job = _ffi.new("job *", [*self._tables, _ffi.NULL, width, height])
        return self._library.workspace_size(job)

    def tracker_size(self, width: int, height: int) -> int:
        check_size(width, height)
        return self._library.tracker_size(width, height)

    def detect(self, frame: np.ndarray) -> tuple[list[Box], bool]:
        """The boxes, best first, and whether the work limit cut the scan short."""
        out = np.empty(MAX_BOXES, BOX)
        count, stopped = self._call("detect", frame, _ffi.from_buffer(out), len(out))
        return [Box(*row) for row in out[:count].tolist()], stopped

    def track(self, frame: np.ndarray, state: bytearray) -> tuple[list[Tracked], bool]:
        """As `detect`, for a video's next frame. `state` has `tracker_size` bytes, at first 0."""
        out = np.empty(MAX_BOXES, OBJECT)
        buffers = (_ffi.from_buffer(state), len(state), _ffi.from_buffer(out), len(out))
        count, stopped = self._call("track", frame, *buffers)
        return [Tracked(*row) for row in out[:count].tolist()], stopped

    def mine(self, frame: np.ndarray, regions: np.ndarray | None = None) -> np.ndarray:
        """Every window that passes the cascade, ungrouped: rows of scale, x, y, w, h, score.

        `regions` has rows of scale, left, top, right, bottom, which bound the windows' centres.
        """
        where = (_ffi.NULL, 0)
        if regions is not None:
            if not len(regions):
                return np.empty((0, 6), np.int32)
            where = (_ffi.from_buffer(np.ascontiguousarray(regions, np.int32)), len(regions))
        count, work = frame.size // 4, _ffi.new("uint32_t *")
        while True:
            hits = np.empty((count + 1, 6), np.int32)
            count, _ = self._call("mine", frame, *where, _ffi.from_buffer(hits), len(hits), work)
            if count <= len(hits):
                return hits[:count].copy()

    def work(self, frame: np.ndarray) -> int:
        """The scanner's own estimate of a scan, in Cortex-M0+ instructions."""
        work = _ffi.new("uint32_t *")
        self._call("mine", frame, _ffi.NULL, 0, _ffi.NULL, 0, work)
        return work[0]

    def read(self, what: str, frame: np.ndarray, hits: np.ndarray, size: int) -> np.ndarray:
        """`size` bytes for each of `mine`'s rows, from the family's probe `read_<what>`."""
        out = np.empty((len(hits), size), np.uint8)
        if len(hits):
            rows = _ffi.from_buffer(np.ascontiguousarray(hits, np.int32))
            self._call(f"read_{what}", frame, rows, len(hits), _ffi.from_buffer(out), size)
        return out

    def _call(self, function: str, frame: np.ndarray, *arguments: Any) -> tuple[int, bool]:
        frame = np.ascontiguousarray(frame, np.uint8)
        height, width = frame.shape
        workspace = np.empty(self.workspace_size(width, height), np.uint8)
        stopped = _ffi.new("int *")
        fields = [*self._tables, _ffi.from_buffer(frame), width, height, width]
        fields += [[*self._options, stopped], _ffi.from_buffer(workspace), len(workspace)]
        result = getattr(self._library, function)(_ffi.new("job *", fields), *arguments)
        if result < 0:
            raise ValueError(f"the scanner's {function} returned the error {result}")
        return result, bool(stopped[0])
