"""The processors that MicroPython loads native code for, by its names for them."""

from dataclasses import dataclass

from ..cascades.errors import UcascadeError


@dataclass(frozen=True)
class Target:
    """One architecture."""

    number: int  # in a .mpy file's header, and in sys.implementation._mpy
    zig: tuple[str, ...]  # the flags that choose it for `zig cc`; none if Zig cannot build for it
    gcc: tuple[str, ...] = ()  # the same for arm-none-eabi-gcc


def _thumb(number: int, cpu: str) -> Target:
    # No float is ever passed, so code for the soft-float ABI suits hard-float firmware too.
    zig = ("-target", "thumb-freestanding-eabi", f"-mcpu=cortex_{cpu}")
    return Target(number, zig, ("-mthumb", f"-mcpu=cortex-{cpu}"))


TARGETS = {
    "armv6m": _thumb(4, "m0plus"),
    "armv7m": _thumb(5, "m3"),
    "armv7em": _thumb(6, "m4"),
    "armv7emsp": _thumb(7, "m4"),
    "armv7emdp": _thumb(8, "m7"),
    "xtensawin": Target(10, ()),
    "rv32imc": Target(11, ("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+c")),
    "x64": Target(2, ("-target", "x86_64-freestanding-none", "-mcpu=baseline")),
}
ARCHES = tuple(TARGETS)

MPY_VERSION, MPY_SUBVERSION = 6, 3
"""The format of the modules that we write: that of MicroPython 1.23 and later."""

_OTHERS = {1: "x86", 3: "armv6", 9: "xtensa (ESP8266)", 12: "rv64imc"}


def target_of(arch: str) -> Target:
    if arch not in TARGETS:
        raise UcascadeError(f"no architecture {arch!r}: choose from {', '.join(ARCHES)}")
    return TARGETS[arch]


def arch_of(mpy: int) -> str:
    """The architecture to build for, given a board's `sys.implementation._mpy`."""
    version, number = (mpy & 0xFF, mpy >> 8 & 3), mpy >> 10 & 15
    if not number:
        raise UcascadeError(
            "this MicroPython cannot load native modules: install a current release, "
            "or build the detector into the firmware with `ucascade emit --user-module`"
        )
    if version != (MPY_VERSION, MPY_SUBVERSION):
        older = version < (MPY_VERSION, MPY_SUBVERSION)
        raise UcascadeError(
            f"this MicroPython loads .mpy format {version[0]}.{version[1]}, and ucascade writes "
            f"{MPY_VERSION}.{MPY_SUBVERSION}: upgrade {'MicroPython' if older else 'ucascade'}"
        )
    for arch, target in TARGETS.items():
        if target.number == number:
            return arch
    raise UcascadeError(
        f"this MicroPython's architecture is {_OTHERS.get(number, f'number {number}')}, "
        f"and ucascade builds for {', '.join(ARCHES)}"
    )
