"""The PC as a board's camera."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from ...firmware.app import uc_wire as wire
from ..images import fit
from .messages import Want

_SMALLEST_PIECE = 48


class Sender:
    """Answers a board's requests with the pieces of one named image after another."""

    def __init__(self, images: Iterable[tuple[str, np.ndarray]]) -> None:
        self._images = iter(images)
        self._image = next(self._images, None)
        self._pixels, self._size, self._tag = b"", (0, 0), 0
        self._complete: int | None = None  # the request for which the last piece was sent
        self._last: Want | None = None
        self._piece = 384

    @property
    def finished(self) -> bool:
        return self._image is None

    def answer(self, want: Want) -> bytes | None:
        """The message to send back; None when there are no more images."""
        if self._complete is not None and want.serial != self._complete:
            self._complete = None  # the board's answer was lost, so it gets the image again
        if self._image is None:
            return None
        if self._size != (want.width, want.height):
            self._size = want.width, want.height
            self._pixels = fit(self._image[1], *self._size).tobytes()
            self._tag = zlib.crc32(self._pixels)
        size = self._piece // 2 if want == self._last else self._piece * 5 // 4
        self._piece, self._last = min(max(size, _SMALLEST_PIECE), wire.MOST_DATA), want
        offset = want.offset if want.tag == self._tag else 0
        if offset + self._piece >= len(self._pixels):
            self._complete = want.serial
        head = struct.pack(wire.PIXELS_HEAD, wire.PIXELS, want.serial, offset, self._tag)
        return head + self._pixels[offset : offset + self._piece]

    def take(self) -> str | None:
        """The name of the image that the board has just scanned, if it was one of ours."""
        if self._complete is None or self._image is None:
            return None
        name, self._image = self._image[0], next(self._images, None)
        self._complete, self._size = None, (0, 0)
        return name
