"""A camera that plays frames.bin once, and then ends the program."""

import sys

size = 160 * 120
given = 0
is_open = False


class Camera:
    def capture(self):
        global given
        with open("frames.bin", "rb") as file:
            file.seek(given * size)
            pixels = bytearray(file.read(size))
        if not pixels:
            sys.exit()
        given += 1
        return pixels

    def close(self):
        global is_open
        is_open = False


def open_camera(width, height, buffers=1, exposure=None):
    global is_open
    assert width * height == size
    is_open = True
    return Camera()
