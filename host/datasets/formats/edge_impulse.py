"""Edge Impulse's info.labels and bounding_boxes.labels: JSON, with boxes of x, y, width, height."""

import os
from collections.abc import Iterator
from typing import Annotated

import msgspec

from ..labels import Entry, Label, Problem
from ..names import split_named
from ..source import Source, stem_of
from .json_file import JsonFile

NAME = "Edge Impulse"


class _File(msgspec.Struct, rename="camel"):
    files: list[msgspec.Raw] = []
    bounding_boxes: dict[str, msgspec.Raw] = {}


class _Sample(msgspec.Struct, rename="camel"):
    path: str
    category: str = ""
    bounding_boxes: list[msgspec.Raw] | None = None  # None: not labelled yet


class _Box(msgspec.Struct):
    label: Annotated[str, msgspec.Meta(min_length=1)]
    x: float
    y: float
    width: float
    height: float


def read(source: Source) -> Iterator[Entry | Problem]:
    """An export lists each image up to three times. info.labels counts first: it has the splits."""
    seen = set()
    # Roboflow's Darknet exports list their classes in _darknet.labels.
    files = [file for file in source.with_suffix(".labels") if "darknet" not in stem_of(file)]
    for file in sorted(files, key=lambda file: os.path.basename(file) != "info.labels"):
        try:
            entries = [entry for entry in _read_file(file, source) if entry.image not in seen]
        except Problem as problem:
            yield problem
        else:
            seen.update(entry.image for entry in entries)
            yield from entries


def _read_file(file: str, source: Source) -> Iterator[Entry]:
    document = JsonFile(file)
    whole = document.decode(_File)
    samples = [(record, document.decode(_Sample, record)) for record in whole.files]
    for name, record in whole.bounding_boxes.items():
        samples.append((record, _Sample(name, "", document.decode(list[msgspec.Raw], record))))
    for record, sample in samples:
        if sample.bounding_boxes is None:
            continue
        image = source.find(sample.path, [os.path.dirname(file)])
        entry = Entry(image, document.place(record), split=split_named(sample.category))
        for raw in sample.bounding_boxes:
            place = document.place(raw)._replace(detail=sample.path)
            try:
                box = document.decode(_Box, raw)
                entry.labels.append(Label((box.x, box.y, box.width, box.height), place, box.label))
            except Problem as problem:
                entry.problems.append(Problem(place, problem.cause))
        yield entry
