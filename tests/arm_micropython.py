"""How tests start a real ARM build of MicroPython, which .ci/arm-micropython unpacks."""

import os
import shutil
from pathlib import Path

import pytest


def arm_micropython():
    """The command, as a list. It loads every Thumb architecture. Skips the test if it is absent."""
    folder, qemu = os.environ.get("UCASCADE_ARM_MICROPYTHON"), shutil.which("qemu-arm")
    if not qemu:
        pytest.skip("needs qemu-arm (Debian's qemu-user)")
    if not folder:
        pytest.skip("needs UCASCADE_ARM_MICROPYTHON: the folder that .ci/arm-micropython filled")
    root = Path(folder).absolute()
    return [qemu, "-L", str(root), str(root / "usr/bin/micropython")]
