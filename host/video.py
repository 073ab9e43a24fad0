"""Frames from images, folders and videos."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..cascades.errors import UcascadeError
from .images import IMAGE_SUFFIXES, check_size, find_files, read_gray, suffix_of

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp"}
    | {".mts", ".m2ts", ".ogv", ".mjpg", ".mjpeg", ".h264", ".y4m"}
)


class Frame(NamedTuple):
    """A frame that may not be decoded yet, so that any thread can do that."""

    file: str  # as given or found
    number: int | None  # from 0 in a video; None for an image
    read: Callable[[], np.ndarray]

    @property
    def name(self) -> str:
        return self.file if self.number is None else f"{self.file}#{self.number}"


def find_inputs(inputs: str | Path | Sequence[str | Path]) -> list[str]:
    """The files that are named, and the images and videos below the folders."""
    paths = [inputs] if isinstance(inputs, str | Path) else inputs
    return find_files(paths, IMAGE_SUFFIXES | VIDEO_SUFFIXES)


def frames_of(file: str) -> Iterator[Frame]:
    """An image's one frame, or a video's many."""
    if suffix_of(file) in VIDEO_SUFFIXES:
        for number, pixels in enumerate(_decode(file)):
            yield Frame(file, number, lambda pixels=pixels: pixels)
    else:
        yield Frame(file, None, functools.partial(read_gray, file))


def frames(inputs: str | Path | Sequence[str | Path]) -> Iterator[tuple[str, np.ndarray]]:
    """Each frame's name and grey pixels, decoded when asked for. A video's are FILE#0, FILE#1..."""
    files = find_inputs(inputs)
    return ((frame.name, frame.read()) for file in files for frame in frames_of(file))


def _decode(file: str) -> Iterator[np.ndarray]:
    import av  # slow to import, and most runs have no video
    from av.error import FFmpegError
    from av.video.reformatter import VideoReformatter

    count = 0
    try:
        # A playlist could name an address; only files may be opened.
        source = f"file:{os.path.abspath(file)}"
        options = {"protocol_whitelist": "file"}
        with av.open(source, options=options, metadata_errors="replace") as container:
            if not container.streams.video:
                raise UcascadeError(f"{file}: the file has no video in it")
            stream = container.streams.video[0]
            if stream.codec_context is None:
                raise UcascadeError(f"{file}: cannot read the video: its codec is unknown")
            check_size(file, stream.width or 1, stream.height or 1)
            stream.thread_type = "AUTO"
            converter = VideoReformatter()  # costly to set up, so one serves every frame
            for frame in container.decode(stream):
                check_size(file, frame.width, frame.height)
                # A phone stores its frames as the sensor lay, with the turn that shows them.
                gray = converter.reformat(frame, format="gray").to_ndarray()
                yield np.ascontiguousarray(np.rot90(gray, round(frame.rotation / 90)))
                count += 1
    except FFmpegError as error:
        where = f" after frame {count - 1}" if count else ""
        raise UcascadeError(f"{file}: cannot read the video{where}: {error.strerror}") from error
    if not count:
        raise UcascadeError(f"{file}: the video has no frames")
