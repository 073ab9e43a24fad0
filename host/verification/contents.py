"""A header's numbers against the model's. A trace cannot show a change that no input reaches."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from ...cascades.model import Model
from ...codegen.families import family_of
from ...codegen.header import c_name
from ...codegen.tables import build_tables

_LISTED = 3  # entries of each table
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_TOKEN = re.compile(r"\w+|\S")


def table_distance(model: Model, preset: str, tables: dict[str, np.ndarray]) -> int:
    """How many entries differ from those of this preset's tables."""
    return sum(
        abs(len(got) - len(wanted)) + len(_differing(got, wanted))
        for _, got, wanted in _pairs(model, preset, tables)
    )


def compare_contents(
    model: Model, preset: str, tables: dict[str, np.ndarray], header: str
) -> list[str]:
    """Each difference in the compiled tables, and the first in the code written for the model."""
    code = _without_comments(header)
    found = []
    for table, got, wanted in _pairs(model, preset, tables):
        if len(got) != len(wanted):
            found.append(
                f"{table} has {len(got):,} entries, and the model's has {len(wanted):,}: "
                "the header is from another model, or another version of ucascade"
            )
            continue
        differing = _differing(got, wanted).tolist()
        found += [
            f"{_where(code, table, at)}{table}[{at}] is {got[at]}, and the model has {wanted[at]}"
            for at in differing[:_LISTED]
        ]
        if len(differing) > _LISTED:
            found.append(f"{len(differing) - _LISTED:,} more entries of {table} differ")
    function = f"{c_name(model)}_sweep"
    sweep = family_of(model).specialise(model.classifier, model.presets[preset], function)
    if sweep:
        found += itertools.islice(_compare_code(code, _without_comments(sweep), function), 1)
    return found


def _pairs(
    model: Model, preset: str, tables: dict[str, np.ndarray]
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    wanted = build_tables(model, preset)
    for table, got in tables.items():
        yield f"{c_name(model)}_{table}", got, getattr(wanted, table).array()


def _differing(got: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.flatnonzero(got[: len(wanted)] != wanted[: len(got)])


def _without_comments(code: str) -> str:
    """Its lines keep their numbers."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), code)


def _line_at(code: str, position: int) -> tuple[int, str]:
    number = code.count("\n", 0, position)
    return number + 1, code.split("\n", number + 1)[number].strip()


def _where(code: str, table: str, index: int) -> str:
    """The line of a table's entry, to begin a message with, if the text shows it."""
    start = re.search(rf"\b{table}\b[^;{{]*\{{", code)
    entries = re.compile(r"[^\s,][^,]*").finditer(code, start.end()) if start else iter(())
    entry = next(itertools.islice(entries, index, None), None)
    return f"line {_line_at(code, entry.start())[0]}: " if entry else ""


def _compare_code(code: str, wanted: str, function: str) -> Iterator[str]:
    """Token by token, from where each first names the function, so that layout does not count."""
    if function not in code:
        yield f"it has no {function}, which holds part of the model"
        return
    ours, theirs = (_TOKEN.finditer(text, text.index(function)) for text in (wanted, code))
    for expected, token in zip(ours, theirs, strict=False):
        if token[0] != expected[0]:
            number, line = _line_at(code, token.start())
            yield (
                f"line {number}: {function} has `{line[:200]}`, "
                f"and the model has `{_line_at(wanted, expected.start())[1]}`"
            )
