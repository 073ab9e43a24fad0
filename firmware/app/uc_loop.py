"""Capture, detect, report: the loop that `ucascade flash` installs."""

# pyright: reportAttributeAccessIssue=false, reportMissingImports=false
# pyright: reportOptionalMemberAccess=false, reportCallIssue=false

import binascii
import gc
import hashlib
import json
import sys
from time import sleep_ms, ticks_diff, ticks_ms, ticks_us

from uc_heap import Tidy
from uc_link import link
from uc_report import Reporter

CONFIG = "uc_config.json"
_PATIENCE_MS = 3000  # with a camera that gives only lost frames
_RETRY_MS = 1000
_FRAME_MASK = 0x3FFFFFFF  # keeps the frame number a small integer, which needs no memory


class _Model:
    def __init__(self, name: str, module: object) -> None:
        self.name, self.label, self.module = name, name.encode(), module
        self.threshold = module.THRESHOLD
        self.tracker = None
        self.boxes = []


class App:
    """The flashed models and camera. `camera` is an object of your own to use instead."""

    def __init__(self, camera: object = None) -> None:
        with Tidy():
            self._set_up(camera)

    def _set_up(self, camera: object) -> None:
        with _open(CONFIG) as file:
            config = json.load(file)
        self.width, self.height = size = config["frame"]
        self.names = [name for name, _ in config["models"]]
        self.frame = -1  # the number of the last frame, from 0
        self.lost = 0  # how many frames the camera has lost
        self.found = {}  # each model's boxes in the last frame that it was given
        self._tracking, self._driver = config["track"], config["camera"]
        self._given = self._camera = camera
        ucpixels = _load("ucpixels", config)
        self._flip = ucpixels.flip if config["flip"] else None
        self._reporter = Reporter(self.width, self.height, self._tracking, ucpixels.shrink)
        # Largest first, while the heap is in one piece.
        if camera is None:
            self._open_camera()
        try:
            self._models = [_Model(name, _load(file, config)) for name, file in config["models"]]
            sizes = [model.module.workspace_size(*size) for model in self._models]
            self._workspace = bytearray(max(sizes) if sizes else 0)
            if self._tracking:
                for model in self._models:
                    model.tracker = bytearray(model.module.tracker_size(*size))
        except BaseException:
            self.close()
            raise

    def capture(self) -> bytes | bytearray:
        """The next frame's grey pixels, valid until the next call. Lost frames are retried.

        If the camera fails, it is closed and OSError is raised; the next call opens it again.
        """
        if self._camera is None:
            self._open_camera()
        try:
            pixels = self._camera.capture()
            if pixels is None:
                pixels = self._retry()
        except OSError:
            self.lost += 1
            self.close()
            raise
        if self._flip:
            try:
                self._flip(pixels)
            except TypeError:  # a read-only buffer
                pixels = bytearray(pixels)
                self._flip(pixels)
        self.frame = (self.frame + 1) & _FRAME_MASK
        return pixels

    def detect(self, pixels: bytes | bytearray, name: str | None = None) -> list:
        """The boxes that the named model finds, or else the first model; best first."""
        for model in self._models:
            if name is None or name == model.name:
                return self._scan(model, pixels)
        raise ValueError("the board has no model " + (name or "at all"))

    def run(self, on_frame: object = None, stream: bool = True) -> None:
        """Detect until `on_frame(boxes)` returns False. With `stream`, tell the PC as well."""
        models, reporter = self._models, self._reporter
        try:
            while True:
                if stream:
                    self._obey()
                start = ticks_us()
                try:
                    pixels = self.capture()
                except OSError as error:
                    if stream:
                        link.report("camera: " + str(error))
                    sleep_ms(_RETRY_MS)
                    continue
                captured = ticks_us()
                for model in models:
                    self._scan(model, pixels)
                if stream:
                    took = ticks_diff(captured, start), ticks_diff(ticks_us(), captured)
                    reporter.send(self.frame, pixels, models, took[0], took[1], self.lost)
                pixels = None  # a camera that allocates each frame needs the room
                if on_frame and on_frame(models[0].boxes if models else []) is False:
                    return
        finally:
            self.close()

    def close(self) -> None:
        """Stop the camera."""
        camera, self._camera = self._camera, None
        if camera is not None:
            camera.close()

    def _open_camera(self) -> None:
        if self._given is not None:
            self._camera = self._given
            return
        module, settings = self._driver
        opener = __import__(module).open_camera
        gc.collect()
        self._camera = opener(self.width, self.height, **settings)

    def _retry(self) -> bytes:
        start, wait = ticks_ms(), 0
        while ticks_diff(ticks_ms(), start) < _PATIENCE_MS:
            self.lost += 1
            sleep_ms(wait)
            wait += 2
            pixels = self._camera.capture()
            if pixels is not None:
                return pixels
        raise OSError("it gives no frames; check its cable and its power supply")

    def _scan(self, model: _Model, pixels: bytes | bytearray) -> list:
        if model.tracker is None:
            boxes = model.module.detect(
                pixels, self.width, self.height,
                threshold=model.threshold, workspace=self._workspace,
            )  # fmt: skip
        else:
            boxes = model.module.track(
                pixels, self.width, self.height, model.tracker,
                threshold=model.threshold, workspace=self._workspace,
            )  # fmt: skip
        model.boxes = self.found[model.name] = boxes
        return boxes

    def _obey(self) -> None:
        link.listen()
        wanted = link.thresholds
        for at, model in enumerate(self._models):
            chosen = at < len(wanted) and wanted[at] >= 0
            model.threshold = wanted[at] if chosen else model.module.THRESHOLD


def main() -> None:
    """Run the app, and tell the PC why if it cannot run. Ctrl-C stops it."""
    try:
        while True:
            try:
                app = App()
                break
            except OSError as error:  # the camera may be plugged in yet
                link.listen()
                link.report("camera: " + str(error))
                sleep_ms(_RETRY_MS)
        app.run()
    except Exception as error:
        link.report(type(error).__name__ + ": " + str(error), True)
        raise


def _open(name: str):  # noqa: ANN202
    """A file from where modules are imported."""
    for folder in sys.path:
        try:
            return open(folder + "/" + name if folder else name, "rb")
        except OSError:
            pass
    raise ImportError(name + " is missing: flash again")


def _load(name: str, config: dict) -> object:
    """A native module. Damaged machine code would crash the board, so its hash is checked first."""
    if name not in sys.modules:
        digest, file_name = hashlib.sha256(), name + ".mpy"
        with _open(file_name) as file:
            while piece := file.read(512):
                digest.update(piece)
        if binascii.hexlify(digest.digest()).decode() != config["files"][file_name]:
            raise ImportError(file_name + " is not the file that was flashed: flash again")
        gc.collect()
    return __import__(name)
