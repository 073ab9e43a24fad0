"""COCO JSON: images, categories, and annotations with a `bbox` of x, y, w, h."""

import os
from collections.abc import Iterator

import msgspec

from ..labels import Entry, Label, Problem
from ..names import split_of_file
from ..source import Source, stem_of
from .json_file import JsonFile

NAME = "COCO"


class _File(msgspec.Struct):
    images: list[msgspec.Raw]
    annotations: list[msgspec.Raw] | None = None
    categories: list[msgspec.Raw] = []


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int


class _Annotation(msgspec.Struct):
    image_id: int | str
    bbox: tuple[float, float, float, float]
    id: int | str | None = None
    category_id: int | str | None = None
    iscrowd: bool | float | None = False
    ignore: bool | float | None = False


def read(source: Source) -> Iterator[Entry | Problem]:
    for file in source.with_suffix(".json"):
        try:
            document = JsonFile(file)
            # COCO keeps its captions in files of the same shape, beside the boxes.
            captions = b'"caption"' in document.data and b'"bbox"' not in document.data
            if b'"file_name"' in document.data and not captions:
                yield from _read_file(document, source)
        except Problem as problem:
            yield problem


def _image_folders(file: str) -> list[str]:
    """Beside the file, or as in annotations/instances_val2017.json and images/val2017/."""
    here, part = os.path.dirname(file), stem_of(file).rpartition("_")[2]
    below = [[part], ["images", part], [], ["images"], ["data"]]
    bases = [here, os.path.join(here, os.pardir)]
    return [here, *(os.path.join(base, *parts) for base in bases for parts in below)]


def _read_file(document: JsonFile, source: Source) -> Iterator[Entry | Problem]:
    whole = document.decode(_File)
    if whole.annotations is None:
        source.notes.add("{files} with a list of images but no annotations", document.file)
        return
    categories = (document.decode(_Category, record) for record in whole.categories)
    names = {str(category.id): str(category.name).strip() for category in categories}
    folders = _image_folders(document.file)
    split = split_of_file(document.file) if source.is_folder else None
    entries: dict[str, Entry] = {}
    for record in whole.images:
        image, place = document.decode(_Image, record), document.place(record)
        if str(image.id) in entries:
            raise Problem(place, f"two images have the id {image.id}")
        path = source.find(image.file_name, folders, anywhere=True)
        size = (image.width, image.height) if image.width and image.height else None
        entries[str(image.id)] = Entry(path, place, split=split, stated_size=size)
    for index, record in enumerate(whole.annotations):
        place = document.place(record)._replace(detail=f"annotations[{index}]")
        try:
            found = document.decode(_Annotation, record)
        except Problem as problem:
            yield Problem(place, problem.cause)
            continue
        if found.id is not None:
            place = place._replace(detail=f"annotation with id {found.id}")
        entry, category = entries.get(str(found.image_id)), str(found.category_id)
        if entry is None:
            yield Problem(place, f"no image has the id {found.image_id}")
        elif names and category not in names:
            entry.problems.append(Problem(place, f"no category has the id {category}"))
        else:
            name = None if found.category_id is None else names.get(category) or category
            entry.labels.append(Label(found.bbox, place, name, bool(found.iscrowd or found.ignore)))
    yield from entries.values()
