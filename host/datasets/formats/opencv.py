"""OpenCV's lists: `image count x y w h ...` for objects, and one image a line for backgrounds."""

import os
import re
from collections.abc import Iterator

from ...images import IMAGE_SUFFIXES
from ..labels import Entry, Label, Place, Problem, number, numbered_lines, peek
from ..names import file_is_positive, folders_are_positive, split_of_file
from ..source import Source
from .pictures import crop

NAME = "OpenCV list"

_SUFFIXES = "|".join(sorted(suffix[1:] for suffix in IMAGE_SUFFIXES))
_ROW = re.compile(rf'"?(.+\.(?:{_SUFFIXES}))"?(?:\s+(.*))?', re.IGNORECASE)
_BOXES = re.compile(r"\d+(\s+\S+){3,}|0")


def read(source: Source) -> Iterator[Entry | Problem]:
    files = source.with_suffix(".txt", ".dat", ".info", ".lst", ".idx", "")
    kinds = {file: _kind(file) for file in files}
    for file, kind in kinds.items():
        positive = file_is_positive(file)
        if positive is None:
            positive = folders_are_positive(source.folders_of(file) or [])
        # A bare list could be anything: it is one of backgrounds only if something says so.
        expected = positive is not None or not source.is_folder or "boxes" in kinds.values()
        if kind == "boxes" or (kind == "names" and expected):
            if kind == "names" and positive is None:
                source.notes.add("{files} of image names, taken to list backgrounds", file)
            try:
                yield from _read_file(file, source, crops=kind == "names" and bool(positive))
            except Problem as problem:
                yield problem


def _kind(file: str) -> str | None:
    """`boxes`, `names`, or None for any other text, going by its first lines."""
    lines = [line.strip() for line in peek(file).splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ")][:4]
    rests = [row[2] for line in lines if (row := _ROW.fullmatch(line))]
    if any(rest and _BOXES.fullmatch(rest) for rest in rests):
        return "boxes"
    return "names" if 2 * rests.count(None) > len(lines) else None


def _read_file(file: str, source: Source, crops: bool) -> Iterator[Entry | Problem]:
    here = os.path.dirname(file)
    # OpenCV takes a background's path from where it is run, which is often the folder above.
    folders = [here, os.path.join(here, os.pardir), source.root]
    for place, line in numbered_lines(file):
        row = _ROW.fullmatch(line) if len(line) < 100_000 else None
        if not row:
            yield Problem(place, f"{line[:60]!r} does not start with the name of an image")
            continue
        image = source.find(row[1], folders)
        entry = crop(image, place, source) if crops and not row[2] else Entry(image, place)
        entry.split = split_of_file(file) if source.is_folder else None
        try:
            entry.labels += _labels(row[2].split(), place) if row[2] else []
        except Problem as problem:
            entry.problems.append(problem)
        yield entry


def _labels(fields: list[str], place: Place) -> list[Label]:
    total, *values = (number(text, f"field {at}", place) for at, text in enumerate(fields, 2))
    if len(values) != 4 * total or not total.is_integer():
        cause = f"the count is {fields[0]}, but {len(values)} numbers follow, and each box has 4"
        raise Problem(place, cause)
    boxes = zip(values[::4], values[1::4], values[2::4], values[3::4], strict=True)
    return [Label(box, place) for box in boxes]
