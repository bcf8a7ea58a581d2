from pathlib import Path

import openpyxl
import pytest

from evo.spreadsheets.editing import Editor
from evo.spreadsheets.sheet import read_sheet


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_all_other_bytes(encoding):
    text = (
        'sep=;\r\n;name;cost;note\r\n\r\n;Bär; 1,5 ;"two\r\nlines; ""so"""\r\n;Ox;2;a\r\n;Elk;3;"b"'
    )
    Path("units.csv").write_bytes(text.encode(encoding))
    edited, _ = Editor(read_sheet("units.csv")).edited({0: {1: 2.25}, 1: {2: "x; y"}, 2: {2: "c"}})
    expected = text.replace("1,5", "2,25").replace(";a", ';"x; y"').replace('"b"', '"c"')
    assert edited == expected.encode(encoding)


def test_a_workbook_keeps_its_styles_and_other_sheets():
    book = openpyxl.Workbook()
    for address, value in {
        "B2": "name",
        "C2": "attack",
        "B3": "Ox",
        "C3": 4,
        "B4": "Elk",
        "C4": 5,
    }.items():
        book.active[address] = value
    book.active["C3"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("Notes")["A1"] = "kept"
    book.save("units.xlsx")
    edited, suffix = Editor(read_sheet("units.xlsx")).edited({0: {1: 3}, 1: {0: "<Elk> & co"}})
    Path(f"new{suffix}").write_bytes(edited)
    again = openpyxl.load_workbook("new.xlsx")
    assert [row[1:] for row in again.active.values][2:] == [("Ox", 3), ("<Elk> & co", 5)]
    assert (again.active["C3"].font.bold, again["Notes"]["A1"].value) == (True, "kept")
