"""A frame's boxes and pixels, as messages to the PC."""

# pyright: reportAttributeAccessIssue=false, reportMissingImports=false, reportCallIssue=false

from struct import pack
from time import ticks_diff, ticks_ms

import uc_wire as wire
from uc_link import link

_PIECE = 768  # about this many pixels go in a message
_MOST_FACTOR = 16


class Reporter:
    def __init__(self, width: int, height: int, tracking: bool, shrink: object) -> None:
        self._shrink = shrink  # from ucpixels, once that has been checked
        self._width, self._height, self._tracking = width, height, tracking
        self._unsent = 0
        self._pictured = None  # when the last picture was finished, while pictures are wanted

    def send(
        self,
        frame: int,
        pixels: bytes | bytearray,
        models: list,
        capture_us: int,
        detect_us: int,
        lost: int,
    ) -> None:
        message = pack(
            wire.FRAME_HEAD, wire.FRAME, frame, self._width, self._height, ticks_ms(),
            capture_us, detect_us, lost, self._unsent, self._tracking,
        )  # fmt: skip
        layout = wire.OBJECT if self._tracking else wire.BOX
        for model in models:
            boxes, label = model.boxes, model.label
            stopped = model.module.stopped()
            message += pack(wire.MODEL_HEAD, model.threshold, len(boxes), stopped, len(label))
            message += label
            for box in boxes:
                message += pack(layout, *box)
        if not link.send(message):
            self._unsent += 1
        elif not link.factor:
            self._pictured = None
        elif self._pictured is None or ticks_diff(ticks_ms(), self._pictured) >= link.pause:
            self._send_picture(frame, memoryview(pixels))
            self._pictured = ticks_ms()

    def _send_picture(self, frame: int, pixels: memoryview) -> None:
        """A strip at a time, since there may be no room for a second frame."""
        width = self._width
        factor = min(link.factor, _MOST_FACTOR, width, self._height)
        columns, rows = width // factor, self._height // factor
        step = max(1, _PIECE // columns)
        for top in range(0, rows, step):
            count = min(step, rows - top)
            strip = bytearray(count * columns)
            self._shrink(pixels[top * factor * width :], width, count * factor, factor, strip)
            head = pack(wire.PICTURE_HEAD, wire.PICTURE, frame, columns, rows, top * columns)
            if not link.send(head + strip):
                return
