"""Image files as grey arrays."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps


def read_gray(path: Path) -> np.ndarray:
    """The image, upright, as 2-D uint8."""
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("L"))
