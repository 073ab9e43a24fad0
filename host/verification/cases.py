"""Which frames go to which targets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import demo
from ..emulation.inputs import DEFAULT_FRAME
from ..images import find_images, fit, read_gray, read_header
from .frames import test_frames
from .subject import Subject
from .targets import HOST

SAMPLE = 4
"""How many of the images the slower targets get, unless they are asked for by name."""

_LARGEST_WINDOW = 640  # that frames are generated for


class Case(NamedTuple):
    name: str
    source: Path | tuple[np.ndarray, int]  # an image; or rows with their padding, and the width
    targets: tuple[str, ...]
    fitted: bool = False  # to DEFAULT_FRAME

    def pixels(self) -> np.ndarray:
        if isinstance(self.source, tuple):
            rows, width = self.source
            return rows[:, :width]
        pixels = read_gray(self.source)
        return np.ascontiguousarray(fit(pixels, *DEFAULT_FRAME) if self.fitted else pixels)


def plan_cases(
    subject: Subject, inputs: Sequence[str | Path], targets: tuple[str, ...], sample: bool
) -> list[Case]:
    """The generated frames, then the images or else the demo's. A bad image is refused now.

    With `sample`, only the host gets every image as it is.
    """
    cases, images = _generated(subject, targets, with_demo=not inputs), find_images(inputs)
    slower = tuple(target for target in targets if target != HOST)
    chosen = set(np.linspace(0, len(images) - 1, SAMPLE).round().tolist())
    for number, path in enumerate(images):
        small = _small_case(path, slower)
        everywhere = not sample or (number in chosen and not small.fitted)
        cases.append(Case(str(path), path, targets if everywhere else (HOST,)))
        if slower and number in chosen and not everywhere:
            cases.append(small)
    return cases


def plan_board_cases(subject: Subject, inputs: Sequence[str | Path]) -> list[Case]:
    """As `plan_cases`, with every image at a size that a board has room for."""
    generated = _generated(subject, (), with_demo=not inputs)
    return generated + [_small_case(path, ()) for path in find_images(inputs)]


def _generated(subject: Subject, targets: tuple[str, ...], with_demo: bool) -> list[Case]:
    frames = test_frames(0, _smallest_window(subject))
    if with_demo:
        frames += [(f"the demo's frame {n}", pixels) for n, pixels in enumerate(demo.frames(2))]
    return [Case(name, _with_padding(pixels), targets) for name, pixels in frames]


def _small_case(path: Path, targets: tuple[str, ...]) -> Case:
    header, (width, height) = read_header(path), DEFAULT_FRAME
    if header.width * header.height <= width * height:
        return Case(str(path), path, targets)
    return Case(f"{path} fitted to {width}x{height}", path, targets, fitted=True)


def _smallest_window(subject: Subject) -> tuple[int, int]:
    scales = subject.model.presets[subject.scan.preset].scales
    min_size = subject.model.options(subject.scan).min_size
    scale = next((scale for scale in scales if scale.side >= min_size), scales[-1])
    return min(scale.width, _LARGEST_WINDOW), min(scale.height, _LARGEST_WINDOW)


def _with_padding(pixels: np.ndarray) -> tuple[np.ndarray, int]:
    """A view would lose its padding on the way to a worker."""
    whole = pixels if pixels.flags.c_contiguous else np.asarray(pixels.base)
    return whole, pixels.shape[1]
