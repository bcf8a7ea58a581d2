"""The one model of results: a row for each score, with its method, task, run, step and episode."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evo.spreadsheets.numbers import OUTCOMES, parse
from evo.spreadsheets.sheet import Sheet
from evo.studies.comparison.samples import listed
from evo.studies.results import vocabulary as words
from evo.studies.results.headers import run_in
from evo.studies.results.roles import Layout

KEYS = ["method", "task", "run", "episode", "step"]
_WHOLE = re.compile(r"0*(\d+)([.,]0*)?")


@dataclass(frozen=True)
class ResultTable:
    source: str
    rows: pd.DataFrame
    """`KEYS` and `score`. A key that the table lacks is empty, or NaN for the step."""
    names: dict[str, str] = field(default_factory=dict)
    """For each key that it has, and for `score`, what the source calls it."""
    spare: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The columns without a role, on the index of `rows`."""
    notes: list[str] = field(default_factory=list)
    is_wide: bool = False
    """Whether the methods stand side by side. The index of `rows` then tells the source's row."""
    gaps: tuple[int, ...] | None = ()
    """The rows that an empty line follows; None if scores are missing."""

    @staticmethod
    def of(source: str, rows: pd.DataFrame, **others: str) -> ResultTable:
        """From a frame that has `score` and some of the keys. `others` are their names."""
        names = {key: key for key in (*KEYS, "score") if key in rows} | others
        blanks = {key: np.nan if key == "step" else "" for key in KEYS if key not in rows}
        return ResultTable(source, rows.assign(**blanks).reset_index(drop=True), names)

    def has(self, key: str) -> bool:
        return key in self.names

    def release_source(self) -> None:
        """Make the ids anew. Strewn among the sheet's cells, they keep all its memory in use."""
        if self.has("run") and not any(map(self.has, ("task", "episode", "step"))):
            packed = json.dumps(self.rows.pop("run").tolist())
            self.rows["run"] = pd.Series(json.loads(packed), self.rows.index, dtype=object)


def from_sheet(sheet: Sheet, layout: Layout, method: str) -> ResultTable:
    """`method` is for a sheet that names none."""
    roles = {
        "method": layout.methods,
        "task": layout.tasks,
        "run": layout.runs,
        "episode": layout.episodes,
    }
    keys = {key: _labels(sheet, columns, key) for key, columns in roles.items() if columns}
    blank = pd.DataFrame(
        {"method": method, "task": "", "run": "", "episode": "", **keys, "step": np.nan},
        index=range(len(sheet.row_numbers)),
    )
    for column in layout.steps:
        blank["step"] = sheet.numbers(column)
    names = {
        key: " and ".join(sheet.names[at] for at in columns)
        for key, columns in (roles | {"step": layout.steps}).items()
        if columns
    }
    across = (layout.across or "").removesuffix("s")
    names |= {across: across} if across else {}
    names["score"] = "score" if across else sheet.names[layout.scores[0]] or "score"
    rows = pd.concat(
        blank.assign(
            score=sheet.numbers(column, OUTCOMES, beside=layout.scores),
            **{across: _heading_as(across, sheet.names[column])} if across else {},
        )
        for column in layout.scores
    )
    is_missing = rows["score"].isna() | (rows["step"].isna() & bool(layout.steps))
    notes = [*sheet.notes, *_reading(sheet, layout)]
    if "step" not in names:  # A log has many rows for other metrics.
        notes += _missing(sheet, rows[is_missing])
    spare = {
        name: sheet.columns[at] for at, name in enumerate(sheet.names) if at not in layout.taken
    }
    gaps = (
        None if is_missing.any() else tuple(np.flatnonzero(np.diff(sheet.row_numbers) > 1).tolist())
    )
    rows = rows[~is_missing] if gaps is None else rows
    return ResultTable(
        str(sheet.path),
        rows.assign(row=rows.index).reset_index(drop=True),
        names,
        pd.DataFrame(spare, blank.index, dtype=object).loc[rows.index].reset_index(drop=True),
        notes,
        across == "method",
        gaps,
    )


def _heading_as(key: str, heading: str) -> str | float | None:
    if key == "step":
        return parse(heading, ".") or parse(heading, ",")
    return run[1] if key == "run" and (run := run_in(heading)) else heading


def _missing(sheet: Sheet, rows: pd.DataFrame) -> Iterator[str]:
    for method, own in rows.groupby("method", sort=False):
        numbers = [str(sheet.row_numbers[row]) for row in own.index]
        yield f"{sheet.path}: {method} has no score in {len(numbers)} rows: {listed(numbers)}."


def _reading(sheet: Sheet, layout: Layout) -> Iterator[str]:
    """Whatever was inferred about the columns."""
    if len(sheet.names) == 1:
        if words.stem(sheet.names[0]) not in ("", *words.SCORES):
            yield f"{sheet.path}: took {sheet.names[0]!r} as the header."
        return
    roles = {
        f"{layout.across or 'scores'} in": layout.scores,
        "methods named in": layout.methods,
        "tasks named in": layout.tasks,
        "ids in": layout.runs,
        "episodes in": layout.episodes,
        "steps in": layout.steps,
        "left out as summaries:": layout.summaries,
        "ignored": sorted({*range(len(sheet.names))} - layout.taken | {*layout.ignored}),
    }
    described = (
        f"{role} {listed([sheet.names[index] or '(unnamed)' for index in columns])}"
        for role, columns in roles.items()
        if columns
    )
    yield f"{sheet.path}: {'; '.join(described)}."


def _labels(sheet: Sheet, columns: list[int], key: str) -> pd.Series:
    """Names keep their first spelling. Ids have one form, so that those of two files match."""
    is_id, joined = key in ("run", "episode"), None
    for column in sorted(columns, key=lambda at: words.stem(sheet.names[at])) if is_id else columns:
        cells = sheet.columns[column]
        if "" in cells:
            problem = (
                "it is empty, so the row cannot be paired." if is_id else f"it names no {key}."
            )
            raise sheet.fault(cells.index(""), column, problem)
        labels = pd.Series(_ids(sheet, column) if is_id else _names(cells), dtype=object)
        joined = labels if joined is None else joined + "/" + labels
    assert joined is not None
    return joined


def _names(cells: Sequence[str]) -> list[str]:
    spellings: dict[str, str] = {}
    forms = {cell: spellings.setdefault(cell.casefold(), cell) for cell in dict.fromkeys(cells)}
    return [forms[cell] for cell in cells]


def _ids(sheet: Sheet, column: int) -> Sequence[str]:
    cells = sheet.columns[column]
    if "".join(cells).isdecimal():  # The same, and much quicker.
        return [cell.lstrip("0") or "0" for cell in cells]
    forms = {cell: _id(cell) for cell in dict.fromkeys(cells)}
    _refuse_summaries(sheet, column, forms)
    return [forms[cell] for cell in cells]


def _id(cell: str) -> str:
    return whole[1] if (whole := _WHOLE.fullmatch(cell)) else cell.casefold()


def _refuse_summaries(sheet: Sheet, column: int, forms: dict[str, str]) -> None:
    texts = [cell for cell, form in forms.items() if form.replace(" ", "").isalpha()]
    if texts and 2 * len(texts) < len(forms) and next(iter(forms.values())).isdigit():
        problem = f"{texts[0]!r} stands among numbers. If it is a summary, remove the row."
        raise sheet.fault(sheet.columns[column].index(texts[0]), column, problem)
