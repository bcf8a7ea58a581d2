"""The one sheet of a workbook that holds the table."""

import io
import re
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from evo.errors import unknown
from evo.spreadsheets.cells import text_of
from evo.spreadsheets.numbers import is_number
from evo.spreadsheets.readers import SizeCheck, Table

# A formula whose saved value is the empty text has the type "str".
_UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^<>]* t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def workbook_rows(content: bytes, name: str | None, check_size: SizeCheck, max_bytes: int) -> Table:
    title, rows = _table(content, name, check_size)
    part = _part_of(content, title, max_bytes)
    xml = _member(content, part, max_bytes) if part else b""
    if formula := _UNSAVED_FORMULA.search(xml):  # Calamine shows no formulas.
        raise ValueError(
            f"its formulas have no saved values, first in cell {formula[1].decode()}. "
            "Open it in a spreadsheet program and save it again"
        )
    return ([c.value if isinstance(c, CellError) else c for c in row] for row in rows)


def table_part(content: bytes) -> str | None:
    """The archive's member with the table, in a workbook that has been read."""
    return _part_of(content, _table(content, None, lambda rows, cells: None)[0], -1)


def _table(content: bytes, name: str | None, check_size: SizeCheck) -> tuple[str, list[list[Any]]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets, cells = {}, 0
    for title in _candidates(book, name):
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        cells += (last_row + 1) * (last_column + 1)
        check_size(last_row + 1, cells)
        sheets[title] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A sheet of notes has no numbers.
    tables = [
        title
        for title, rows in sheets.items()
        if any(isinstance(c, bool) or is_number(text_of(c)) for row in rows for c in row)
    ]
    if len(tables) > 1:
        raise ValueError(
            f"it has numbers on the sheets {tables}. Save one of them by itself or, "
            "if they hold scores, choose one with --sheet"
        )
    title = tables[0] if tables else max(sheets, key=lambda title: len(sheets[title]))
    return title, sheets[title]


def _candidates(book: CalamineWorkbook, name: str | None) -> list[str]:
    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    if not titles:
        raise ValueError("it has no visible sheet. Unhide the one with the table")
    if name is None:
        return titles
    if named := [title for title in titles if title.casefold() == name.casefold()]:
        return named
    raise unknown("sheet", name, titles)


def _member(content: bytes, name: str, max_bytes: int) -> bytes:
    with ZipFile(io.BytesIO(content)).open(name) as member:
        return member.read(max_bytes)


def _part_of(content: bytes, title: str, max_bytes: int) -> str | None:
    """None unless the workbook is laid out as xlsx writers do."""
    if not is_zipfile(file := io.BytesIO(content)):
        return None
    archive = ZipFile(file)

    def part(name: str) -> bytes:
        return _member(content, name, max_bytes)

    try:
        sheets = ElementTree.fromstring(part("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[title]
        link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
        links = ElementTree.fromstring(part("xl/_rels/workbook.xml.rels"))
        target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}").filename
    except KeyError, ElementTree.ParseError:
        return None
