"""Made-up firmware in the real formats."""

import functools
import hashlib
import operator
import random
import struct

ESP_CHIPS = {"esp32": (0, 0x1000), "esp32s3": (9, 0), "esp32c3": (5, 0)}
RP2040, RP2350, ABSOLUTE, ESP32S3 = 0xE48BFF56, 0xE48BFF59, 0xE48BFF57, 0xC47E5767


def esp_program(chip, contents):
    contents += bytes(-len(contents) % 4)
    header = struct.pack("<BBBBI", 0xE9, 1, 2, 0x20, 0x40080000)
    header += struct.pack("<B3xHBHH4xB", 0xEE, ESP_CHIPS[chip][0], 0, 0, 0xFFFF, 1)
    image = header + struct.pack("<II", 0x3FFB0000, len(contents)) + contents
    image += bytes(15 - len(image) % 16) + bytes([functools.reduce(operator.xor, contents, 0xEF)])
    return image + hashlib.sha256(image).digest()


def esp_firmware(chip, seed=0, program_size=0x1F0000, banner=b"MicroPython"):
    """From the bootloader's address on, as MicroPython's downloads are."""
    noise = random.Random(seed).randbytes
    entries = (1, 2, 0x9000, 0x6000, b"nvs"), (0, 0, 0x10000, program_size, b"factory")
    table = b"".join(struct.pack("<HBBII16sI", 0x50AA, *entry, 0) for entry in entries)
    start = ESP_CHIPS[chip][1]
    head = esp_program(chip, noise(5000)).ljust(0x8000 - start, b"\xff") + table
    return head.ljust(0x10000 - start, b"\xff") + esp_program(chip, banner + noise(20000))


def _block(family, number, total, payload):
    fields = 0x2000, 0x10000000 + 256 * number, 256, number, total, family
    header = struct.pack("<8I", 0x0A324655, 0x9E5D5157, *fields)
    return header + payload.ljust(476, b"\0") + struct.pack("<I", 0x0AB16F30)


def uf2_firmware(family, machine="Raspberry Pi Pico with RP2040", banner=b"MicroPython"):
    contents = bytes(240) + banner + b"\0; " + machine.encode() + bytes(1000)
    pieces = [contents[at : at + 256] for at in range(0, len(contents), 256)]
    blocks = [_block(family, number, len(pieces), piece) for number, piece in enumerate(pieces)]
    return _block(ABSOLUTE, 0, 2, b"\xef" * 256) * (family == RP2350) + b"".join(blocks)
