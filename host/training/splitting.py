"""Which images are held out, so that near copies never fall on both sides."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

SHARE = 0.12
_MOST_OBJECTS = 4000
_ALIKE = 0.9  # correlation of thumbnails
_SIDE = 16


def thumbnail(image: Image.Image) -> np.ndarray:
    small = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BOX), np.float32)
    small = small - small.mean()
    return small / (np.linalg.norm(small) + 1e-3)


def near_copies(thumbnails: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """A label for each image, shared by those that look alike, as they are or mirrored, and by
    the copies that a Roboflow export makes of one photograph."""
    count = len(thumbnails)
    flat, mirrored = thumbnails.reshape(count, -1), thumbnails[:, :, ::-1].reshape(count, -1)
    sources = [name.replace("\\", "/").rpartition("/")[2].rpartition(".rf.")[0] for name in names]
    first = {source: index for index, source in enumerate(sources) if source}
    labels = np.array([first.get(source, index) for index, source in enumerate(sources)])
    for start in range(0, count, 500):
        block = flat[start : start + 500]
        rows, columns = np.nonzero(np.maximum(block @ flat.T, block @ mirrored.T) > _ALIKE)
        # Each image is also joined to the first of its group so far.
        ends = np.r_[rows + start, np.arange(count)], np.r_[columns, labels]
        graph = coo_array((np.ones(len(ends[0]), bool), ends), (count, count))
        _, firsts, which = np.unique(
            connected_components(graph, directed=False)[1], return_index=True, return_inverse=True
        )
        labels = firsts[which]
    return labels


def hold_out(labels: np.ndarray, objects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask of whole groups that hold about SHARE of the objects, and of the empty images.

    It holds no object if every group has too many of them.
    """
    held = np.zeros(len(labels), bool)
    sizes, members = np.bincount(labels, objects), np.bincount(labels)
    for amounts in (sizes, np.where(sizes == 0, members, 0)):
        wanted, have = min(SHARE * amounts.sum(), _MOST_OBJECTS), 0
        for label in rng.permutation(np.flatnonzero(amounts)):
            if have < wanted and have + amounts[label] <= amounts.sum() * 0.34:
                held |= labels == label
                have += amounts[label]
    return held


def hold_out_runs(count: int) -> np.ndarray:
    """A mask of every eighth run of neighbours: files next to each other often show one place."""
    return np.arange(count) // max(count // 96, 1) % 8 == 7
