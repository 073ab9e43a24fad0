"""Executes PIO instructions, one a cycle, against one line of a sensor's waveform."""

# ruff: noqa: F821

import micropython
from micropython import const

# A state machine's state, as indices into an array of int32.
PC = const(0)
X = const(1)
Y = const(2)
OSR = const(3)
ISR = const(4)
SHIFTED = const(5)
TX = const(6)  # one word is enough
TX_LEVEL = const(7)
WRAP_TO = const(8)
WRAP_FROM = const(9)
IN_BASE = const(10)
READABLE = const(11)  # the GPIOs whose pads are set up
PCLK = const(12)  # its GPIO's mask
PERIOD = const(13)
SLOT = const(14)
PHASE = const(15)
CYCLES = const(16)  # to run for
WRITTEN = const(17)  # words, by DMA
WANTED = const(18)
RX_LEVEL = const(19)
RX = const(20)  # four words
SIZE = const(24)

UNKNOWN = const(1)
BLOCKED = const(2)  # on a FIFO: nothing more can happen until the CPU acts


@micropython.viper
def execute(state: ptr32, code: ptr16, words: ptr32, target: ptr32) -> int:
    """Shifts right, with autopush at 32 bits. Data and HREF change a cycle after PCLK falls."""
    pc = state[PC]
    slot = state[SLOT]
    phase = state[PHASE]
    period = state[PERIOD]
    half = period >> 1
    pclk = state[PCLK]
    readable = state[READABLE]
    result = 0
    for _ in range(state[CYCLES]):
        levels = words[slot]
        if phase == 0 and slot > 0:
            levels = words[slot - 1]
        if phase >= half:
            levels |= pclk
        levels &= readable
        phase += 1
        if phase == period:
            phase = 0
            slot += 1
        instruction = code[pc]
        kind = instruction >> 5
        low = instruction & 31
        following = pc + 1
        if pc == state[WRAP_FROM]:
            following = state[WRAP_TO]
        if kind == 0x100 or kind == 0x104:  # wait 0 or 1 gpio
            if (levels >> low) & 1 != (kind >> 2) & 1:
                continue
        elif kind == 0x200:  # in pins
            if state[SHIFTED] + low >= 32 and state[RX_LEVEL] == 4:
                result = BLOCKED
                break
            kept = (state[ISR] >> low) & ((1 << (32 - low)) - 1)
            state[ISR] = kept | ((levels >> state[IN_BASE]) & ((1 << low) - 1)) << (32 - low)
            state[SHIFTED] = state[SHIFTED] + low
            if state[SHIFTED] >= 32:
                state[SHIFTED] = 0
                if state[WRITTEN] < state[WANTED]:
                    target[state[WRITTEN]] = state[ISR]
                    state[WRITTEN] = state[WRITTEN] + 1
                else:
                    state[RX + state[RX_LEVEL]] = state[ISR]
                    state[RX_LEVEL] = state[RX_LEVEL] + 1
        elif kind == 2 or kind == 4:  # jmp x-- or y--
            register = kind >> 1
            if state[register] != 0:
                following = low
            state[register] = state[register] - 1
        elif instruction == 0x80A0:  # pull block
            if state[TX_LEVEL] == 0:
                result = BLOCKED
                break
            state[OSR] = state[TX]
            state[TX_LEVEL] = 0
        elif instruction == 0xA027:  # mov x, osr
            state[X] = state[OSR]
        elif kind == 0x701 or kind == 0x702:  # set x or y
            state[kind & 3] = low
        else:
            result = UNKNOWN
            break
        pc = following
    state[PC] = pc
    return result
