"""Whether an app fits a board's memory, and if not, what would."""

import dataclasses
import functools
from collections.abc import Iterator
from dataclasses import dataclass

from ...cascades.errors import UcascadeError
from ...cascades.model import Model
from ...cascades.scan import PRESETS, Scan
from ...codegen.library import Scanner
from ...codegen.module import build_module
from .camera_choice import CameraPlan
from .session import Session

_APP_BYTES = 24_000  # its code, its messages and a picture's strip, with room to work
_SIZES = ((80, 60), (160, 120), (240, 180), (320, 240), (640, 480))

module_of = functools.cache(build_module)


@dataclass(frozen=True)
class Load:
    """What decides how much memory the app needs."""

    models: tuple[Model, ...]
    scan: Scan
    frame: tuple[int, int]
    track: bool
    buffers: int

    def modules(self, arch: str) -> list[bytes]:
        return [module_of(model, self.scan, arch, self.frame) for model in self.models]

    def blocks(self, arch: str, camera: CameraPlan) -> dict[str, list[int]]:
        """The sizes of the heap's large blocks, in the order that the app asks for them."""
        scanners = [Scanner(model, self.scan) for model in self.models]
        pixels = self.frame[0] * self.frame[1]
        return {
            "app": [_APP_BYTES // 4] * 4,
            "frames": [pixels] * min(self.buffers, camera.most_buffers),
            "modules": [len(module) for module in self.modules(arch)],
            "workspace": sorted(scanner.workspace_size(*self.frame) for scanner in scanners)[-1:],
            "tracking": [scanner.tracker_size(*self.frame) for scanner in scanners if self.track],
        }


def fits(session: Session, load: Load, camera: CameraPlan) -> bool:
    blocks = load.blocks(session.arch, camera)
    return session.call("fits", [size for sizes in blocks.values() for size in sizes])


def require_fit(session: Session, load: Load, camera: CameraPlan) -> None:
    """Raise an error that says what is needed, what there is, and what would fit instead."""
    _require_code_room(session, load)
    if fits(session, load, camera):
        return
    needs = {name: sum(sizes) for name, sizes in load.blocks(session.arch, camera).items() if sizes}
    total = sum(needs.values())
    choices = [text for text, other in _smaller(load, camera) if fits(session, other, camera)]
    frames = [text for text in choices if text.startswith("--frame")]
    choices = [text for text in choices if text not in frames[1:]]
    advice = f"It would fit with: {'; or '.join(choices)}." if choices else "No setting would fit."
    raise UcascadeError(
        f"{session.port.name}: not enough memory. The app needs {total:,} bytes "
        f"({', '.join(f'{name} {size:,}' for name, size in needs.items())}), and the board's "
        f"largest free block has {session.call('largest_block', total):,}. {advice}"
    )


def _smaller(load: Load, camera: CameraPlan) -> Iterator[tuple[str, Load]]:
    """Other settings, and how to ask for them. Frames come largest first."""
    single = dataclasses.replace(load, buffers=1)
    if min(load.buffers, camera.most_buffers) > 1:
        yield "--buffers 1", single
    for width, height in reversed(camera.frames or _SIZES):
        if width * height < load.frame[0] * load.frame[1]:
            yield f"--frame {width}x{height}", dataclasses.replace(single, frame=(width, height))
    for preset in reversed(PRESETS[: PRESETS.index(load.scan.preset)]):
        scan = dataclasses.replace(load.scan, preset=preset)
        yield f"--preset {preset}", dataclasses.replace(single, scan=scan)
    if load.track:
        yield "no --track", dataclasses.replace(single, track=False)
    for model in load.models if len(load.models) > 1 else ():
        yield f"only the model {model.name}", dataclasses.replace(single, models=(model,))


def _require_code_room(session: Session, load: Load) -> None:
    room = session.call("code_room")
    needed = sum(code_bytes(module) for module in load.modules(session.arch))
    if room is not None and needed > room:
        raise UcascadeError(
            f"{session.port.name}: not enough memory for machine code: it needs {needed:,} bytes, "
            f"and the largest free block has {room:,}. Flash fewer models, start Wi-Fi later than "
            "boot.py, or build the detector into the firmware with `ucascade emit --user-module`."
        )


def code_bytes(module: bytes) -> int:
    """The size of a native .mpy file's machine code."""
    stream = iter(module[4:])

    def number() -> int:
        value = 0
        while (byte := next(stream)) & 128:
            value = value << 7 | byte & 127
        return value << 7 | byte

    names, _ = number(), number()
    for _ in range(names):
        for _ in range((number() >> 1) + 1):
            next(stream)
    return number() >> 3
