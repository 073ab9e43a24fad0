"""The cores that can be emulated, and the names that people call them by."""

import re
from dataclasses import dataclass

from ...cascades.errors import UcascadeError


@dataclass(frozen=True)
class Cpu:
    name: str
    title: str
    clang: tuple[str, ...]
    gcc: tuple[str, ...] | None  # for arm-none-eabi-gcc
    spellings: str  # a pattern for its names, in lower case and without punctuation

    @property
    def thumb(self) -> bool:
        return self.gcc is not None


M0_PLUS = Cpu(
    "cortex-m0plus",
    "Cortex-M0+",
    ("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0plus"),
    ("-mthumb", "-mcpu=cortex-m0plus"),
    r"(arm)?(cortex|c)?m0(p|plus)?|(arm|thumb)v6m|rp2040|pico",
)
M4 = Cpu(
    "cortex-m4",
    "Cortex-M4",
    ("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m4"),
    ("-mthumb", "-mcpu=cortex-m4"),
    r"(arm)?(cortex|c)?m4f?|(arm|thumb)v7(m|em|emsp)",
)
RV32 = Cpu(
    "rv32imc",
    "RV32IMC",
    ("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+c"),
    None,
    r"(rv32|riscv32)(imc)?|riscv|esp32c3",
)
CPUS = (M0_PLUS, M4, RV32)


def plain(name: str) -> str:
    """A name in lower case and without punctuation."""
    return re.sub(r"[\s_+-]", "", name.lower())


def find_cpu(name: str) -> Cpu:
    for cpu in CPUS:
        if re.fullmatch(cpu.spellings, plain(name)):
            return cpu
    raise UcascadeError(
        f"cannot emulate {name!r}: choose from {', '.join(cpu.name for cpu in CPUS)}"
    )
