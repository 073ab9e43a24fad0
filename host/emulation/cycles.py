"""A model of the Cortex-M0+'s timing: an RP2040 with code and data in RAM, as rp2040js has it.

Memory has no wait states and a product takes one cycle. Flash, DMA and interrupts are left out.
"""

import numpy as np

CLOCK_HZ = 125_000_000
"""The clock at which frame rates are given."""


def m0plus_cycles(code: np.ndarray, runs: np.ndarray, jumps: np.ndarray) -> int:
    """The cycles for running the Thumb instruction at each halfword of `code` so many times."""

    def matches(mask: int, bits: int) -> np.ndarray:
        return code & mask == bits

    literal_load = matches(0xF800, 0x4800)
    load_or_store = literal_load | ((code >= 0x5000) & (code < 0xA000))
    push_or_pop, load_or_store_multiple = matches(0xF600, 0xB400), matches(0xF000, 0xC000)
    pop_pc, call = matches(0xFF00, 0xBD00), matches(0xF800, 0xF000)
    branch, branch_to_register = matches(0xF800, 0xE000), matches(0xFF00, 0x4700)
    add_or_move_to_pc = matches(0xFD87, 0x4487)
    conditional_branch = matches(0xF000, 0xD000)
    each = (
        1
        + (load_or_store | branch | branch_to_register | add_or_move_to_pc)
        + 2 * (pop_pc | call)
        + (push_or_pop | load_or_store_multiple) * np.bitwise_count(code & 0xFF)
    )
    return int(runs @ each + jumps @ conditional_branch)
