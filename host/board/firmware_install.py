"""`flash --firmware`: put MicroPython itself on a board."""

from collections.abc import Callable
from pathlib import Path

from ...cascades.errors import UcascadeError
from .firmware_esp import install_esp
from .firmware_image import EspImage, read_firmware
from .firmware_uf2 import install_uf2


def install(
    file: Path, port: str | None, *, consent: Callable[[str], bool], say: Callable[[str], None]
) -> str:
    """Install `file` through `port`, which must be closed and may also be an RP2's drive.

    `consent` is asked before anything is written, unless the board's files are known to survive.
    Returns the port on which the board is back.
    """
    image = read_firmware(file)

    def permit(risk: str) -> None:
        if not consent(f"{risk}. Go on?"):
            raise UcascadeError(
                f"{risk}. Nothing was changed; reset the board to use it as it is. Copy off what "
                "you need (mpremote cp), then repeat the command with --erase."
            )

    if isinstance(image, EspImage):
        return install_esp(image, file.name, port, permit, say)
    return install_uf2(image, file.name, port, permit, say)
