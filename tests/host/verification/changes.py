"""Models and headers that differ from a right one by a single unit."""

import msgspec
import numpy as np


def changed(part, path, index, by=1):
    """A copy in which one entry of the array at `path` is greater `by` this much."""
    if not path:
        array = part.astype(np.int64)
        array[index] += by
        return array
    if isinstance(part, tuple):
        at = path[0]
        return (*part[:at], changed(part[at], path[1:], index, by), *part[at + 1 :])
    inner = changed(getattr(part, path[0]), path[1:], index, by)
    return type(part)(**{**msgspec.structs.asdict(part), path[0]: inner})


def replaced(header, old, new):
    assert old in header
    return header.replace(old, new, 1)
