"""Writing a file so that readers see the old contents or the new, never a part."""

import os
import uuid
from pathlib import Path

from .errors import UcascadeError


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, creating its folder if need be. A link is followed."""
    try:
        _require_file(path)
        target = Path(os.path.realpath(path))
        draft = target.parent / f".{uuid.uuid4().hex}.part"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UcascadeError(f"{path}: cannot write it: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Refuse now what `write_atomically` would refuse after a long run."""
    _require_file(path)
    if path.exists() and not os.access(path, os.W_OK):
        raise UcascadeError(f"{path}: it is read-only")
    existing = next(folder for folder in path.absolute().parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise UcascadeError(f"{path}: cannot write it: {existing} is not a writable folder")


def _require_file(path: Path) -> None:
    """Replacing a device or a pipe would remove it."""
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise UcascadeError(f"{path}: that is {kind}; give the name of a file to write")
