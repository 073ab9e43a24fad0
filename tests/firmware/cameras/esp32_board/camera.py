"""micropython-camera-API's `camera`, as its C source behaves. Tests set the module's variables."""

import errno
import time
from array import array

sensor_name = "OV2640"
wired = {"data_pins": [5, 18, 19, 21, 36, 39, 34, 35], "xclk_pin": 0, "pclk_pin": 22}
wired.update(vsync_pin=25, href_pin=23, sda_pin=26, scl_pin=27, powerdown_pin=32)
built_in_pins = {}  # a generic build has none
failure = None  # raised when the driver starts
script = []  # what goes wrong with the next frames: "lost", "short" or None
device = None


class PixelFormat:
    RGB565, YUV422, GRAYSCALE = 0, 1, 3


class GrabMode:
    WHEN_EMPTY, LATEST = 0, 1


class FrameSize:
    R96X96, QQVGA, QCIF, HQVGA, R240X240, QVGA, CIF, VGA = 0, 1, 3, 4, 5, 6, 8, 10


_SIZES = {0: (96, 96), 1: (160, 120), 3: (176, 144), 4: (240, 176), 5: (240, 240)}
_SIZES.update({6: (320, 240), 8: (400, 296), 10: (640, 480)})


class Camera:
    def __init__(self, *, pixel_format, frame_size, fb_count, grab_mode, xclk_freq=20e6, **pins):
        global device
        assert all(name in wired or name == "reset_pin" for name in pins)
        pins = dict(built_in_pins, **pins)
        if "data_pins" not in pins:
            raise TypeError("'data_pins' argument required")
        if any(pins.get(name) != pin for name, pin in wired.items()):
            raise OSError(errno.EOPNOTSUPP, "ESP_ERR_NOT_SUPPORTED")
        if failure:
            raise failure
        assert (fb_count, grab_mode) == (1, GrabMode.WHEN_EMPTY), "only this is simulated"
        self.format, self.hertz, self.settings = pixel_format, xclk_freq, {}
        self.width, self.height = _SIZES[frame_size]
        self.held, self.running, self.number = None, True, 0
        self.freed = time.ticks_ms()
        device = self

    def capture(self):
        self.free_buffer()
        fault = script.pop(0) if script else None
        if fault == "lost":
            return None
        self.number += 1
        self.taken = self.freed  # the sensor fills the buffer as soon as it is free
        self.held = array("b", self._frame()[: -100 if fault == "short" else None])
        return memoryview(self.held)

    def _frame(self):
        data = bytearray()
        for y in range(self.height):
            for x in range(self.width):
                value = (x * 7 + y * 13 + (x * y >> 3) + self.number) & 255
                if self.format == PixelFormat.YUV422:
                    data += bytes([value, 128])
                elif self.format == PixelFormat.RGB565:
                    data += (value >> 3 << 11 | value >> 2 << 5 | value >> 3).to_bytes(2, "big")
                else:
                    data.append(0 if sensor_name == "GC2145" else value)
        return data

    def free_buffer(self):
        if not self.running:
            raise OSError(errno.ENOENT)
        if self.held:
            self.held[:] = array("b", bytes(len(self.held)))  # the driver takes its memory back
            self.held, self.freed = None, time.ticks_ms()

    def deinit(self):
        self.running = False

    def get_sensor_name(self):
        return sensor_name

    def get_pixel_width(self):
        return self.width

    def get_pixel_height(self):
        return self.height

    def set_exposure_ctrl(self, on):
        self.settings["exposure_ctrl"] = on

    def set_gain_ctrl(self, on):
        self.settings["gain_ctrl"] = on

    def set_aec_value(self, value):
        if sensor_name == "OV7670":
            raise ValueError("Invalid setting for aec_value")
        self.settings["aec_value"] = value
