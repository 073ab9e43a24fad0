"""The Himax HM01B0 on an RP2040 or RP2350, with 1, 4 or 8 data lines."""

# pyright: reportMissingImports=false, reportAttributeAccessIssue=false

import time

from uc_camera_pio import Camera
from uc_camera_sensor import Sensor

# Frame size: whether to bin 2x2, whether to read only 240 lines, lines a frame, clocks a line.
_MODES = {
    (160, 120): (True, True, 128, 215),
    (320, 240): (False, True, 260, 376),
    (320, 320): (False, False, 344, 376),
}
_BUS_WIDTHS = {1: 0x22, 4: 0x42, 8: 0x02}


class HM01B0(Sensor):
    name = "HM01B0"
    address = 0x24
    address_bytes = 2
    identity = (0x0000, 0x01B0)
    most_hertz = 25_000_000
    border = 2

    def __init__(self, mode: tuple, exposure: "int | None", **wiring: int) -> None:
        super().__init__(**wiring)
        self._mode, self._exposure = mode, exposure

    def configure(self) -> None:
        binned, windowed, lines, clocks = self._mode
        self.write(0x0103, 1)  # reset
        for _ in range(10):
            time.sleep_ms(10)
            if self.read(0x0100) == 0:
                break
        self.write(0x3059, _BUS_WIDTHS[self.bits])
        self.write(0x3060, 0x08)  # a pixel every eight clocks, low bits first
        self.write(0x0383, 3 if binned else 1)
        self.write(0x0387, 3 if binned else 1)
        self.write(0x0390, 3 if binned else 0)
        self.write(0x3010, int(windowed))
        self.write(0x0340, *divmod(lines, 256))
        self.write(0x0342, *divmod(clocks, 256))
        longest = lines - 2  # a longer exposure would stretch the frame
        self.write(0x2100, int(self._exposure is None), 100)  # automatic, and its target grey
        self.write(0x2105, *divmod(longest, 256))
        self.write(0x0202, *divmod(max(2, longest * (self._exposure or 50) // 100), 256))
        self.write(0x0104, 1)  # take the settings
        self.write(0x0100, 1)  # stream

    def standby(self) -> None:
        self.write(0x0100, 0)


def open_camera(
    width: int,
    height: int,
    buffers: int = 1,
    exposure: "int | None" = None,
    bits: int = 1,
    sm: int = 3,
    **pins: int,
) -> Camera:
    if (width, height) not in _MODES:
        raise OSError(f"an HM01B0 gives no {width}x{height} frames")
    sensor = HM01B0(_MODES[width, height], exposure, bits=bits, **pins)
    return Camera(sensor, width, height, buffers, sm)
