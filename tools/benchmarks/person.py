"""What the shipped `person` finds and costs, against its targets under `balanced`.

    python -m ucascade.tools.benchmarks.person PENN_FUDAN FRAMES

PENN_FUDAN is the labelled test set, and FRAMES a folder of 320x240 images to count instructions on.
"""

import statistics
import sys
from pathlib import Path

import click

from ...cascades import storage
from ...cascades.errors import UcascadeError
from ...cascades.scan import PRESETS, Scan
from ...codegen.library import Scanner
from ...host import datasets, emulation
from ...host.evaluation import evaluate
from ...host.images import find_images, read_gray

LEAST_PRECISION = 0.50
MOST_INSTRUCTIONS = 12_000_000
MOST_BYTES = 128_000


def _report(test_set: Path, frames: Path) -> bool:
    model, examples, met = storage.load("person"), datasets.load([test_set]), True
    click.echo("| preset | AP | recall | false alarms an image | M0+ millions (worst) | kB |")
    click.echo("|---|--:|--:|--:|--:|--:|")
    for preset in PRESETS:
        scan, threshold = Scan(preset, threshold=0), model.presets[preset].threshold
        scanner = Scanner(model, scan)
        result = evaluate([scanner.detect(example.pixels())[0] for example in examples], examples)
        cost = emulation.measure(model, scan, map(read_gray, find_images([frames])))
        mean, size = statistics.mean(cost.instructions), cost.code_bytes + cost.workspace_bytes
        curve = result.by_overlap
        reported = curve.thresholds >= threshold
        click.echo(
            f"| {preset} | {result.average_precision:.3f} "
            f"| {curve.recall[reported].max(initial=0):.0%} "
            f"| {curve.false_alarms[reported].max(initial=0) / result.images:.2f} "
            f"| {mean / 1e6:.1f} ({max(cost.instructions) / 1e6:.1f}) | {size / 1000:.0f} |"
        )
        if preset == "balanced":
            cheap = mean <= MOST_INSTRUCTIONS and size <= MOST_BYTES
            met = cheap and result.average_precision >= LEAST_PRECISION
    return met


@click.command(help=__doc__)
@click.argument("penn_fudan", type=click.Path(exists=True, path_type=Path))
@click.argument("frames", type=click.Path(exists=True, path_type=Path))
def main(penn_fudan: Path, frames: Path) -> None:
    try:
        met = _report(penn_fudan, frames)
    except UcascadeError as error:
        raise click.ClickException(str(error)) from error
    click.echo(
        f"balanced {'meets' if met else 'MISSES'} its targets: AP {LEAST_PRECISION:.2f}, "
        f"{MOST_INSTRUCTIONS:,} instructions, {MOST_BYTES:,} bytes."
    )
    sys.exit(not met)


if __name__ == "__main__":
    main()
