"""ucascade stream."""

import contextlib
import os
import sys
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import OutputFolder

if TYPE_CHECKING:
    from ..host.board.output import Printer
    from ..host.board.viewer import Viewer

view_option = click.option(
    "--view", is_flag=True, help="Show the camera and the boxes in a browser."
)


@click.command()
@click.option("--port", metavar="PORT", help="The board's port [default: the only board].")
@click.option("--frames", type=click.IntRange(1), metavar="N", help="Stop after N frames.")
@click.option("--json", "json_lines", is_flag=True, help="Print JSON Lines on a terminal too.")
@view_option
@click.option(
    "--view-port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The page's TCP port [default: any free one].",
)
@click.option(
    "--save",
    type=OutputFolder(".png", ".jpg", ".csv", ".mp4"),
    metavar="DIR",
    help="Add the frames to DIR, and their boxes to DIR/boxes.csv.",
)
@click.option(
    "--every",
    type=click.FloatRange(0, 86400),
    default=0,
    metavar="SECONDS",
    help="Wait this long between saved frames.",
)
@click.option(
    "--send",
    multiple=True,
    metavar="IMAGE|DIR|VIDEO",
    help="Be the camera of a board that was flashed with --camera pc. May be repeated.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=20,
    show_default=True,
    metavar="SECONDS",
    help="Give up after this long without a frame; 0 for never.",
)
def command(
    port: str | None,
    frames: int | None,
    json_lines: bool,
    view: bool,
    view_port: int,
    save: Path | None,
    every: float,
    send: tuple[str, ...],
    timeout: float,
) -> None:
    """Print what a board finds: JSON Lines when piped, a status line on a terminal."""
    from ..host import video
    from ..host.board.output import Printer
    from ..host.board.ports import find_port
    from ..host.board.saving import Saver
    from ..host.board.sender import Sender
    from ..host.board.streaming import NoApp, Stream
    from ..host.board.watching import watch

    if every and not save:
        raise click.UsageError("--every goes with --save.")
    printer, name = Printer(json_lines or not sys.stdout.isatty()), find_port(port)
    sender = Sender(video.frames(send)) if send else None
    saver = Saver(save) if save else None
    with (
        contextlib.suppress(KeyboardInterrupt),
        viewing(view or view_port > 0, view_port, printer) as viewer,
    ):

        def run() -> None:
            with Stream(name, printer.say, timeout, sender) as stream:
                watch(stream, printer, frames, viewer, saver, every)

        try:
            run()
        except NoApp:
            if not (saver or viewer):
                raise
            from ..host.board.bundle import Request
            from ..host.board.flashing import PC_CAMERA, flash

            printer.say("The board has no app yet; giving it one that only shows its camera")
            camera = PC_CAMERA if sender else None
            flash(name, Request(camera=camera, own_files="keep-main"), printer.say)
            run()


@contextlib.contextmanager
def viewing(wanted: bool, port: int, printer: "Printer") -> Iterator["Viewer | None"]:
    """The viewer, if it is wanted. At a terminal, the browser is opened on it."""
    if not wanted:
        yield None
        return
    from ..host.board.viewer import Viewer

    with Viewer(port) as viewer:
        printer.say(f"See what the board sees at {viewer.url}")
        # With no display, Python would start a text browser in this terminal.
        has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if sys.stderr.isatty() and has_display:
            webbrowser.open(viewer.url)
        yield viewer
