"""The Python side of entry.c, through which a header is run on any CPU."""

import enum
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...cascades.errors import UcascadeError

Job = enum.IntEnum(
    "Job",
    "PIXELS WIDTH HEIGHT STRIDE WORKSPACE WORKSPACE_SIZE OUT CAPACITY TRACKER TRACKER_SIZE TRACE "
    "STOPPED",
    start=0,
)
"""The words that entry.c's functions take."""

GARBAGE = 0xA5
"""What memory holds that the scanner may not rely on."""


class ScanFailed(UcascadeError):
    """Compiled code crashed, or returned an error."""


class Result(NamedTuple):
    rows: Sequence[tuple[int, ...]]  # the boxes, or the tracked objects
    stopped: bool  # by the work limit

    @classmethod
    def of(cls, count: int, out: np.ndarray, job: np.ndarray) -> "Result":
        """What a call of entry_scan that returned `count` has found."""
        if not 0 <= count <= len(out):
            raise ScanFailed(f"the scan returned {count}")
        return cls(out[:count].tolist(), bool(job[Job.STOPPED]))


def entry_source(header: str, name: str, traced: bool = False, track: bool = False) -> str:
    """The header of the model with this C name, and then entry.c."""
    return (
        "#define UCASCADE_TRACE\n" * traced
        + "#define ENTRY_TRACK\n" * track
        + f'#line 1 "{name}.h"\n{header}\n#define MODEL(x) {name}_##x\n#line 1 "entry.c"\n'
        + Path(__file__).with_name("entry.c").read_text(encoding="utf-8")
    )


def span(frame: np.ndarray) -> np.ndarray:
    """The bytes from a frame's first pixel to its last, with the padding between its rows."""
    length = (frame.shape[0] - 1) * stride_of(frame) + frame.shape[1]
    return np.lib.stride_tricks.as_strided(frame, (length,), (1,), writeable=False)


def stride_of(frame: np.ndarray) -> int:
    """How far apart the rows are, in a frame that is contiguous or a view of a wider one."""
    if frame.flags.c_contiguous:  # NumPy's stride along an axis of length 1 may be anything
        return frame.shape[1]
    if frame.strides[1] != 1 or frame.strides[0] < frame.shape[1]:
        raise ValueError("the frame's rows are not runs of bytes, top to bottom")
    return frame.strides[0]


def patience(frame: np.ndarray) -> float:
    """The seconds after which a scan at a PC's own speed is taken to be stuck."""
    return 10 + frame.size * 50e-6
