"""MicroPython's `time`, on the simulated clock. It starts just before ticks wrap round."""

import world

_PERIOD = 1 << 30


def ticks_ms():
    world.advance(world.hertz // 50_000)  # about one turn of a Python loop
    return (world.now * 1000 // world.hertz - 200) % _PERIOD


def ticks_diff(end, start):
    return (end - start + _PERIOD // 2) % _PERIOD - _PERIOD // 2


def sleep_ms(milliseconds):
    world.advance(milliseconds * world.hertz // 1000)
