"""Image files and arrays as upright 8-bit grey."""

import contextlib
import os
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..cascades.base import MAX_SIDE
from ..cascades.errors import UcascadeError

_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".pgm .ppm .pbm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
}
UNREADABLE_SUFFIXES = frozenset({".heic", ".heif"})
"""Found like any image, so that a phone's photographs get an error and are not passed over."""
IMAGE_SUFFIXES = frozenset(" ".join(_FORMATS.values()).split()) | UNREADABLE_SUFFIXES

_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_opening = threading.Lock()  # warnings.catch_warnings is not safe between threads


class Header(NamedTuple):
    """What a file says before its pixels: the upright size, and the EXIF orientation (1 to 8)."""

    width: int
    height: int
    orientation: int


def check_size(name: object, width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise UcascadeError(
            f"{name}: the image is {width}x{height}, and each side must be 1 to {MAX_SIDE} pixels"
        )


@contextlib.contextmanager
def _opened(path: str | Path) -> Iterator[tuple[Image.Image, int]]:
    """The image, not yet decoded, and its orientation. The contents decide the format."""
    try:
        with open(path, "rb") as file:
            with _opening, warnings.catch_warnings(action="ignore"):
                image = Image.open(file, formats=list(_FORMATS))
                check_size(path, *image.size)
                # The base class's method, because a PNG's own decodes the whole image to look for
                # EXIF data after it, where the PNG specification no longer allows any.
                orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
            # Pillow turns a TIFF upright itself, both its size and its pixels.
            turned = orientation in _TURNS and image.format != "TIFF"
            yield image, int(orientation or 1) if turned else 1
    except Image.DecompressionBombError as error:
        raise UcascadeError(f"{path}: the image has a side over {MAX_SIDE} pixels") from error
    except UnidentifiedImageError as error:
        raise UcascadeError(
            f"{path}: not an image that can be read; the formats are {', '.join(_FORMATS)}"
        ) from error
    except UcascadeError:
        raise
    except Exception as error:  # Pillow's decoders raise many types on a damaged file
        cause = getattr(error, "strerror", None) or error
        raise UcascadeError(f"{path}: cannot read the image: {cause}") from error


def read_header(path: str | Path) -> Header:
    with _opened(path) as (image, orientation):
        width, height = image.size[::-1] if orientation > 4 else image.size
        return Header(width, height, orientation)


def read_gray(path: str | Path) -> np.ndarray:
    """The image, upright, as 2-D uint8. What is transparent becomes white."""
    with _opened(path) as (image, orientation):
        return _upright(_gray(image), orientation)


def read_reduced(path: str | Path, factor: int) -> np.ndarray:
    """As `read_gray`, with one pixel for `factor` by `factor`; the sides are rounded up.

    A JPEG is quick at factors of 2, 4, 8 and their multiples, as it is never decoded in full.
    """
    with _opened(path) as (image, orientation):
        width, height = image.size
        step = min(factor & -factor, 8)
        if min(width, height) >= step:
            image.draft("L", (width // step, height // step))
        done = next(k for k in (1, 2, 4, 8) if image.size == (-(-width // k), -(-height // k)))
        return reduce(_upright(_gray(image), orientation), max(factor // done, 1))


def read_color(path: str | Path) -> np.ndarray:
    """The image, upright, as RGB uint8, for people to look at."""
    with _opened(path) as (image, orientation):
        colored = image.mode in ("RGB", "CMYK", "P") and not image.has_transparency_data
        return _upright((image if colored else _gray(image)).convert("RGB"), orientation)


def read_mask(path: str | Path) -> np.ndarray | None:
    """The image's opacity, from 0 to 255, or None if all of it is opaque."""
    with _opened(path) as (image, orientation):
        if not image.has_transparency_data:
            return None
        mask = _upright(image.convert("RGBA").getchannel("A"), orientation)
        return mask if mask.min() < 255 else None


def reduce(pixels: np.ndarray, factor: int) -> np.ndarray:
    """The means of blocks of `factor` by `factor`; the sides are rounded up."""
    return pixels if factor == 1 else np.asarray(Image.fromarray(pixels).reduce(factor))


def _upright(image: Image.Image, orientation: int) -> np.ndarray:
    return np.asarray(image.transpose(_TURNS[orientation]) if orientation > 1 else image)


def _gray(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these at 255
        values = np.asarray(image)
        if image.mode != "F":
            values = values.clip(0, 65535).astype(np.uint16)
        return Image.fromarray(_eight_bits(values))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("L")


def _eight_bits(values: np.ndarray) -> np.ndarray:
    kind = values.dtype.kind
    if values.dtype == np.uint8:
        return values
    if kind == "u" and values.itemsize == 2:
        return (values >> 8).astype(np.uint8)
    if kind not in "biuf":
        raise ValueError(f"it holds {values.dtype}, not numbers")
    low, high, top = values.min(), values.max(), 255 if kind in "iu" else 1
    if not 0 <= low <= high <= top:
        raise ValueError(f"{values.dtype} pixels must be 0 to {top}, and these are {low} to {high}")
    return np.rint(values.astype(np.float32) * (255 // top)).astype(np.uint8)


def to_gray(array: Any) -> np.ndarray:
    """A Pillow image, or an array of rows, columns and perhaps RGB or RGBA, as 2-D uint8.

    uint16 runs to 65535, other integers to 255, and floats to 1.
    """
    try:
        if isinstance(array, Image.Image):
            check_size("the image", *array.size)
            return np.asarray(_gray(ImageOps.exif_transpose(array)))
        values = np.asarray(array)
        if values.ndim == 3 and values.shape[2] == 1:
            values = values[..., 0]
        if values.ndim != 2 and not (values.ndim == 3 and values.shape[2] in (2, 3, 4)):
            raise ValueError(
                f"its shape is {values.shape}, not (height, width) or (height, width, 3 or 4)"
            )
        check_size("the array", values.shape[1], values.shape[0])
        values = _eight_bits(values)
        return values if values.ndim == 2 else np.asarray(_gray(Image.fromarray(values)))
    except (ValueError, OSError) as error:
        raise UcascadeError(
            f"cannot use this {type(array).__name__} as an image: {error}"
        ) from error


def fit(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """The whole image scaled into this size, in proportion, centred between black bars."""
    rows, columns = pixels.shape
    if (columns, rows) == (width, height):
        return pixels
    scale = min(width / columns, height / rows)
    size = max(round(columns * scale), 1), max(round(rows * scale), 1)
    frame = Image.new("L", (width, height))
    scaled = Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR)
    frame.paste(scaled, ((width - size[0]) // 2, (height - size[1]) // 2))
    return np.asarray(frame)


def suffix_of(path: str | Path) -> str:
    return os.path.splitext(path)[1].lower()


def walk(folder: str | Path, _above: frozenset[str] = frozenset()) -> Iterator[str]:
    """Every file below a folder, in name order, but for hidden ones. Links are followed."""
    real = os.path.realpath(folder)
    if real in _above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise UcascadeError(f"{folder}: cannot read the folder: {error.strerror}") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir():
            yield from walk(entry.path, _above | {real})
        else:
            yield entry.path


def find_files(paths: Iterable[str | Path], suffixes: Collection[str]) -> list[str]:
    """The files that are named, spelled as given, and those with these suffixes in the folders."""
    found = []
    for path in paths:
        if os.path.isdir(path):
            inside = [file for file in walk(path) if suffix_of(file) in suffixes]
            if not inside:
                raise UcascadeError(f"{path}: the folder holds no images")
            found += inside
        elif os.path.exists(path):
            found.append(os.fspath(path))
        else:
            raise UcascadeError(f"{path}: no such file or folder")
    return found


def find_images(paths: Iterable[str | Path]) -> list[Path]:
    """The files that are named, and the images below the folders, each folder in name order."""
    return [Path(file) for file in find_files(paths, IMAGE_SUFFIXES)]
