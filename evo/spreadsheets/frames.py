"""From a DataFrame to a sheet."""

from collections.abc import Hashable
from itertools import chain
from pathlib import Path

import pandas as pd

from evo.spreadsheets.cells import text_of
from evo.spreadsheets.formats import headed_rows
from evo.spreadsheets.sheet import Sheet, sheet_of_rows


def sheet_of(frame: pd.DataFrame, name: str) -> Sheet:
    """Rows are numbered as in the frame's CSV file, from 2."""
    columns = [*_index_columns(frame.index), *frame.items()]
    header = [_heading(label) for label, _ in columns]
    values = (cells.astype(object).where(cells.notna(), None).tolist() for _, cells in columns)
    path = Path(name)
    return sheet_of_rows(headed_rows(chain([header], zip(*values, strict=True)), path), path)


def _index_columns(index: pd.Index) -> list[tuple[Hashable, pd.Series]]:
    if isinstance(index, pd.MultiIndex):
        return [
            (f"level_{level}" if name is None else name, index.get_level_values(level).to_series())
            for level, name in enumerate(index.names)
        ]
    only_counts = index.name is None and pd.api.types.is_numeric_dtype(index)
    return [] if only_counts else [(index.name, index.to_series())]


def _heading(label: Hashable) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " - ".join(filter(None, map(text_of, parts)))
