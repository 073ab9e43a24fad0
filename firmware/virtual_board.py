"""The virtual board's firmware: what MicroPython's unix port runs in place of a board's start-up.

It mounts the flash file system, builds in a camera, and runs boot.py and main.py.
"""

# pyright: reportAttributeAccessIssue=false, reportMissingImports=false


def _start_firmware() -> list:
    import os
    import struct
    import sys

    import vfs

    *handles, blocks, run_main = map(int, sys.argv[1:])
    disk, film, camera = (open(handle, "r+b") for handle in handles)  # noqa: SIM115
    block_size = 4096

    class Flash:
        def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
            disk.seek(block * block_size + offset)
            disk.readinto(buffer)

        def writeblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
            disk.seek(block * block_size + offset)
            disk.write(buffer)

        def ioctl(self, operation: int, _: int) -> int:
            return {4: blocks, 5: block_size}.get(operation, 0)

    class Camera:
        """The PC puts the frame that is asked for in `film`, and then repeats the request."""

        def __init__(self, width: int, height: int, **_: object) -> None:
            self._size, self._number = (width, height), 0
            self._pixels = bytearray(width * height)

        def capture(self) -> bytearray:
            request = struct.pack("<IHH", self._number, *self._size) + os.urandom(4)
            camera.write(request)
            # An interrupted capture may have left its answer unread.
            while camera.read(len(request)) != request:
                pass
            film.seek(0)
            film.readinto(self._pixels)
            self._number += 1
            return self._pixels

        def close(self) -> None:
            """There is no device to release."""

    class Driver:
        open_camera = Camera

    flash = Flash()
    try:
        files = vfs.VfsLfs2(flash, readsize=256, progsize=256)
    except OSError:
        vfs.VfsLfs2.mkfs(flash, readsize=256, progsize=256)
        files = vfs.VfsLfs2(flash, readsize=256, progsize=256)
    vfs.umount("/")
    vfs.mount(files, "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen", "/lib"]
    sys.argv.clear()
    if not any(name.partition(".")[0] == "uc_camera" for name in os.listdir()):
        sys.modules["uc_camera"] = Driver  # pyright: ignore[reportArgumentType]
    camera.write(bytes(12))  # from now on Ctrl-C is heard
    return [name for name in ("boot.py", "main.py")[: 1 + run_main] if name in os.listdir()]


for _name in _start_firmware():
    with open(_name) as _file:
        _code = compile(_file.read(), _name, "exec")
    exec(_code)
