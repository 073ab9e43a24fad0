"""Draws a small labelled data set of warning signs, to try training on.

python docs/examples/draw_signs.py signs
"""

import csv
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def clutter(rng: np.random.Generator) -> Image.Image:
    image = Image.new("L", (320, 240), int(rng.integers(256)))
    draw = ImageDraw.Draw(image)
    for size in np.sort(rng.integers(6, 140, 60))[::-1]:
        x, y = rng.integers(-40, 320), rng.integers(-40, 240)
        shape = draw.ellipse if rng.random() < 0.5 else draw.rectangle
        shape((x, y, x + size * rng.uniform(0.3, 1), y + size), int(rng.integers(256)))
    return image


def draw_sign(image: Image.Image, x: int, y: int, size: int, rng: np.random.Generator) -> None:
    """A dark triangle with a light inside and an exclamation mark, filling a square."""
    draw, dark, light = ImageDraw.Draw(image), int(rng.integers(70)), int(rng.integers(160, 256))

    def at(*shares: float) -> list[float]:
        return [(y if index % 2 else x) + share * size for index, share in enumerate(shares)]

    draw.polygon(at(0.5, 0, 1, 1, 0, 1), dark)
    draw.polygon(at(0.5, 0.22, 0.84, 0.9, 0.16, 0.9), light)
    draw.rectangle(at(0.46, 0.44, 0.54, 0.7), dark)
    draw.ellipse(at(0.45, 0.75, 0.55, 0.85), dark)


def write(folder: Path, count: int = 60, seed: int = 0) -> None:
    folder.mkdir(parents=True)
    rng = np.random.default_rng(seed)
    with (folder / "boxes.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "x", "y", "w", "h"])
        for index in range(count):
            image, size = clutter(rng), int(rng.integers(32, 110))
            x, y = int(rng.integers(320 - size)), int(rng.integers(240 - size))
            draw_sign(image, x, y, size, rng)
            image.filter(ImageFilter.GaussianBlur(0.7)).save(folder / f"{index:03}.png")
            table.writerow([f"{index:03}.png", x, y, size, size])


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("usage: draw_signs.py NEW_FOLDER")
    write(Path(sys.argv[1]))
