"""The parts of `machine` that reach a sensor."""

import errno

import world


def freq():
    return world.hertz


class Pin:
    IN, OPEN_DRAIN = 0, 2
    PULL_UP, PULL_DOWN = 1, 2

    def __init__(self, number, mode=None, pull=None):
        if not 0 <= number < 30:
            raise ValueError("invalid pin")
        self.number = number
        if mode is not None:
            self.init(mode, pull)

    def init(self, mode, pull=None, value=None):
        world.pads[self.number] = pull
        world.clocks.pop(self.number, None)

    def value(self):
        level = world.sensor.level(self.number) if world.sensor else None
        return int(world.pads.get(self.number) == Pin.PULL_UP) if level is None else level


class PWM:
    def __init__(self, pin, *, freq, duty_u16):
        assert duty_u16 == 32768
        self.pin = pin.number
        world.clocks[self.pin] = round(world.hertz / freq)

    def deinit(self):
        del world.clocks[self.pin]


class SoftI2C:
    def __init__(self, *, scl, sda, freq):
        assert freq <= 400_000
        self.pins = sda.number, scl.number

    def scan(self):
        sensor = world.sensor
        return [sensor.address] if sensor and sensor.answers(*self.pins) else []

    def writeto(self, address, data):
        self._device(address).receive(bytes(data))

    def readfrom(self, address, count):
        assert count == 1
        return bytes([self._device(address).send()])

    def _device(self, address):
        if address not in self.scan():
            raise OSError(errno.ENODEV)
        return world.sensor
