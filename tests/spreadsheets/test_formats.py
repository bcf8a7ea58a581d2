import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import optuna
import pandas as pd
import pytest

from evo import InputError
from evo.spreadsheets import formats
from evo.spreadsheets.sheet import read_sheet

# Written with TensorBoard's own classes: simple values, three kinds of tensor, and a text.
EVENTS = Path(__file__).with_name("events.out.tfevents.1").read_bytes()
SCALARS = ["tag,step,value", "reward,0,0", "loss,0,1.125", "reward,300,2.5"]
SCALARS += [f"reward,{2**33},-4", f"loss,{2**33},0.1"]


def lines(path, content=None, **keywords):
    if content is not None:
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
    sheet = read_sheet(path, **keywords)
    return [",".join(row) for row in (sheet.names, *zip(*sheet.columns, strict=True))]


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_sheet_is_chosen_among_the_visible_ones():
    path = workbook(["Old"], Old=[["a"], [1]], New=[["a"], ["2"]])
    assert lines(path) == ["a", "2"]
    path = workbook(Old=[["a"], [1]], New=[["a"], [2]])
    assert lines(path, sheet="OLD") == ["a", "1"]
    with pytest.raises(InputError, match="--sheet"):
        lines(path)
    with pytest.raises(InputError, match="Did you mean 'New'"):
        lines(path, sheet="news")


def test_formulas_need_saved_values_on_the_sheet_that_is_read():
    path = workbook(Raw=[["a"], [1.234], ["2,5"]], Sums=[["a", "b"], [1, "=A2*2"]])
    assert read_sheet(path, sheet="raw").numbers(0).tolist() == [1.234, 2.5]
    with pytest.raises(InputError, match="no saved values, first in cell B2"):
        lines(path, sheet="sums")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("monitor.csv", '#{"t_start": 1.5, "a": 1, "b": 2}\nr,l,t\r\n1,2,3\r\n', "r,l,t|1,2,3"),
        ("progress.json", '{"a": 1}\n{"a": 2, "b": {"c": 3}}\n', "a,b/c|1,|2,3"),
        ("run.json", "[[1700000000.5, 10, 2.5]]", "Wall time,Step,Value|1700000000.5,10,2.5"),
        ("a.json", '{"x": {"p": 1, "q": 2}, "y": {"q": 3}}', "(key),x,y|p,1,|q,2,3"),
        ("a.json", '{"x": {"p": [1, 2]}, "y": {"p": [3]}}', "(key),x,y|p,1,3|p,2,"),
        ("a.csv.gz", gzip.compress(b"a,b\n1,2\n"), "a,b|1,2"),
        ("a.JSON.gz", gzip.compress(json.dumps({"a": [1]}).encode()), "a|1"),
        ("events.out.tfevents.1", EVENTS, "|".join(SCALARS)),
        ("events.out.tfevents.1", EVENTS[:-7], "|".join(SCALARS[:-1])),
    ],
    ids=range(9),
)
def test_files_that_tools_write(name, content, expected):
    assert lines(name, content) == expected.split("|")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_a_saved_frame(orient):
    frame = pd.DataFrame({"method": ["a", "b"], "score": [1.234, None]})
    assert lines("a.json", frame.to_json(orient=orient)) == ["method,score", "a,1.234", "b,"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.parquet", b"PAR1", "Save it as CSV"),
        ("a.csv.gz", gzip.compress(b"1\n2\n")[:-9], "Cannot unpack"),
        ("a.csv.gz", gzip.compress(bytes(10**6 + 1)), "over the limit of 1 MB"),
        ("a.npz", b"text", "Cannot unpack"),
        ("a.tfevents", EVENTS + b"\xff" * 12 + EVENTS, "damaged"),
        ("a.db", b"SQLite format 3\0", "no storage of Optuna"),
    ],
    ids=range(6),
)
def test_unreadable_files(monkeypatch, name, content, cause):
    monkeypatch.setattr(formats, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match=cause):
        lines(name, content)


def test_evaluations_are_read_and_never_unpickled():
    np.savez("a.npz", timesteps=[10, 20], results=[[1.5, 2], [3, 4]])
    assert lines("a.npz") == ["step,episode,score", "10,0,1.5", "10,1,2", "20,0,3", "20,1,4"]
    np.savez("a.npz", timesteps=[10], results=np.array([[1.5]], dtype=object))
    with pytest.raises(InputError, match="Save the scores as CSV"):
        lines("a.npz")


def test_optuna_trials():
    study = optuna.create_study(storage="sqlite:///a #1.db", study_name="s")
    study.tell(study.ask(), 1.234)
    study.tell(study.ask(), state=optuna.trial.TrialState.FAIL)
    assert lines("a #1.db") == [
        "study,number,value,state,direction",
        "s,0,1.234,COMPLETE,MINIMIZE",
        "s,1,,FAIL,MINIMIZE",
    ]
    with closing(sqlite3.connect("a #1.db")) as database, database:
        database.execute("INSERT INTO study_directions VALUES (2, 'MAXIMIZE', 1, 1)")
    with pytest.raises(InputError, match="'s' has several objectives"):
        lines("a #1.db")
