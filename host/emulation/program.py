"""An emitted header as a bare-metal program."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ...cascades.errors import UcascadeError
from ...codegen.compiler import FREESTANDING, cached, zig
from .cpus import Cpu

ORIGIN = 0x20000000
"""Where the program lies: at the start of an RP2040's RAM, as a MicroPython module lies in RAM."""

_GCC = "arm-none-eabi-gcc"
_LAYOUT = f"""
SECTIONS {{
    . = {ORIGIN:#x};
    .text : {{ *(.text .text.*) }}
    .rodata : {{ *(.rodata .rodata.* .srodata .srodata.*) }}
    /DISCARD/ : {{ *(.ARM.exidx* .ARM.extab* .eh_frame*) }}
}}
"""


class Function(NamedTuple):
    name: str
    address: int  # without the Thumb bit
    size: int


@dataclass(frozen=True)
class Program:
    cpu: Cpu
    image: bytes  # the code, then the tables
    text_bytes: int  # how much of it is code
    functions: tuple[Function, ...]

    def entry(self, name: str) -> int:
        """The address that calls a function."""
        return next(f.address for f in self.functions if f.name == name) | self.cpu.thumb


def build_elf(source: str, cpu: Cpu, compiler: str = "clang") -> Path:
    """Compile at -O2 and link with no library at all, so that a runtime call cannot hide."""
    if compiler == "clang":
        command, version = ["cc", *cpu.target.zig, *FREESTANDING], ""
    elif compiler == "gcc":
        if not cpu.target.gcc:
            raise UcascadeError(f"{_GCC} cannot compile for {cpu.title}: use clang")
        command, version = [*cpu.target.gcc, "-O2", "-ffreestanding"], _gcc(["--version"])
    else:
        raise UcascadeError(f"no compiler {compiler!r}: choose clang or gcc")
    command += ["-fomit-frame-pointer", "-fno-unwind-tables", "-c", "scan.c", "-o", "scan.o"]
    link = ["ld.lld", "-T", "scan.ld", "-e", "entry_scan", "scan.o", "-o", "scan.elf"]

    def build(folder: Path) -> Path:
        (folder / "scan.c").write_text(source, encoding="utf-8")
        (folder / "scan.ld").write_text(_LAYOUT, encoding="utf-8")
        (zig if compiler == "clang" else _gcc)(command, folder)
        zig(link, folder)
        return folder / "scan.elf"

    return cached(".elf", [source, _LAYOUT, version, *command], build)


def build_program(source: str, cpu: Cpu, compiler: str = "clang") -> Program:
    with build_elf(source, cpu, compiler).open("rb") as file:
        elf = ELFFile(file)
        image, functions, text_bytes = bytearray(), [], 0
        for section in elf.iter_sections():
            if section.name in (".text", ".rodata"):
                image += bytes(section["sh_addr"] - ORIGIN - len(image)) + section.data()
                text_bytes = text_bytes or len(image)
            elif isinstance(section, SymbolTableSection):
                functions = [
                    Function(symbol.name, symbol["st_value"] & ~1, symbol["st_size"])
                    for symbol in section.iter_symbols()
                    if symbol["st_info"]["type"] == "STT_FUNC"
                ]
    return Program(cpu, bytes(image), text_bytes, tuple(functions))


def _gcc(arguments: list[str], folder: Path | None = None) -> str:
    program = shutil.which(_GCC)
    if not program:
        raise UcascadeError(f"{_GCC} is not on the PATH: install Arm's GNU toolchain, or use clang")
    done = subprocess.run(
        [program, *arguments], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise UcascadeError(f"{_GCC} failed:\n{done.stderr.strip()[:4000]}")
    return done.stdout
