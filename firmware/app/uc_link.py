"""The board's end of the serial line. Detection never waits long for a PC that does not read."""

# pyright: reportAttributeAccessIssue=false, reportMissingImports=false, reportArgumentType=false

import select
import struct
import sys
from time import ticks_diff, ticks_ms

import uc_wire as wire

LEASE_MS = 5000  # what a PC asks for lapses when it has been silent for this long
_STALL_MS = 400  # a USB write gives up after 500 ms when the port is open and nobody reads
_LONGEST_COMMAND = 256


class Link:
    def __init__(self) -> None:
        self.factor = 0  # by which to shrink pictures; 0 for no pictures
        self.pause = 0  # ms between pictures
        self.thresholds = ()
        self._heard = None  # when the PC last spoke, while the lease lasts
        self._stalled = None  # when a write last stalled, until it is time to try again
        self._line = b""
        self._read = sys.stdin.buffer.read
        self._write = sys.stdout.buffer.write
        self._input, self._output = select.poll(), select.poll()
        self._input.register(sys.stdin, select.POLLIN)
        self._output.register(sys.stdout, select.POLLOUT)

    def send(self, message: bytes) -> bool:
        """False if the message was dropped because the line is full."""
        if self._stalled is not None:
            if ticks_diff(ticks_ms(), self._stalled) < LEASE_MS:
                return False
            self._stalled = None
        if not _ready(self._output, 0 if self._heard is None else _STALL_MS):
            return False
        line, start = wire.pack(message), ticks_ms()
        whole = self._write(line) == len(line)
        # An ESP32-S3 calls its USB writable whatever its state, so only the time taken tells.
        # A UART needs 1 ms for 11 bytes.
        if self._heard is None and ticks_diff(ticks_ms(), start) > _STALL_MS + len(line) // 11:
            self._stalled = ticks_ms()
        return whole

    def report(self, problem: str, fatal: bool = False) -> None:
        self.send(struct.pack(wire.PROBLEM_HEAD, wire.PROBLEM, fatal) + problem.encode())

    def listen(self) -> None:
        """Obey what has arrived, without waiting for the rest of a line."""
        left = _LONGEST_COMMAND  # so that a flood of input cannot hold up detection
        while left and _ready(self._input, 0):
            left -= 1
            byte = self._read(1)
            self._line = self._line[-_LONGEST_COMMAND:] + byte
            if byte == b"\n":
                self._take_line()
        if self._heard is not None and ticks_diff(ticks_ms(), self._heard) > LEASE_MS:
            self._heard, self.factor, self.thresholds = None, 0, ()

    def receive(self, wait_ms: int) -> bytes | None:
        """The next message, if one starts in time. It waits for the end of a line that starts."""
        if not _ready(self._input, wait_ms):
            return None
        self._line += sys.stdin.buffer.readline(wire.LONGEST_LINE)
        return self._take_line()

    def _take_line(self) -> bytes | None:
        message, self._line, self._stalled = wire.unpack(self._line), b"", None
        if message:
            self._heard = ticks_ms()
            head = struct.calcsize(wire.CONTROL_HEAD)
            if message[0] == wire.CONTROL and len(message) >= head:
                _, self.factor, self.pause = struct.unpack_from(wire.CONTROL_HEAD, message)
                layout = "<" + "i" * ((len(message) - head) // 4)
                self.thresholds = struct.unpack_from(layout, message, head)
        return message


def _ready(poll: select.poll, wait_ms: int) -> bool:  # pyright: ignore[reportGeneralTypeIssues]
    for _ in poll.ipoll(wait_ms):  # ipoll allocates nothing
        return True
    return False


link = Link()
