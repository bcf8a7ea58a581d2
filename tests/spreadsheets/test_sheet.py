from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evo import InputError
from evo.spreadsheets.frames import sheet_of
from evo.spreadsheets.sheet import read_sheet


def read(text, name="table.csv"):
    Path(name).write_text(text)
    return read_sheet(name)


def test_only_columns_asked_for_together_help_each_other():
    sheet = read('a,b,c\n1.234,"16,16",0.5\n')
    assert sheet.numbers(0) == [1.234]
    assert sheet.numbers(0, beside=[1]) == [1234]
    assert sheet.numbers(2, beside=[1]) == [0.5]
    with pytest.raises(InputError, match="decimal or a thousands"):
        sheet.numbers(0, beside=[1, 2])


def test_rows_that_are_left_out_have_no_say():
    sheet = read("a\tb\nx\t1,5\ny\t1.234\nz\toops\n")
    assert sheet.only([1]).numbers(1) == [1.234]
    with pytest.raises(InputError, match="row 4, column b"):
        sheet.only(np.array([1, 2])).numbers(1)


def test_typed_numbers_stay_numbers_among_text():
    sheet = read('{"a": [1.234, "2,5", null, "win"]}', "table.json")
    np.testing.assert_equal(sheet.numbers(0, {"win": 1}), [1.234, 2.5, np.nan, 1])
    assert sheet.only([0, 1]).numbers(0).tolist() == [1.234, 2.5]


def test_a_frame_keeps_its_numbers_and_gaps():
    frame = pd.DataFrame(
        {
            "float": [0.1 + 0.2, np.nan],
            "int": pd.array([2**60 + 1, None]),
            "mixed": [Decimal("1.234"), "2,5"],
            "text": pd.Categorical([None, "x"]),
        },
        index=[7, 3],
    )
    sheet = sheet_of(frame, "mine")
    assert (sheet.path, sheet.names) == (Path("mine"), list(frame))
    assert sheet.columns[1::2] == [(str(2**60 + 1), ""), ("", "x")]
    np.testing.assert_equal(sheet.numbers(0), [0.1 + 0.2, np.nan])
    assert sheet.numbers(2).tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("index", "leading"),
    [
        (pd.Index([4], name="seed"), {"seed": ("4",)}),
        (pd.Index(["maze"]), {"": ("maze",)}),
        (
            pd.MultiIndex.from_tuples([("maze", 4)], names=["task", None]),
            {"task": ("maze",), "level_1": ("4",)},
        ),
    ],
)
def test_labels_of_a_frame(index, leading):
    sheet = sheet_of(pd.DataFrame({("a", "x"): [1], ("b", ""): [2]}, index=index), "mine")
    expected = leading | {"a - x": ("1",), "b": ("2",)}
    assert list(zip(sheet.names, sheet.columns, strict=True)) == list(expected.items())


def test_an_empty_frame_is_refused():
    with pytest.raises(InputError, match="mine has no rows"):
        sheet_of(pd.DataFrame({"a": []}), "mine")
