"""A benchmark's command line, tables and verdict."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from ...cascades.errors import UcascadeError


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, a row at a time."""
    click.echo(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
    for row in rows:
        click.echo(f"| {' | '.join(map(str, row))} |")


def benchmark(
    run: Callable[[Path, str], dict[str, bool]], description: str | None
) -> click.Command:
    """A command that calls `run(folder, model)`, which says whether each target is met."""

    @click.command(help=description)
    @click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
    @click.option("--model", default="face", show_default=True)
    def command(folder: Path, model: str) -> None:
        try:
            conclude(run(folder, model))
        except UcascadeError as error:
            raise click.ClickException(str(error)) from error

    return command


def conclude(targets: dict[str, bool]) -> None:
    misses = [name for name, met in targets.items() if not met]
    click.echo(f"\nMISSED: {'; '.join(misses)}." if misses else "\nEvery target is met.")
    sys.exit(bool(misses))
