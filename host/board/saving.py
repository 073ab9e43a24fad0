"""Keeping a board's frames as a data set."""

import csv
import io
import os
import re
from pathlib import Path

from PIL import Image

from ...cascades.errors import UcascadeError
from .streaming import Picture

_COLUMNS = ["image", "x", "y", "w", "h"]
_NUMBERED = re.compile(r"frame_(\d{1,12})\.")


class Saver:
    """Adds numbered PNG files to a folder, and their boxes to its boxes.csv. It replaces nothing.

    A row with no box says that an image has no object, so frames that no model has looked at get
    no rows.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.table, self.count = folder, folder / "boxes.csv", 0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            names = " ".join(os.listdir(folder))
            text = ""
            if self.table.exists():
                text = self.table.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise UcascadeError(f"{folder}: cannot save frames here: {error.strerror}") from error
        # The rows of a frame that was deleted must not come to describe a new one.
        self._number = max(map(int, _NUMBERED.findall(f"{names} {text}")), default=-1) + 1
        self._layout = self._layout_of(text) if text.strip() else None

    def save(self, picture: Picture) -> Path:
        found = picture.detections.frame.found
        if found and not self._layout:
            self._layout = ",", _COLUMNS + ["class"] * (len(found) > 1)
        if len(found) > 1 and self._layout and "class" not in self._layout[1]:
            raise UcascadeError(f"{self.table}: several models need a column `class`; it has none")
        encoded = io.BytesIO()
        Image.fromarray(picture.pixels).save(encoded, "PNG")
        path = self._create(encoded.getvalue())
        rows = [
            {"image": path.name, "class": each.model, **box._asdict()}
            for each in found
            for box in each.boxes
        ]
        try:
            if found:
                self._append(rows or [{"image": path.name}])
        except OSError as error:
            path.unlink()
            # On Windows a spreadsheet locks the file that it shows.
            hint = "; is it open in another program?" * isinstance(error, PermissionError)
            raise UcascadeError(
                f"{self.table}: cannot add to it: {error.strerror}{hint}"
            ) from error
        self.count += 1
        return path

    def _create(self, data: bytes) -> Path:
        while True:
            path = self.folder / f"frame_{self._number:06}.png"
            self._number += 1
            try:
                with path.open("xb") as file:
                    file.write(data)
                return path
            except FileExistsError:
                continue
            except BaseException:
                path.unlink(missing_ok=True)
                raise

    def _append(self, rows: list[dict[str, object]]) -> None:
        assert self._layout
        delimiter, columns = self._layout
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
        with self.table.open("a+b") as file:
            file.seek(0)
            start = file.read(8)
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            if not start.decode("utf-8-sig", "replace").strip():
                writer.writerow(columns)
            elif file.read(1) != b"\n":
                text.write("\n")
            writer.writerows([row.get(column, "") for column in columns] for row in rows)
            file.write(text.getvalue().encode())

    def _layout_of(self, text: str) -> tuple[str, list[str]]:
        """The delimiter and the columns, which a spreadsheet may have changed."""
        for delimiter in ",;\t":
            header = text.lstrip().splitlines()[0][:10_000].split(delimiter)
            columns = [cell.strip(' "').lower() for cell in header]
            if set(columns) >= set(_COLUMNS):
                return delimiter, columns
        raise UcascadeError(
            f"{self.table}: cannot add to it, because its first line does not name the columns "
            f"{', '.join(_COLUMNS)}: save to another folder"
        )
