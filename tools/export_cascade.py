"""`ucascade export`: a Viola-Jones model as an OpenCV cascade."""

from pathlib import Path

import click


@click.command("export")
@click.argument("model")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="CASCADE.xml",
    help="The file to write.",
)
def command(model: str, output: Path) -> None:
    """Write MODEL as XML for OpenCV's CascadeClassifier.

    MODEL is a file trained with --method viola-jones, or face_haar. Prints the path that it wrote.
    """
    from ..cascades import storage
    from ..cascades.errors import UcascadeError
    from ..cascades.files import write_atomically
    from ..host.opencv.exporting import export_cascade

    text = export_cascade(storage.load(model))
    if output.is_file() and output.stat().st_size and storage.may_replace(output):
        raise UcascadeError(f"{output}: it is a model, so it is left alone")
    write_atomically(output, text)
    click.echo(output)
