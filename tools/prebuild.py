"""`python -m ucascade.tools.prebuild`: compile the Xtensa modules in firmware/prebuilt/ again."""

import click

from ..cascades.errors import UcascadeError
from ..cascades.files import write_atomically
from ..codegen.native import prebuilt


@click.command()
@click.option("--check", is_flag=True, help="Change nothing; fail if a stored file differs.")
def command(check: bool) -> None:
    """Build every family's scanner, and ucpixels, with Debian's gcc-xtensa-lx106."""
    try:
        wanted = {
            prebuilt.FOLDER / f"{name}{prebuilt.SUFFIX}": prebuilt.compile_file(source)
            for name, source in prebuilt.all_sources().items()
        }
        present = {path: path.read_bytes() for path in prebuilt.FOLDER.glob(f"*{prebuilt.SUFFIX}")}
        changed = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
        if check and changed:
            raise UcascadeError(
                f"a fresh build differs from {', '.join(path.name for path in changed)}: "
                f"run `{prebuilt.REBUILD}`"
            )
        for path in changed:
            if path in wanted:
                write_atomically(path, wanted[path])
            else:
                path.unlink()
            click.echo(path)
    except UcascadeError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    command()
