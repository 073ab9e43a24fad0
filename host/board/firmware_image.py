"""Reading a MicroPython firmware file: which chip it is for, and whether it is whole."""

import hashlib
import io
import struct
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from ...cascades.errors import UcascadeError

MOST_BYTES = 40_000_000  # a UF2 that fills 16 MiB of flash takes 34 MB

TABLE_ADDRESS, TABLE_BYTES = 0x8000, 0xC00  # an ESP32's partition table

# The chip id in an ESP image's header: the chip's name for esptool, and its bootloader's address.
_ESP_CHIPS = {
    0: ("esp32", 0x1000),
    2: ("esp32s2", 0x1000),
    5: ("esp32c3", 0),
    9: ("esp32s3", 0),
    12: ("esp32c2", 0),
    13: ("esp32c6", 0),
    16: ("esp32h2", 0),
    18: ("esp32p4", 0x2000),
    23: ("esp32c5", 0x2000),
}
_ESP_MAGIC, _PARTITION_MAGIC = b"\xe9", b"\xaa\x50"
_UF2_START, _UF2_END = b"UF2\n\x57\x51\x5d\x9e", b"\x30\x6f\xb1\x0a"
_UF2_CHIPS = {0xE48BFF56: "RP2040", 0xE48BFF59: "RP2350", 0xE48BFF5A: "RP2350"}


@dataclass(frozen=True)
class EspImage:
    chip: str
    pieces: dict[int, bytes]  # by address: the bootloader with the partition table, and the program
    table: bytes


@dataclass(frozen=True)
class Uf2Image:
    chip: str
    data: bytes  # the file
    contents: bytes  # what it puts in flash


def read_firmware(path: Path) -> EspImage | Uf2Image:
    """A .bin for an ESP32, a .uf2 for an RP2, or a .zip that holds one."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if data.startswith(b"PK") and len(data) <= MOST_BYTES:
            data = _unzip(data)
        if len(data) > MOST_BYTES:
            raise ValueError(f"it is over {MOST_BYTES // 10**6} MB, more than any board holds")
        image = _uf2(data) if data.startswith(_UF2_START) else _esp(data)
        if b"MicroPython" not in (image.contents if isinstance(image, Uf2Image) else data):
            raise ValueError("this firmware is not MicroPython")
    except OSError as error:
        raise UcascadeError(f"{path}: cannot read it: {error.strerror}") from error
    except (ValueError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UcascadeError(f"{path}: {error}") from error
    return image


def _unzip(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [
            name
            for name in archive.namelist()
            if name.lower().endswith((".bin", ".uf2")) and not name.startswith("__MACOSX/")
        ]
        if len(names) != 1:
            raise ValueError(f"it holds {len(names)} .bin or .uf2 files: unpack it and name one")
        with archive.open(names[0]) as file:
            return file.read(MOST_BYTES + 1)


def _uf2(data: bytes) -> Uf2Image:
    # An RP2350's file starts with one block of another family, which its bootloader needs.
    blocks: dict[int, bytes] = {}
    chips, totals = set(), set()
    for at in range(0, len(data), 512):
        block = data[at : at + 512]
        if len(block) < 512 or not block.startswith(_UF2_START) or not block.endswith(_UF2_END):
            raise ValueError("it is damaged or cut short: download it again")
        size, number, total, family = struct.unpack_from("<4I", block, 16)
        if family in _UF2_CHIPS:
            blocks[number] = block[32 : 32 + size]
            chips.add(_UF2_CHIPS[family])
            totals.add(total)
    if len(chips) != 1:
        raise ValueError("this .uf2 is not for one of the RP2 chips; for an ESP32, use the .bin")
    if totals != {len(blocks)}:
        raise ValueError("it is damaged or cut short: download it again")
    return Uf2Image(chips.pop(), data, b"".join(blocks[number] for number in sorted(blocks)))


def _esp(data: bytes) -> EspImage:
    data = data.lstrip(b"\xff")  # an image that was merged to start at address 0
    if not data.startswith(_ESP_MAGIC) or len(data) < 24:
        raise ValueError(
            "this is neither an ESP32's .bin nor an RP2's .uf2 "
            "(an OpenMV's firmware is installed with OpenMV IDE)"
        )
    chip_id = int.from_bytes(data[12:14], "little")
    if chip_id not in _ESP_CHIPS:
        raise ValueError(f"it is for a chip that ucascade does not know (id {chip_id})")
    chip, start = _ESP_CHIPS[chip_id]
    flash = b"\xff" * start + data
    table = flash[TABLE_ADDRESS : TABLE_ADDRESS + TABLE_BYTES]
    programs = [
        int.from_bytes(table[at + 4 : at + 8], "little")
        for at in range(0, len(table), 32)
        if table[at : at + 3] == _PARTITION_MAGIC + b"\x00"
    ]
    if not table.startswith(_PARTITION_MAGIC) or not programs:
        raise ValueError(
            "it has no partition table: use the whole firmware (.bin), not the .app-bin"
        )
    program = min(programs)
    if not (_is_whole(flash[start:]) and _is_whole(flash[program:])):
        raise ValueError("it is damaged or cut short: download it again")
    # Between the two lie the stored settings (NVS), which the file only pads.
    head = flash[start:program].rstrip(b"\xff").ljust(TABLE_ADDRESS + TABLE_BYTES - start, b"\xff")
    return EspImage(chip, {start: head, program: flash[program:]}, table)


def _is_whole(image: bytes) -> bool:
    """A header of 24 bytes, segments, padding with a checksum, and usually a SHA-256."""
    if not image.startswith(_ESP_MAGIC) or len(image) < 24:
        return False
    end = 24
    for _ in range(image[1]):
        end += 8 + int.from_bytes(image[end + 4 : end + 8], "little")
    end += 16 - end % 16
    if image[23] == 1:
        return hashlib.sha256(image[:end]).digest() == image[end : end + 32]
    return end <= len(image)
