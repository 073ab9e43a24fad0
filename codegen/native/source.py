"""The C text of each kind of module."""

import re
from pathlib import Path
from typing import NamedTuple

from ...cascades.errors import UcascadeError
from ..sources import SCANNER, scanner_source

GLUE = SCANNER.parent / "module"

_NAME = re.compile(r"\b(?:PY_NAME|FUNCTION|CONSTANT)\((?!name\b)(\w+)")


class Source(NamedTuple):
    """A whole C file, and the Python names that it refers to by number."""

    text: str
    names: tuple[str, ...]


def glue(name: str) -> str:
    return Path(GLUE, name).read_text(encoding="utf-8") + "\n"


def detector_source(header: str, traced: bool) -> Source:
    """The module of an emitted header."""
    found = re.search(r"^#define UCASCADE_MODEL_(\w+)", header, re.MULTILINE)
    if not found:
        raise UcascadeError("the header was not written by `ucascade emit`")
    model = f"#define MODEL(function) {found[1]}_##function\n"
    model += "#define MODEL_THRESHOLD MODEL(defaults)().threshold\n"
    return _loadable(_tracing(traced) + header + "\n" + model, "detector.h")


def family_source(family: str, traced: bool) -> Source:
    """The module of any model of one family, but for its tables."""
    scanner = f"#define BIND uc_{family}_bind\n" + scanner_source(family) + glue("tables.h")
    return _loadable(_tracing(traced) + scanner, "detector.h")


def pixels_source() -> Source:
    return _loadable("", "pixels.h")


def _tracing(traced: bool) -> str:
    return "#define UCASCADE_TRACE\n" if traced else ""


def _loadable(start: str, binding: str) -> Source:
    body = "".join(map(glue, ("native.h", "arguments.h", binding, "native_entry.h")))
    names = tuple(dict.fromkeys(_NAME.findall(body)))
    numbers = ", ".join(f"PY_NAME_{name}" for name in ("_file", *names))
    return Source(f"{start}enum {{ {numbers} }};\n{body}", names)
