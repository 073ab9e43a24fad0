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
