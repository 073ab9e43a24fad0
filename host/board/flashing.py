"""Putting models and the app on a board, checking them there, and starting them."""

import dataclasses
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...cascades.errors import UcascadeError
from ...cascades.model import Model
from ...cascades.scan import Scan
from ...codegen.header import c_name
from ...codegen.library import check_size
from ...codegen.module import PIXELS, build_pixels_module
from . import camera_choice, sources
from .camera_choice import CameraPlan
from .files import CONFIG, DRAFT, MAIN, BoardFiles, digest_of, is_reserved
from .fitting import Load, fits, require_fit
from .known_frame import check_module
from .messages import Decoder, Frame, Problem, Want
from .ports import Disconnected, Port
from .repl import PATIENCE, OutOfStep, Repl
from .session import BoardError, Session, restarting_on_failure

MOST_MODELS = 16
PC_CAMERA = "pc"
BOARD_CAMERA = "uc_camera"
"""A driver of this name, on the board's disk or in its firmware, is the board's own camera."""

_ATTEMPTS = 6


@dataclass(frozen=True)
class Request:
    """What to flash. With no models, the board only shows its camera."""

    models: tuple[Model, ...] = ()
    scan: Scan = dataclasses.field(default_factory=Scan)
    camera: str | None = None
    frame: tuple[int, int] = (320, 240)
    track: bool = False
    flip: bool = False
    exposure: int | None = None
    buffers: int | None = None  # None: two if the camera can use them and they fit
    main: Literal["ask", "keep", "replace"] = "ask"  # what to do with a main.py of the user's
    clean: bool = False  # remove the installed app and models first

    def __post_init__(self) -> None:
        check_size(*self.frame)
        names = [c_name(model) for model in self.models]
        if len(names) > MOST_MODELS:
            raise UcascadeError(f"a board takes up to {MOST_MODELS} models, not {len(names)}")
        for name in names:
            # A FAT disk does not tell face from Face.
            if [other.lower() for other in names].count(name.lower()) > 1:
                raise UcascadeError(f"two of the models are called {name}; a board needs one each")


def _no(_: str) -> bool:
    return False


def flash(
    port_name: str,
    request: Request,
    say: Callable[[str], None],
    consent: Callable[[str], bool] = _no,
) -> list[str]:
    """Install, check and start the app. Returns the names of the files that changed."""
    with Port(port_name) as port, restarting_on_failure(port):
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                changed = _Flasher(Session(port), request, say, consent).install()
                break
            except OutOfStep as error:
                if attempt == _ATTEMPTS:
                    raise
                say(f"{error}; starting again")
            except Disconnected as error:
                raise Disconnected(
                    f"{error}. The board has its old app or the new one; flash again to be sure."
                ) from error
        _start(port)
    return changed


class _Flasher:
    def __init__(
        self,
        session: Session,
        request: Request,
        say: Callable[[str], None],
        consent: Callable[[str], bool],
    ) -> None:
        self._session, self._request, self._say, self._consent = session, request, say, consent
        say(f"{session.port.name}: {session.description}")
        self._disk = BoardFiles(session)

    def install(self) -> list[str]:
        """Nothing that the installed app uses is touched until the new one has run."""
        request, disk = self._request, self._disk
        main = self._plan_main()
        camera = self._choose_camera()
        load = self._fit(camera)
        modules = load.modules(self._session.arch)
        names = [self._module_name(*pair) for pair in zip(request.models, modules, strict=True)]
        if request.clean:
            disk.remove_installed()
        files = {f"{name}.mpy": module for name, module in zip(names, modules, strict=True)}
        files |= {f"{PIXELS}.mpy": build_pixels_module(self._session.arch)}
        files |= {**sources.app_files(), **camera.files}
        files[CONFIG] = self._config(load, camera, names, files)
        changed = disk.changed(files)
        if changed:
            disk.stage(changed, self._say)
        self._rehearse(camera, names, DRAFT if changed else "")
        if main == "replace":
            self._say(f"Your {MAIN} is kept as {disk.back_up(MAIN)}")
        if changed:
            disk.commit()
        else:
            self._session.call("remove", DRAFT)
        if main != "keep":
            disk.replace(MAIN, sources.source("main"))
        written = [*changed, *[MAIN] * (main != "keep")]
        self._say(f"Copied and verified {', '.join(written)}" if written else "Nothing has changed")
        return written

    def _plan_main(self) -> Literal["keep", "write", "replace"]:
        ours, wish = sources.source("main"), self._request.main
        entry = self._disk.examine(MAIN)
        if entry and entry.digest == digest_of(ours):
            return "keep"
        if not entry or entry.is_start_of(ours):
            return "keep" if wish == "keep" and not entry else "write"
        if wish == "replace":
            return "replace"
        if wish == "keep" or self._session.call("mentions", MAIN, b"ucapp"):
            self._say(f"Keeping your {MAIN}: after a reset the board runs that")
            return "keep"
        if self._consent(f"The board has a {MAIN} of its own. Keep a copy of it, and replace it?"):
            return "replace"
        raise UcascadeError(
            f"{self._session.port.name}: the board has a {MAIN} of its own; nothing was changed. "
            "Use --replace-main to keep a copy of it and start the detector at power-on, or "
            "--keep-main to leave it in place."
        )

    def _choose_camera(self) -> CameraPlan:
        wanted = self._request.camera
        from_pc = CameraPlan(
            PC_CAMERA, "uc_camera_pc", {"uc_camera_pc.py": sources.source("uc_camera_pc")}
        )
        if wanted is None and self._session.call("providers", BOARD_CAMERA):
            return CameraPlan("of the board", BOARD_CAMERA, {})
        if wanted is not None and wanted.strip().lower() == PC_CAMERA:
            plan = from_pc
        else:
            facts = camera_choice.probe(self._session.run, wanted)
            plan = camera_choice.choose_camera(wanted, facts) or from_pc
        if plan is from_pc:
            cause = "Found no camera. " * (wanted is None)
            self._say(f"{cause}The board will wait for frames from `ucascade stream --send FILES`")
        plan.check_frame(*self._request.frame)
        return plan

    def _fit(self, camera: CameraPlan) -> Load:
        request = self._request
        load = Load(
            request.models, request.scan, request.frame, request.track, request.buffers or 1
        )
        if request.buffers is None and camera.most_buffers > 1:
            double = dataclasses.replace(load, buffers=2)
            if fits(self._session, double, camera):
                return double
            self._say("Two frames do not fit in memory, so capture and scan will take turns")
        require_fit(self._session, load, camera)
        return load

    def _module_name(self, model: Model, module: bytes) -> str:
        """The model's own name, unless something else on the board has it."""
        name = c_name(model)
        file = f"{name}.mpy"
        others = self._session.call("providers", name)
        entry = self._disk.examine(file)
        if entry and (file in self._disk.installed or entry.is_start_of(module)):
            # The same file may be listed again, under the full name of the working folder.
            here = self._session.call("os.getcwd").rstrip("/")
            others = [path for path in others if path not in (file, f"{here}/{file}")]
        if not others and not is_reserved(name):
            return name
        self._say(f"The name {name} is taken on the board, so the module is uc_model_{name}")
        return f"uc_model_{name}"

    def _config(
        self, load: Load, camera: CameraPlan, names: list[str], files: dict[str, bytes]
    ) -> bytes:
        request = self._request
        settings = {"buffers": load.buffers, "exposure": request.exposure, **camera.settings}
        config = {
            "models": list(zip(map(c_name, request.models), names, strict=True)),
            "camera": (camera.module, settings),
            "frame": request.frame,
            "flip": request.flip,
            "track": request.track,
            "files": self._disk.installed | {name: digest_of(data) for name, data in files.items()},
        }
        return json.dumps(config, sort_keys=True, ensure_ascii=False).encode()

    def _rehearse(self, camera: CameraPlan, names: list[str], folder: str) -> None:
        session = self._session
        try:
            session.call("rehearse", folder, camera.name != PC_CAMERA)
            for name, model in zip(names, self._request.models, strict=True):
                check_module(session, name, model, self._request.scan.preset)
        except BoardError as error:
            cause = {
                "OSError": f"the camera {camera.name} does not work: {error.text}",
                "MemoryError": f"not enough memory ({error.text}); try a smaller --frame",
            }.get(error.kind, f"the new app does not run: {error.kind}: {error.text}")
            raise UcascadeError(
                f"{session.port.name}: {cause}\nThe new app was not installed."
            ) from error
        if names:
            self._say("The board's answer for a known frame equals the PC's")


def _start(port: Port) -> None:
    """Start the app, and wait until it is heard from."""
    problem = "it says nothing"
    for _ in range(_ATTEMPTS):
        Repl(port).start_app()
        decoder, deadline = Decoder(), time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not decoder.at_prompt():
            for message in decoder.feed(port.read()):
                if isinstance(message, Frame | Want):
                    return
                if isinstance(message, Problem):
                    problem = message.text
        if problem != "it says nothing":
            break
    raise UcascadeError(f"{port.name}: the app is installed, but does not start: {problem}")
