"""The trials in Optuna's SQLite file. Optuna's own storage class would write to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from evo.spreadsheets.readers import Table

SQLITE_SIGNATURE = b"SQLite format 3\0"

_SEVERAL_OBJECTIVES = """
SELECT study_name FROM studies JOIN study_directions USING (study_id) WHERE objective > 0
"""
_TRIALS = """
SELECT
    study_name,
    number,
    CASE value_type WHEN 'INF_POS' THEN 'inf' WHEN 'INF_NEG' THEN '-inf' ELSE value END,
    state,
    direction
FROM trials
JOIN studies USING (study_id)
JOIN study_directions USING (study_id)
LEFT JOIN trial_values USING (trial_id)
ORDER BY study_id, number
"""
_REMEDY = "Save study.trials_dataframe() as CSV"


def trial_rows(path: Path) -> Table:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            if study := database.execute(_SEVERAL_OBJECTIVES).fetchone():
                raise ValueError(
                    f"the study {study[0]!r} has several objectives. "
                    f"{_REMEDY}, and choose one with --column"
                )
            yield "study", "number", "value", "state", "direction"
            yield from database.execute(_TRIALS)
    except sqlite3.Error as error:
        raise ValueError(f"it is no storage of Optuna 3 or later ({error}). {_REMEDY}") from None
