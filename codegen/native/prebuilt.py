"""Xtensa modules, which no compiler from pip can build: compiled ahead, and joined with a model."""

import hashlib
import struct
import sys
from pathlib import Path

import msgspec

from ...cascades.errors import UcascadeError
from ...cascades.model import Options
from ..compiler import cached
from ..sources import SCANNER
from ..tables import Tables
from . import xtensa
from .image import DATA, Image, Relocation
from .source import Source, family_source, glue, pixels_source

FOLDER = SCANNER.parent / "prebuilt"
SUFFIX = ".xtensawin"
REBUILD = "python -m ucascade.tools.prebuild"


class Prebuilt(msgspec.Struct, frozen=True):
    """A file of FOLDER, in MessagePack."""

    checksum: str  # of all that it was built from
    image: Image


def scanner_name(family: str, traced: bool) -> str:
    return f"{family}_traced" if traced else family


def all_sources() -> dict[str, Source]:
    """What FOLDER should hold, by the files' stems."""
    sources = {"ucpixels": pixels_source()}
    for path in sorted(SCANNER.glob("*.h")):
        if f" uc_{path.stem}_bind(" in path.read_text(encoding="utf-8"):
            for traced in (False, True):
                sources[scanner_name(path.stem, traced)] = family_source(path.stem, traced)
    return sources


def checksum(source: Source) -> str:
    return hashlib.sha256(repr([source.text, glue("xtensa.ld"), xtensa.FLAGS]).encode()).hexdigest()


def compile_file(source: Source) -> bytes:
    """A file's bytes, from the Xtensa compiler."""
    return msgspec.msgpack.encode(Prebuilt(checksum(source), xtensa.compile_image(source)))


def stored(name: str, source: Source) -> Image | None:
    """The image that ships, if it was built from exactly this source."""
    try:
        found = msgspec.msgpack.decode((FOLDER / f"{name}{SUFFIX}").read_bytes(), type=Prebuilt)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return found.image if found.checksum == checksum(source) else None


def load(name: str, source: Source) -> Image:
    """The image of `source`. Whoever has changed the scanner needs the compiler."""
    if image := stored(name, source):
        return image
    problem = f"{FOLDER / name}{SUFFIX} is missing or was built from other sources"
    if not xtensa.have_compiler():
        raise UcascadeError(
            f"{problem}: reinstall ucascade, or install gcc-xtensa-lx106 and run `{REBUILD}`"
        )
    print(f"{problem}; using a fresh build. `{REBUILD}` replaces it.", file=sys.stderr)

    def build(folder: Path) -> Path:
        (folder / name).write_bytes(compile_file(source))
        return folder / name

    path = cached(SUFFIX, [checksum(source)], build)
    return msgspec.msgpack.decode(path.read_bytes(), type=Prebuilt).image


def join(scanner: Image, tables: Tables, options: Options) -> Image:
    """A family's scanner with a model after its data, as firmware/module/tables.h expects it."""
    parts = [
        array.astype(array.dtype.newbyteorder("<")).tobytes()
        for array in (tables.words.array(), tables.halves.array(), tables.bytes.array())
    ]
    start = scanner.data + struct.pack("<4i", *options)
    first = len(start) + 4 * len(parts)
    pointers = [first + sum(map(len, parts[:count])) for count in range(len(parts))]
    relocations = [Relocation(DATA, len(start) // 4 + at, DATA) for at in range(len(parts))]
    return msgspec.structs.replace(
        scanner,
        data=start + struct.pack("<3I", *pointers) + b"".join(parts),
        relocations=(*scanner.relocations, *relocations),
    )
