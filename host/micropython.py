"""Real MicroPython for this PC: conda-forge's x64 build, which loads native modules."""

import os
import platform
import shutil
import sys
from pathlib import Path

from ..cascades.errors import UcascadeError
from ..codegen.compiler import cache_folder

VERSION = "1.29"


def interpreter() -> Path:
    """The program, downloaded on first use. UCASCADE_MICROPYTHON names another to use instead."""
    if chosen := os.environ.get("UCASCADE_MICROPYTHON"):
        if not (found := shutil.which(chosen)):
            raise UcascadeError(f"{chosen}: UCASCADE_MICROPYTHON does not name a program")
        return Path(found).absolute()
    subdir = _conda_platform()
    folder = cache_folder().absolute() / f"micropython-{VERSION}-{subdir}"
    program, finished = folder / "bin" / "micropython", folder / "installed"
    if not (finished.exists() and program.exists()):
        from filelock import FileLock

        lock = FileLock(f"{folder}.lock")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except TimeoutError:
            print("Waiting for another command to download MicroPython.", file=sys.stderr)
            lock.acquire()
        except OSError as error:
            raise UcascadeError(
                f"{folder.parent}: cannot write to the cache: {error.strerror}; "
                "set UCASCADE_CACHE to another folder"
            ) from error
        try:
            if not (finished.exists() and program.exists()):
                # A conda package holds its own path, so it cannot be installed aside and renamed.
                shutil.rmtree(folder, ignore_errors=True)
                _install(folder, subdir)
                finished.touch()
        finally:
            lock.release()
    return program


def _conda_platform() -> str:
    if sys.platform == "darwin":
        return "osx-64"  # Apple's ARM computers run it through Rosetta
    if sys.platform == "linux" and platform.machine() == "x86_64":
        return "linux-64"
    raise UcascadeError(
        f"there is no MicroPython that loads native modules for {platform.system()} on "
        f"{platform.machine()}: it needs macOS, or Linux on x64 (on Windows, use WSL)"
    )


def _install(folder: Path, subdir: str) -> None:
    import asyncio

    import rattler

    async def install() -> None:
        downloads = folder / "downloads"
        records = await rattler.solve(
            ["conda-forge"],
            [f"micropython {VERSION}.*"],
            gateway=rattler.Gateway(cache_dir=downloads),
            platforms=[subdir, "noarch"],  # pyright: ignore[reportArgumentType]
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, folder, cache_dir=downloads, show_progress=False)
        shutil.rmtree(downloads, ignore_errors=True)

    print(f"Downloading MicroPython {VERSION} from conda-forge (only this once).", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors have no narrower base in common
        raise UcascadeError(
            f"cannot download MicroPython: {error}\n"
            "Check the network, or set UCASCADE_MICROPYTHON to an x64 build of its unix port."
        ) from error
