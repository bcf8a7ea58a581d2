"""A user's file with a few cells changed, and every other byte as it was."""

import csv
import io
import re
from collections.abc import Mapping
from functools import cached_property
from xml.sax.saxutils import escape
from zipfile import ZipFile

from evo.spreadsheets.formats import MAX_MEGABYTES
from evo.spreadsheets.numbers import decimal_mark
from evo.spreadsheets.readers.workbooks import table_part
from evo.spreadsheets.sheet import Sheet
from evo.support.records import read_bytes

type Edits = Mapping[int, Mapping[int, float | str]]
"""New values, by a sheet's row and column."""


class Editor:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self._suffix = sheet, sheet.path.suffix.lower()
        self._content = read_bytes(sheet.path, MAX_MEGABYTES)
        is_workbook = self._suffix in (".xlsx", ".xlsm")
        self._part = table_part(self._content) if is_workbook else None

    def is_editable(self, row: int, column: int) -> bool:
        """A formula is not."""
        return not self._part or self._address(row, column) in self._plain_cells

    def edited(self, edits: Edits) -> tuple[bytes, str]:
        """The content and its suffix. Formats other than text and xlsx become CSV."""
        if self._part:
            return self._workbook(edits, self._part), self._suffix
        if self.sheet.delimiter and self._suffix != ".gz":
            return self._text(edits), self._suffix
        rows = [list(row) for row in zip(*self.sheet.columns, strict=True)]
        for row, cells in edits.items():
            for column, value in cells.items():
                rows[row][column] = self.written(column, value)
        csv.writer(output := io.StringIO()).writerows([self.sheet.names, *rows])
        return output.getvalue().encode(), ".csv"

    def written(self, column: int, value: float | str) -> str:
        if isinstance(value, str):
            return value
        sheet = self.sheet
        mark = decimal_mark(sheet.columns[column], sheet.columns, sheet.delimiter)
        return f"{value:.10g}".replace(".", mark or ".")

    def _text(self, edits: Edits) -> bytes:
        from bs4 import UnicodeDammit  # It is slow to import.

        decoded = UnicodeDammit(self._content, user_encodings=["utf-8", "windows-1252"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        mark = re.escape(self.sheet.delimiter)
        cell = re.compile(rf'( *)("(?:[^"]|"")*")?([^{mark}\r\n]*)({mark}|\r\n|\r|\n|\Z)')
        wanted = {
            (self.sheet.row_numbers[row], self.sheet.column_numbers[column]): self.written(
                column, value
            )
            for row, cells in edits.items()
            for column, value in cells.items()
        }
        pieces, row, column = [], 1, 1
        for indent, quoted, plain, end in cell.findall(text):
            if (new := wanted.get((row, column))) is not None:
                needs_quotes = quoted or self.sheet.delimiter in new or "\n" in new
                quoted = '"' + new.replace('"', '""') + '"' if needs_quotes else new
                plain = plain[len(plain.rstrip()) :]
            pieces.append(indent + quoted + plain + end)
            row, column = (row, column + 1) if end == self.sheet.delimiter else (row + 1, 1)
        byte_order_mark = self._content[: len(self._content) - len(text.encode(encoding))]
        return byte_order_mark + "".join(pieces).encode(encoding)

    def _address(self, row: int, column: int) -> str:
        letters, number = "", self.sheet.column_numbers[column]
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.sheet.row_numbers[row]}"

    @cached_property
    def _xml(self) -> str:
        return ZipFile(io.BytesIO(self._content)).read(self._part or "").decode()

    @cached_property
    def _plain_cells(self) -> set[str]:
        return {cell["at"] for cell in _CELL.finditer(self._xml) if "<f" not in cell[0]}

    def _workbook(self, edits: Edits, part: str) -> bytes:
        wanted = {
            self._address(row, column): value
            for row, cells in edits.items()
            for column, value in cells.items()
        }

        def rewritten(cell: re.Match[str]) -> str:
            if (value := wanted.get(cell["at"])) is None:
                return cell[0]
            head = re.sub(r' t="\w+"', "", cell["head"])
            if isinstance(value, str):
                return f'{head} t="inlineStr"><is><t>{escape(value)}</t></is></c>'
            return f"{head}><v>{value:.10g}</v></c>"

        source, output = ZipFile(io.BytesIO(self._content)), io.BytesIO()
        with ZipFile(output, "w") as archive:
            for member in source.infolist():
                is_table = member.filename == part
                archive.writestr(
                    member, _CELL.sub(rewritten, self._xml) if is_table else source.read(member)
                )
        return output.getvalue()


_CELL = re.compile(r'(?P<head><c [^<>]*?\br="(?P<at>\w+)"[^<>/]*)(?:/>|>.*?</c>)', re.DOTALL)
