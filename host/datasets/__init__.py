"""Labelled images, in the formats that docs/labels.md lists."""

from .example import Example
from .loading import load

__all__ = ["Example", "load"]
