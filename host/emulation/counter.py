"""How often each instruction of a program runs."""

import ctypes
from typing import Any, NamedTuple

import numba
import numpy as np
import unicorn
from numba import types
from unicorn.unicorn_py3.unicorn import UcError, uclib

from .machine import Machine
from .program import ORIGIN

# The tally has a row for each halfword of code, after one whose first word is where the last block
# ended. A row counts the blocks that start there, that end there, and that end there by jumping.
_STARTS, _ENDS, _JUMPS, _COLUMNS = range(4)


@numba.cfunc(
    types.void(types.voidptr, types.uint64, types.uint32, types.CPointer(types.int64)), cache=True
)
def _on_block(_core: Any, address: int, size: int, tally: Any) -> None:
    start = ((numba.int64(address) - ORIGIN >> 1) + 1) * _COLUMNS
    end = start + (numba.int64(size) >> 1) * _COLUMNS
    tally[tally[0] + _JUMPS] += start != tally[0]
    tally[start + _STARTS] += 1
    tally[end + _ENDS] += 1
    tally[0] = end


class Counts(NamedTuple):
    """For each halfword of code; 0 where no instruction starts."""

    runs: np.ndarray
    jumps: np.ndarray  # how many of those runs did not go on to the next instruction


class Counter:
    """Unicorn reports each straight run of instructions to a compiled hook, which only tallies.

    So an instruction that an IT block skips is counted, as a Cortex-M4 spends a cycle on it.
    """

    def __init__(self, machine: Machine) -> None:
        program = machine.program
        self._code = np.frombuffer(program.image, "<u2", program.text_bytes // 2)
        self._wide = self._code >= 0xE800 if program.cpu.thumb else self._code & 3 == 3
        self._tally = np.zeros((len(self._code) + 2, _COLUMNS), np.int64)
        # Uc.hook_add would wrap the hook in a Python function, so this goes to the C library.
        status = uclib.uc_hook_add(
            machine.core._uch,
            ctypes.byref(ctypes.c_size_t()),
            unicorn.UC_HOOK_BLOCK,
            _on_block.address,
            self._tally.ctypes.data,
            ORIGIN,
            ORIGIN + program.text_bytes - 1,
        )
        if status:
            raise UcError(status)

    def clear(self) -> None:
        self._tally[:] = 0

    def counts(self) -> Counts:
        """What has run since `clear`."""
        tally = self._tally[1:]
        runs = np.cumsum(tally[:, _STARTS] - tally[:, _ENDS])[:-1]
        for at in np.flatnonzero(self._wide & (runs > 0)).tolist():
            if runs[at]:  # else it is itself the second half of an instruction
                runs[at + 1] = 0
        after = np.minimum(np.arange(len(runs)) + 1 + self._wide, len(runs))
        return Counts(runs, np.where(runs > 0, tally[after, _JUMPS], 0))
