"""The parts of `machine` that the examples use. What they do is printed for the test."""

import json

import reel


def report(*event):
    print("\nreport", json.dumps(event))


class Pin:
    OUT = 1

    def __init__(self, number, mode=None, *, value=None):
        self.number = number

    def value(self, level):
        report("pin", level)


class PWM:
    def __init__(self, pin, *, freq):
        assert freq == 50

    def duty_ns(self, nanoseconds):
        assert isinstance(nanoseconds, int)
        report("pulse", nanoseconds // 1000)


class UART:
    """UART 0 takes a few bytes at a time. UART 1 has a camera, whose second frame comes late."""

    wired = True

    def __init__(self, number, baudrate, *, tx, rx, rxbuf=256, timeout=0, timeout_char=0):
        self.number, self.waiting, self.asked = number, b"", 0

    def write(self, data):
        if self.number == 0:
            report("sent", bytes(data[:7]).decode())
        elif data == b"F" and self.wired:
            self.asked += 1
            colour = bytearray()
            for grey in reel.Camera().capture():
                colour += (grey >> 3 << 11 | grey >> 2 << 5 | grey >> 3).to_bytes(2, "big")
            self.waiting += colour
        return min(len(data), 7)

    def any(self):
        return min(len(self.waiting), 1024)

    def read(self, count):
        data, self.waiting = self.waiting[:count], self.waiting[count:]
        return data

    def readinto(self, buffer):
        data = self.read(1001 if self.asked == 2 else len(buffer))
        buffer[: len(data)] = data
        return len(data) or None

    def deinit(self):
        pass


def lightsleep(milliseconds):
    report("sleep", reel.is_open)
