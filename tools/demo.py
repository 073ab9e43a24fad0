"""ucascade demo."""

import contextlib
import sys

import click

from ..cascades.errors import UcascadeError
from .stream import view_option, viewing


@click.command()
@click.option(
    "--frames",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after N frames [default: 90, or with --view 1800].",
)
@view_option
def command(frames: int | None, view: bool) -> None:
    """Flash the face detector to a virtual board, and stream what it finds.

    It needs no board and no data: the camera moves over a photograph.
    """
    from ..cascades.storage import load
    from ..host import demo
    from ..host.board.bundle import Request
    from ..host.board.flashing import flash
    from ..host.board.output import Printer
    from ..host.board.streaming import Stream
    from ..host.board.virtual import Reel, start_board
    from ..host.board.watching import watch
    from ..host.demo.on_pc import PcStream

    printer, model = Printer(not sys.stdout.isatty()), load("face")
    printer.say(demo.CREDIT)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        try:
            board = stack.enter_context(start_board(Reel(demo.frames)))
            printer.say("Flashing a virtual board: real MicroPython behind a serial port")
            flash(board.port, Request((model,)), printer.say)
            stream = stack.enter_context(Stream(board.port, printer.say))
        except UcascadeError as error:
            printer.say(f"The virtual board cannot run here: {error}")
            printer.say("The same C scanner now runs on this computer instead.")
            stream = PcStream(model)
        viewer = stack.enter_context(viewing(view, 0, printer))
        watch(stream, printer, frames or (1800 if view else 90), viewer)
    printer.say("With a real board: ucascade flash face, then ucascade stream --view")
