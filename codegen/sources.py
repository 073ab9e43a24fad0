"""The scanner's C files, joined into one text."""

import re
import zlib
from pathlib import Path

SCANNER = Path(__file__).parent.parent / "firmware" / "scanner"

_INCLUDE = re.compile(r'^#include "(\w+\.h)"\n', re.MULTILINE)


def scanner_source(family: str) -> str:
    """The shared scanner and this family's, with each included file written out once."""
    seen: set[str] = set()

    def unfold(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = (SCANNER / name).read_text(encoding="utf-8")
        # Included files go first, outside this one's guard, which another model may have set.
        before = "".join(unfold(included) for included in _INCLUDE.findall(text))
        return before + _INCLUDE.sub("", text).replace("\n\n\n", "\n\n") + "\n"

    return unfold("track.h") + unfold(f"{family}.h")


def scanner_checksum() -> int:
    """Changes whenever any of the scanner's files does."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(SCANNER.glob("*.h")))
    return zlib.crc32("".join(texts).encode())
