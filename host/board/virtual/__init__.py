"""A virtual board: real MicroPython behind a serial port, with files as its camera."""

import sys
from typing import TYPE_CHECKING

from ....cascades.errors import UcascadeError
from .reel import Reel

if TYPE_CHECKING:
    from .relay import VirtualBoard

__all__ = ["Reel", "start_board"]


def start_board(
    reel: Reel, fps: float = 30, memory: int = 2_000_000, disk: int = 2_000_000
) -> "VirtualBoard":
    """A running board with this much heap and disk, in bytes. Close it when done."""
    if sys.platform == "win32":
        raise UcascadeError(
            "the virtual board needs pseudo-terminals, which Windows does not have: use WSL"
        )
    from .relay import VirtualBoard

    return VirtualBoard(reel, fps, memory, disk)
