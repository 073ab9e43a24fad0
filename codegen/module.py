"""Native MicroPython modules (.mpy), built with nothing but what pip installs."""

from ..cascades.model import Model
from ..cascades.scan import Scan
from .header import c_name, emit_header
from .native.clang import compile_image
from .native.image import pack
from .native.source import detector_source, pixels_source
from .targets import ARCHES, arch_of, target_of

__all__ = ["ARCHES", "PIXELS", "arch_of", "build_module", "build_pixels_module"]

PIXELS = "ucpixels"


def build_module(
    model: Model,
    scan: Scan,
    arch: str,
    frame: tuple[int, int] | None = None,
    traced: bool = False,
    header: str | None = None,
) -> bytes:
    """The model's module, with `scan` as its defaults.

    A `traced` one can record every step. `header` is a header's text, to use instead of a new one.
    """
    target = target_of(arch)
    text = emit_header(model, scan, frame) if header is None else header
    return pack(compile_image(detector_source(text, traced), target), arch, c_name(model))


def build_pixels_module(arch: str) -> bytes:
    """The module `ucpixels`, which converts, turns and shrinks frames."""
    return pack(compile_image(pixels_source(), target_of(arch)), arch, PIXELS)
