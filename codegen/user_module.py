"""A model as a user C module: built into MicroPython's firmware, so that it stays in flash."""

from ..cascades.model import Model
from ..cascades.scan import Scan
from .header import c_name
from .native.source import glue

BUILD_FILES = ("micropython.mk", "micropython.cmake")
"""The same for every model: they take in each <name>_module.c beside them."""


def user_module_files(model: Model, scan: Scan) -> dict[str, bytes]:
    """The files that go beside the model's header, by name."""
    name = c_name(model)
    binding = "".join(map(glue, ("builtin.h", "arguments.h", "detector.h", "builtin_entry.h")))
    source = f"""\
/* The MicroPython module `{name}`. Written by `ucascade emit --user-module`. */
#define MODEL_HEADER "{name}.h"
#define MODEL(function) {name}_##function
#define MODEL_QSTR MP_QSTR_{name}
#define MODEL_THRESHOLD {model.options(scan).threshold}

{binding}"""
    texts = {f"{name}_module.c": source} | {file: glue(file) for file in BUILD_FILES}
    return {file: text.encode() for file, text in texts.items()}
