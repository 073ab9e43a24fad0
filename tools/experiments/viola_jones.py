"""Viola and Jones's 200 features in one layer against ten layers of 20, and the first features.

DATA holds the folders faces_train and backgrounds. Both detectors are the paper's: discrete
AdaBoost on stumps, with every layer's sum starting at 0.
"""

import functools
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from matplotlib.patches import Rectangle
from msgspec.structs import replace

from ...cascades import storage
from ...cascades.haar import Haar
from ...cascades.scan import Scan
from ...codegen.library import Scanner
from ...host import datasets, demo, emulation
from ...host.training import inputs, viola_jones
from ...host.training.boosting import Rule
from ...host.training.job import Job
from ...host.training.material import Choices, prepare
from ...host.training.viola_jones.features import Samples
from ...host.training.viola_jones.negatives import bootstrap, plain_model
from ...host.training.viola_jones.nodes import Node, boost, total
from ...host.training.viola_jones.search import Search
from ...host.training.viola_jones.window import Layer, Window
from .goto import output

_FACES = 5000
_NEGATIVES = (10_000, *[5000] * 9)
_LAYER = 20
_KEPT = 0.995  # of the validation faces that reach a layer
_TEST_FRAMES = 100
_SHIFT = 2
_FALSE_RATES = (1 / 14_084, 3e-4, 1e-3, 3e-3)  # the paper's 200 features find 95% at the first
_DETECTION_RATES = np.arange(0.6, 0.99951, 0.0005)


def run(folder: Path, plots: Path) -> None:
    examples = datasets.load([folder / "faces_train"], skip_test=True)
    backgrounds, choices = inputs.backgrounds(folder / "backgrounds"), Choices(True, min_size=24)
    material = prepare(examples, backgrounds, choices, 0, 1, viola_jones.CUTOUT_SIZE)
    settings = {name: row[0] for name, row in viola_jones.SETTINGS.items()} | {"shift": 1}
    job, window = Job("faces", material, settings=settings), Window.of(material)
    both = window.objects(job, material.train, 2 * _FACES, "faces")
    faces, valid = (both.take(half) for half in np.split(np.arange(2 * _FACES), 2))
    test = window.objects(job, material.valid, 2 * _FACES, "test")

    layers, negatives = _cascade(job, window, faces, valid)
    nodes = _boosted(job, window, faces, negatives, _LAYER * len(layers))
    whole = Layer(
        nodes=nodes, floor=int(np.quantile(total(nodes, valid), 1 - _KEPT ** len(layers)))
    )
    frames = [backdrop.pixels for backdrop in material.valid.backdrops]
    frames = frames[:: max(len(frames) // _TEST_FRAMES, 1)]
    figure, (panel,) = output.panels(1)
    rows = []
    for name, parts in (("200 features", [whole]), ("10 layers of 20", layers)):
        false_rates, features, windows = _curve(window, parts, test, frames)
        panel.semilogx(false_rates, 100 * _DETECTION_RATES, label=name)
        model = plain_model(window.classifier(parts, False, 0), 1.2, _SHIFT)
        cost = fmean(emulation.measure(model, Scan(), demo.frames(1)).instructions)
        found = [
            100 * _DETECTION_RATES[false_rates <= rate].max(initial=0) for rate in _FALSE_RATES
        ]
        rows.append([name, *found, features, cost / 1e6])
        click.echo(
            f"{name}: {len(test):,} pictures of held-out faces, {windows:,} background windows"
        )
    panel.plot(_FALSE_RATES[0], 95, "k*", label="the paper's 200 features")
    panel.set(xlabel="false positives per window", ylabel="faces found, %", ylim=(75, 100))
    panel.set_xlim(1e-5, 3e-2)
    panel.legend(loc="lower right")
    figure.savefig(plots / "viola_jones_roc.png")
    heads = [f"% found at {rate:.1e}" for rate in _FALSE_RATES]
    output.table(["detector", *heads, "features a window", "M0+ millions a frame"], rows)
    _draw_features(window.classifier(layers, False, 0), plots)


def _boosted(
    job: Job, window: Window, faces: Samples, negatives: Samples, count: int
) -> tuple[Node, ...]:
    search, rng = Search(window.columns, window.rows, 2, True), job.rng("boost", len(negatives))
    sums = np.zeros(len(faces), np.int32), np.zeros(len(negatives), np.int32)
    return tuple(
        boost(search, Rule("discrete"), (faces, negatives), sums, rng) for _ in range(count)
    )


def _cascade(
    job: Job, window: Window, faces: Samples, valid: Samples
) -> tuple[list[Layer], Samples]:
    """The layers, and all of the negatives that they were trained on."""
    layers: list[Layer] = []
    used, rate = [], 1.0
    for count in _NEGATIVES:
        so_far, purpose = window.classifier(layers, False, 0), f"layer {len(layers)}"
        windows, rate, _ = bootstrap(job, job.material.train, so_far, purpose, count, 5000, rate)
        used.append(Samples.of(windows))
        nodes = _boosted(job, window, faces, used[-1], _LAYER)
        sums = total(nodes, valid)
        layers.append(Layer(nodes=nodes, floor=int(np.quantile(sums, 1 - _KEPT))))
        valid = valid.take(np.flatnonzero(sums >= layers[-1].floor))
    return layers, functools.reduce(Samples.join, used)


def _curve(
    window: Window, layers: list[Layer], faces: Samples, frames: list[np.ndarray]
) -> tuple[np.ndarray, float, int]:
    """The false-positive rate at each of _DETECTION_RATES, the features to a window, the windows.

    As in the paper, the last layer's threshold is lowered until the layer is gone, then the next.
    """

    def scores(some: list[Layer]) -> np.ndarray:
        classifier = replace(window.classifier(some, False, 0), score_shift=0)
        scanner = Scanner(plain_model(classifier, 1, _SHIFT), Scan())
        return np.concatenate([scanner.mine(frame)[:, 5] for frame in frames])

    windows = len(scores([]))
    false_rates, reaching, features = np.ones(len(_DETECTION_RATES)), windows, 0.0
    alive, wanted = faces, np.ceil(_DETECTION_RATES * len(faces)).astype(int)
    for index, layer in enumerate(layers):
        features += len(layer.nodes) * reaching / windows
        sums = total(layer.nodes, alive)
        possible = wanted <= len(sums)
        thresholds = np.sort(sums)[::-1][wanted[possible] - 1]
        lowest = min(int(thresholds.min()), layer.floor)
        others = np.sort(scores([*layers[:index], replace(layer, floor=lowest)])) + lowest
        false_rates[possible] = (len(others) - np.searchsorted(others, thresholds)) / windows
        reaching, alive = (
            np.sum(others >= layer.floor),
            alive.take(np.flatnonzero(sums >= layer.floor)),
        )
    return false_rates, features, windows


def _draw_features(cascade: Haar, plots: Path) -> None:
    """On the window in which `face_haar` finds the demo's face."""
    model, pixels = storage.load("face_haar"), demo.portrait()
    box = Scanner(model, Scan("accurate")).detect(pixels)[0][0]
    figure, panels = output.panels(6)
    figure.set_size_inches(11, 2.2)
    shipped = model.classifier
    assert isinstance(shipped, Haar)
    shown = [("discrete stumps", cascade), ("face_haar", shipped)]
    for panel, (name, classifier, node) in zip(
        panels, [(*pair, node) for pair in shown for node in range(3)], strict=True
    ):
        cell, margin = box.w / (classifier.columns - 2 * classifier.margin), classifier.margin
        left, top = box.x - margin * cell, box.y - margin * cell
        panel.imshow(pixels, cmap="gray")
        for x, y, w, h, weight in classifier.rectangles[node].tolist():
            place, colour = (left + x * cell, top + y * cell), "white" if weight > 0 else "black"
            panel.add_patch(Rectangle(place, w * cell, h * cell, fc=colour, ec="red", alpha=0.6))
        panel.set(xlim=(left, left + classifier.columns * cell), xticks=[], yticks=[])
        panel.set(ylim=(top + classifier.rows * cell, top), title=f"{name}, {node + 1}")
    figure.supxlabel(demo.CREDIT, fontsize="small")
    figure.savefig(plots / "viola_jones_features.png")


main = output.experiment(run, __doc__)

if __name__ == "__main__":
    main()
