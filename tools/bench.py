"""`ucascade bench`."""

import click

from ..cascades.scan import Scan
from .options import FrameSize, scan_options


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, metavar="[IMAGE|DIR|VIDEO]...")
@scan_options
@click.option(
    "--cpu",
    default="cortex-m0plus",
    show_default=True,
    metavar="CPU",
    help="cortex-m0plus, cortex-m4 or rv32imc.",
)
@click.option(
    "--compiler",
    type=click.Choice(["clang", "gcc"], case_sensitive=False),
    default="clang",
    show_default=True,
    help="gcc is arm-none-eabi-gcc, from the PATH.",
)
@click.option(
    "--frame",
    type=FrameSize(),
    help="Fit every image to this size [default: larger ones are fitted to 320x240].",
)
@click.option("--profile", is_flag=True, help="Also list the instructions of each function.")
@click.option("--track", is_flag=True, help="Count the tracker, taking the frames as one video.")
@click.option("--port", metavar="PORT", help="Time the board at this port instead of emulating.")
def command(
    model: str,
    inputs: tuple[str, ...],
    scan: Scan,
    cpu: str,
    compiler: str,
    frame: tuple[int, int] | None,
    profile: bool,
    track: bool,
    port: str | None,
) -> None:
    """Count instructions per frame, code size and RAM in an emulator.

    The header that `emit` writes is compiled at -O2 and run as machine code. With no images, the
    frames are the demo's.
    """
    from tqdm import tqdm

    from ..cascades.storage import load
    from ..host.emulation import measure
    from ..host.emulation.cpus import find_cpu
    from ..host.emulation.inputs import bench_frames
    from ..host.emulation.summary import summarise

    core, loaded = find_cpu(cpu), load(model)
    frames = bench_frames(inputs, frame)
    names: list[str] = []
    sizes: set[tuple[int, int]] = set()

    def pixels():  # noqa: ANN202
        for name, image in tqdm(frames, unit=" frames", disable=None, leave=False, delay=1):
            names.append(name)
            sizes.add(image.shape[::-1])
            yield image

    measurement = measure(loaded, scan, pixels(), core.name, compiler, track)
    click.echo(f"{loaded.name}, {scan.preset}, on an emulated {core.title} ({compiler} -O2)")
    click.echo(summarise(measurement, names, sizes, profile))
