"""Seeded cascade files in each of OpenCV's formats."""

import numpy as np

WIDTH, HEIGHT = 18, 15

# Each node's children: above 0 a node, else minus a leaf.
_SHAPES = ([(0, -1)], [(1, 0), (-1, -2)], [(0, 1), (-1, -2)], [(1, 2), (0, -1), (-2, -3)])


def tag(name, *contents):
    return f"<{name}>{' '.join(map(str, contents))}</{name}>"


def _haar(rng):
    tilted, (w, h) = int(rng.random() < 0.4), rng.integers(1, 4, 2).tolist()
    x = int(rng.integers(tilted * 2 * h, WIDTH - 2 * w + 1))
    y = int(rng.integers(HEIGHT - 2 * h - tilted * 2 * w + 1))
    rects = [tag("_", x, y, 2 * w, 2 * h, "-1."), tag("_", x, y, w, 2 * h, "2.")]
    if rng.random() < 0.3:
        rects[1:] = tag("_", x, y, w, h, "3."), tag("_", x, y, w, h, "1.")
    return tag("rects", *rects) + tag("tilted", tilted)


def _lbp(rng):
    w, h = rng.integers(1, 5, 2).tolist()
    return tag("rect", rng.integers(WIDTH - 3 * w + 1), rng.integers(HEIGHT - 3 * h + 1), w, h)


def _old_node(feature, test, children, leaves):
    sides = (
        tag(f"{side}_node", child) if child > 0 else tag(f"{side}_val", leaves[-child])
        for side, child in zip(("left", "right"), children, strict=True)
    )
    return tag("_", tag("feature", feature), tag("threshold", *test), *sides)


def cascade(kind, seed=0):
    """The text of a `haar`, `lbp` or `old` file. `haar` and `old` are the same cascade."""
    rng, features, stages = np.random.default_rng(seed), [], []
    for number, size in enumerate((2, 4, 9)):
        trees = []
        for shape in (_SHAPES[index] for index in rng.integers(4, size=size)):
            leaves, nodes = [f"{leaf:.7f}" for leaf in rng.uniform(-1, 1, len(shape) + 1)], []
            for children in shape:
                features.append(_lbp(rng) if kind == "lbp" else _haar(rng))
                words, threshold = rng.integers(-(2**31), 2**31, 8), f"{rng.normal(0, 0.01):.7e}"
                test = words if kind == "lbp" else [threshold]
                old = _old_node(features[-1], test, children, leaves)
                nodes += [old] if kind == "old" else [*children, len(features) - 1, *test]
            new = tag("internalNodes", *nodes), tag("leafValues", *leaves)
            trees.append(tag("_", *(nodes if kind == "old" else new)))
        links = tag("parent", number - 1), tag("next", -1)
        old = tag("trees", *trees), tag("stage_threshold", -0.3), *links
        new = tag("stageThreshold", -0.3), tag("weakClassifiers", *trees)
        stages.append(tag("_", *(old if kind == "old" else new)) + "\n")
    if kind == "old":
        body = tag("size", WIDTH, HEIGHT) + tag("stages", *stages)
        body = f'<thing type_id="opencv-haar-classifier">{body}</thing>'
    else:
        body = tag(
            "cascade",
            tag("stageType", "BOOST"), tag("featureType", kind.upper()),
            tag("height", HEIGHT), tag("width", WIDTH),
            tag("featureParams", tag("maxCatCount", 256 * (kind == "lbp"))),
            tag("stages", *stages), tag("features", *(tag("_", f) + "\n" for f in features)),
        )  # fmt: skip
    return f'<?xml version="1.0"?>\n<opencv_storage>\n{body}\n</opencv_storage>\n'
