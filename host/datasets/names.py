"""What the names of folders and label files say: a split, or positives and negatives."""

import os
import re
from collections.abc import Iterable

from .example import Split

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_POSITIVE = {"pos", "positive", "positives"}
_NEGATIVE = {"neg", "negative", "negatives", "bg", "background", "backgrounds"}
# Words that may stand beside those in a folder's name. With any other, as in `test_tubes` or
# `train_station`, the folder is taken to be named after its subject.
_FILLERS = {"set", "data", "dev", "scale", "split", "image", "images", "img", "imgs", "labels"}
_FILLERS |= {"annotations", "samples", "crops", "windows"}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _folder_words(folders: Iterable[str]) -> list[str]:
    known = {*_SPLITS, *_POSITIVE, *_NEGATIVE, *_FILLERS}
    return [word for words in map(_words, folders) if known.issuperset(words) for word in words]


def split_named(word: str) -> Split | None:
    return _SPLITS.get(word.strip().lower())


def _split_among(words: Iterable[str]) -> Split | None:
    return next((_SPLITS[word] for word in words if word in _SPLITS), None)


def split_of_folders(folders: Iterable[str]) -> Split | None:
    """As in `train`, `val2017` and `test_images`. The outermost counts."""
    return _split_among(_folder_words(folders))


def _stem_words(file: str) -> list[str]:
    return _words(os.path.splitext(os.path.basename(file))[0])


def split_of_file(file: str) -> Split | None:
    """As in `test.csv`, `train_labels.csv` and `instances_val2017.json`."""
    words = _stem_words(file)
    return _split_among(words[-1:]) or split_of_folders([" ".join(words)])


def subject_of_file(file: str) -> str:
    """Its name without the split."""
    return " ".join(word for word in _stem_words(file) if word not in _SPLITS)


def _polarity(words: Iterable[str]) -> bool | None:
    return next((word in _POSITIVE for word in words if word in _POSITIVE | _NEGATIVE), None)


def folders_are_positive(folders: Iterable[str]) -> bool | None:
    """True below `pos`, False below `negatives` or `bg`, None if the names do not say."""
    return _polarity(_folder_words(folders))


def file_is_positive(file: str) -> bool | None:
    return _polarity(_stem_words(file))
