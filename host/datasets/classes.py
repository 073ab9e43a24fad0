"""Choosing the one class to detect."""

from collections import Counter

from ...cascades.errors import UcascadeError
from .labels import Entry, count, fold
from .notes import Notes

_MOST_LISTED = 100


def choose_class(entries: list[Entry], wanted: str | None, notes: Notes) -> str | None:
    """The class, folded, or None if every box counts. Boxes with no class always count."""
    if wanted is None:
        for origin in dict.fromkeys(entry.loose_classes for entry in entries):
            names = _tally([entry for entry in entries if entry.loose_classes == origin])
            if origin and len(names) > 1:
                some = ", ".join(list(names)[:5]) + (", ..." if len(names) > 5 else "")
                notes.say(f"all boxes are used; --class would choose by {origin} ({some})")
        entries = [entry for entry in entries if not entry.loose_classes]
    tally = _tally(entries)
    keys = {key_of(name) for name in tally}
    if wanted is None and len(keys) > 1:
        raise UcascadeError(f"there are {len(keys)} classes: choose one with --class{_list(tally)}")
    if wanted is not None and not keys:
        notes.say(f"the labels have no classes, so every box is taken as {wanted!r}")
    elif wanted is not None and key_of(wanted) not in keys:
        raise UcascadeError(f"no box has the class {wanted!r}; the classes are:{_list(tally)}")
    chosen = None if wanted is None else key_of(wanted)
    spellings = [name for name in tally if chosen in (None, key_of(name))]
    if len(spellings) > 1:
        notes.say(f"{' and '.join(map(repr, spellings))} are taken as one class")
    return chosen


def key_of(name: str) -> str:
    return fold(name.strip())


def _tally(entries: list[Entry]) -> Counter[str]:
    return Counter(label.name for entry in entries for label in entry.labels if label.name)


def _list(tally: Counter[str]) -> str:
    lines = [f"{name} ({count(total, 'box')})" for name, total in tally.most_common(_MOST_LISTED)]
    if len(tally) > _MOST_LISTED:
        lines.append(f"and {len(tally) - _MOST_LISTED:,} more")
    return "".join(f"\n  {line}" for line in lines)
