"""The models that the emitted code is tested with, and what several of its tests need."""

import functools
import importlib
import shutil
import subprocess
import typing
from pathlib import Path

import numpy as np
import pytest
from ucascade.cascades import storage
from ucascade.cascades.model import Classifier
from ucascade.host import demo

from ..models import blobs

FAMILIES = sorted(kind.family for kind in typing.get_args(Classifier) or [Classifier])
SUBJECTS = [f"random_{family}" for family in FAMILIES] + storage.shipped_names()
"""A random model of each family, and every model that ships."""


def random_model(family, seed=0):
    """From `random_<family>` in one of the files tests/*models.py."""
    name = f"random_{family}"
    for path in sorted(Path(__file__).parent.parent.glob("*models.py")):
        if maker := getattr(importlib.import_module(f"...{path.stem}", __name__), name, None):
            return maker(seed=seed, name=name)
    raise AssertionError(f"no file tests/*models.py defines {name}")


@functools.cache
def subject(name):
    if name.startswith("random_"):
        return random_model(name.removeprefix("random_"))
    return storage.load(name)


@functools.cache
def scene(name):
    """Detail in which a random model finds boxes, or a photograph for a trained one."""
    if name.startswith("random_"):
        return blobs(1, 120, 90)
    return np.ascontiguousarray(next(demo.frames()))


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def run(*command, **options):
    """What a program that must succeed prints, as bytes."""
    done = subprocess.run(list(map(str, command)), capture_output=True, timeout=600, **options)
    assert done.returncode == 0, (done.stdout[-1000:] + done.stderr[:6000]).decode(errors="replace")
    return done.stdout
