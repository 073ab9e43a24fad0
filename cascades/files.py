"""Writing a file so that readers see the old contents or the new, never a part."""

import os
import uuid
from pathlib import Path

from .errors import UcascadeError


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, creating its folder if need be."""
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UcascadeError(f"{path}: cannot write it: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Refuse now what `write_atomically` would refuse after a long run."""
    if path.is_dir():
        raise UcascadeError(f"{path}: that is a folder; give the name of a file to write")
    existing = next(folder for folder in path.absolute().parents if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise UcascadeError(f"{path}: cannot write it: {existing} is not a writable folder")
