"""What a board can spend on a frame."""

import re
from dataclasses import dataclass

from ...cascades.errors import UcascadeError

CYCLES_PER_INSTRUCTION = 1.55
"""Of the scanner on a Cortex-M0+, by the timing model that `ucascade bench` uses."""

_LOOP_SHARE = 0.05  # of a frame's time, for the MicroPython around the module
_LEAST_INSTRUCTIONS = 450_000  # the pyramid and the sparsest scan


@dataclass(frozen=True)
class Board:
    megahertz: int
    kilobytes: int  # of MicroPython's heap, left for module and workspace beside one 320x240 frame


# Every board is timed as a Cortex-M0+ at its clock, which undersells the larger cores.
BOARDS = {
    "pico": Board(125, 128),
    "pico-w": Board(125, 85),
    "pico2": Board(150, 256),
    "esp32": Board(160, 100),
    "esp32-cam": Board(160, 256),
    "esp32-s3": Board(160, 256),
    "esp32-c3": Board(160, 85),
    "openmv": Board(480, 128),
}


@dataclass(frozen=True)
class Budget:
    """For a 320x240 frame."""

    instructions: float  # on a Cortex-M0+
    size: int  # bytes of module and workspace
    board: str = ""

    def fps(self, instructions: float) -> float:
        """The modelled frame rate of a scan on this budget's board."""
        return _instructions_a_second(BOARDS[self.board]) / instructions


DEFAULTS = {
    "fast": Budget(1.0e6, 72_000),
    "balanced": Budget(2.8e6, 72_000),
    "accurate": Budget(10e6, 128_000),
}


def _instructions_a_second(board: Board) -> float:
    return board.megahertz * 1e6 * (1 - _LOOP_SHARE) / CYCLES_PER_INSTRUCTION


def budget_for(board: str | None, fps: float | None) -> Budget | None:
    """None if neither is given. The board is a Pico, and the rate 30, unless they are."""
    if board is None and fps is None:
        return None
    spellings = {re.sub(r"[\W_]", "", name): name for name in BOARDS}
    name = spellings.get(re.sub(r"[\W_]", "", (board or "pico").lower()))
    if name is None:
        raise UcascadeError(f"no board {board!r}: choose from {', '.join(BOARDS)}")
    fps = 30 if fps is None else fps
    if not 0.01 <= fps <= 10_000:
        raise UcascadeError(f"fps is {fps}: it must be from 0.01 to 10000")
    budget = Budget(_instructions_a_second(BOARDS[name]) / fps, BOARDS[name].kilobytes * 1000, name)
    if budget.instructions < _LEAST_INSTRUCTIONS:
        raise UcascadeError(
            f"no detector scans {fps:g} frames of 320x240 a second on a {name}: at most "
            f"{budget.fps(_LEAST_INSTRUCTIONS):.0f} would fit (modelled)"
        )
    return budget
