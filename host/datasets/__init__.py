"""Labelled images."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .example import Example

__all__ = ["Example", "load"]


def load(paths: Sequence[Path], class_name: str | None = None) -> list[Example]:
    """The examples in plain CSV files, or in folders that hold a boxes.csv."""
    examples = []
    for path in map(Path, paths):
        file = path / "boxes.csv" if path.is_dir() else path
        boxes: dict[str, list[list[float]]] = {}
        with file.open(encoding="utf-8-sig", newline="") as text:
            for row in csv.DictReader(text):
                rows = boxes.setdefault(row["image"], [])
                if row["x"]:
                    rows.append([float(row[key]) for key in "xywh"])
        for name, rows in boxes.items():
            image = file.parent / name
            image = image if image.exists() else file.parent / "images" / name
            examples.append(Example(str(image), image, np.array(rows).reshape(-1, 4)))
    return examples
