"""Passing a stream to the terminal, the viewer and the data set."""

import dataclasses
from collections.abc import Iterator
from typing import Protocol

from .output import Printer, describe
from .saving import Saver
from .streaming import Detections, Losses, Picture, Wishes
from .viewer import Viewer


class Source(Protocol):
    """A Stream, or something that stands in for one."""

    wishes: Wishes
    losses: Losses

    def __iter__(self) -> Iterator[Detections | Picture]: ...


def watch(
    stream: Source,
    printer: Printer,
    count: int | None = None,
    viewer: Viewer | None = None,
    saver: Saver | None = None,
    every: float = 0.0,
) -> None:
    """Show `count` frames, or all. With a saver, only the frames that are saved are shown."""

    def wishes() -> Wishes:
        asked = viewer.wishes() if viewer else Wishes()
        return dataclasses.replace(asked, factor=1, pause=every) if saver else asked

    shown, stream.wishes = 0, wishes()
    try:
        for event in stream:
            if viewer:
                viewer.show(event, stream.losses)
                stream.wishes = wishes()
            if saver and isinstance(event, Picture) and _is_full_size(event):
                printer.show(event.detections, stream.losses, saved=str(saver.save(event)))
                shown += 1
            elif not saver and isinstance(event, Detections):
                printer.show(event, stream.losses)
                shown += 1
            if shown == count:
                return
    finally:
        printer.finish()
        if losses := describe(stream.losses):
            printer.say(losses.capitalize())
        if saver and saver.count:
            printer.say(f"Saved {saver.count} frames in {saver.folder}")


def _is_full_size(picture: Picture) -> bool:
    """The board may still be sending the previews that an earlier reader asked for."""
    frame = picture.detections.frame
    return picture.pixels.shape == (frame.height, frame.width)
