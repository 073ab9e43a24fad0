"""The simulated RP2 board's state. Time is counted in system clock cycles."""

hertz = 125_000_000
rp2350 = False
now = 0
sensor = None
pads = {}  # GPIO number: its pull, once a Pin has set it up
clocks = {}  # GPIO number: the period of its PWM, in cycles
machines = {}  # the state machines that are running


def advance(cycles):
    global now
    for machine in machines.values():
        machine.run(now, now + cycles)
    now += cycles
