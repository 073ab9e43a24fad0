"""The header that is verified, and what it should be."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ...cascades.errors import UcascadeError
from ...cascades.model import Model
from ...cascades.scan import PRESETS, Scan
from ...codegen.header import c_name, emit_header
from .contents import compare_contents, table_distance
from .host_build import HostBuild

MAX_HEADER_BYTES = 100_000_000


@dataclass(frozen=True)
class Subject:
    model: Model
    scan: Scan  # what the header's defaults stand for
    header: str
    differences: tuple[str, ...] = ()  # between what is written in the header and the model

    @property
    def name(self) -> str:
        return c_name(self.model)

    @property
    def settings(self) -> str:
        """The scan, as the options that ask for it."""
        options = self.model.options(self.scan)._asdict().items()
        given = [f"--{k.replace('_', '-')} {v}" for k, v in options if v or k == "threshold"]
        return " ".join([f"--preset {self.scan.preset}", *given])


def fresh_header(model: Model, scan: Scan) -> Subject:
    """The header that `emit` would write."""
    return Subject(model, scan, emit_header(model, scan))


def header_file(model: Model, path: Path) -> Subject:
    """A header that was written earlier, with the preset and defaults that are baked into it."""
    header = _read(path)
    guard = re.search(r"^\s*#\s*define\s+UCASCADE_MODEL_([A-Za-z]\w{0,63})\b", header, re.M | re.A)
    if not guard:
        raise UcascadeError(f"{path}: not a header from `ucascade emit`")
    model = msgspec.structs.replace(model, name=guard[1])
    try:
        options, tables = HostBuild(header, guard[1], traced=False).baked()
        scan = Scan(
            preset=_preset(model, tables, header),
            min_size=options.min_size or 1,
            max_size=options.max_size or None,
            threshold=options.threshold,
            work_limit=options.work_limit or None,
        )
    except UcascadeError as error:
        raise UcascadeError(f"{path}: {error}") from error
    differences = compare_contents(model, scan.preset, tables, header)
    return Subject(model, scan, header, tuple(f"{path}: {text}" for text in differences))


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.read(MAX_HEADER_BYTES + 1)
    except OSError as error:
        raise UcascadeError(f"{path}: cannot read the header: {error.strerror}") from error
    if len(header) > MAX_HEADER_BYTES:
        raise UcascadeError(f"{path}: a header may have {MAX_HEADER_BYTES:,} bytes at most")
    return header


def _preset(model: Model, tables: dict[str, np.ndarray], header: str) -> str:
    """The preset whose tables are nearest. The header's first comment only settles a tie."""
    title = header.partition("\n")[0]
    return min(
        PRESETS,
        key=lambda preset: (table_distance(model, preset, tables), f"preset {preset}" not in title),
    )
