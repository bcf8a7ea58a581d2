"""From result tables to one score for each independent unit, and the design of their test."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.spreadsheets.readers.json_tables import OUTER
from evo.studies.comparison.samples import Design, Sample, listed
from evo.studies.results import vocabulary as words
from evo.studies.results.curves import RUN, At, finished, value_at
from evo.studies.results.dialects import TRIALS
from evo.studies.results.factors import refuse_factors, refuse_factors_within_runs
from evo.studies.results.structure import RESTART, period_of
from evo.studies.results.table import ResultTable

FILE = "file"
"""Names the runs that are told apart by their files."""
_MORE_RUNS = "To test methods, give several runs of each, with a seed column or as NAME='runs/a-*'."


@dataclass(frozen=True)
class Evidence:
    scores: pd.DataFrame
    """A row for each unit: `method`, `task`, `id` and `score`."""
    design: Design
    measure: str
    """What a score is."""
    notes: list[str] = field(default_factory=list)
    curves: pd.DataFrame | None = None
    """`method`, `task`, `run`, `step` and `score`."""
    axis_names: tuple[str, str] = ("Step", "Score")
    may_link_tasks: bool = True
    """Whether one id may stand for one trained model that was scored on all tasks."""

    def samples(self) -> dict[str, list[Sample]]:
        """By task."""
        tasks: dict[str, list[Sample]] = {}
        has_keys = self.design.paired or self.may_link_tasks
        for (task, method), own in self.scores.groupby(["task", "method"], sort=False):
            keys = own["id"].tolist() if own["id"].iloc[0] and has_keys else None
            tasks.setdefault(str(task), []).append(
                Sample(str(method), own["score"].to_numpy(), keys)
            )
        order = {method: at for at, method in enumerate(self.scores["method"].unique())}
        return {task: sorted(own, key=lambda s: order[s.name]) for task, own in tasks.items()}


def evidence_from(tables: Sequence[ResultTable], at: At, paired: bool | None) -> Evidence:
    for table in tables:
        if table.rows.empty:
            raise InputError(f"{table.source} has no scores.")
    has_tasks = len({task for table in tables for task in table.rows["task"].unique()} - {""}) > 1
    if has_tasks and not all(table.has("task") for table in tables):
        raise InputError("Only some of the files name their tasks. Add that column to all.")
    if not has_tasks:
        tables = [replace(t, rows=t.rows.assign(task="")) if t.has("task") else t for t in tables]
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    if has_tasks or any(map(_has_runs, tables)):
        evidence = _by_runs(tables, at, paired)
    else:
        evidence = _by_rows(tables, paired)
    return replace(evidence, notes=evidence.notes + notes)


def as_in_a_study(evidence: Evidence) -> Evidence:
    """A study trains afresh for each method and task, so equal seeds link nothing."""
    if evidence.design.unit == "task":
        return evidence
    how = "Runs are paired by seed." if evidence.design.paired else "Runs are unpaired."
    design = replace(evidence.design, explanation=how, subject="methods", unit="run")
    return replace(evidence, design=design, may_link_tasks=False)


def _has_runs(table: ResultTable) -> bool:
    """Whether its rows are parts of runs. The episodes of one run each speak of two policies."""
    rows = table.rows
    if table.has("step") or table.names.get("run") == FILE:
        return True
    if not table.has("run"):
        return False
    if not table.has("episode"):  # Copies of one run, or the result of one seed
        return bool(rows["run"].nunique() == 1 and words.names_a_seed(table.names["run"]))
    if words.subject(table.names["episode"]) in words.RUNS:  # They share their seed.
        return True
    return bool(rows.groupby("method")["run"].nunique().max() > 1 and rows.duplicated(RUN).any())


def _by_runs(tables: Sequence[ResultTable], at: At, paired: bool | None) -> Evidence:
    rows = pd.concat(map(_with_runs, tables), ignore_index=True)
    spare = pd.concat([table.spare for table in tables], ignore_index=True)
    rows, spare = rows.assign(step=rows["step"].fillna(0)), spare.reindex(rows.index)
    # Episodes at one step are averaged. A run without steps is a curve of one point.
    points = rows.groupby([*RUN, "step"], sort=False)["score"].mean().reset_index()
    order = np.lexsort([points["step"], points.groupby(RUN, sort=False).ngroup()])
    points, notes = _without_copies(points.iloc[order], rows)
    step = next((table.names["step"] for table in tables if table.has("step")), None)
    # A run with a budget of steps has any number of episodes, or of trials.
    if step and (isinstance(at, float) or words.stem(step) not in ("episode", "row", TRIALS)):
        points, unfinished = finished(points, at, words.stem(step))
        notes += unfinished
    scores = value_at(points, at).reset_index().rename(columns={"run": "id"})
    if not spare.empty:
        runs = spare.groupby([rows[key] for key in RUN], sort=False)
        steady = runs.first().loc[:, (runs.nunique() <= 1).all()]
        if len(rows) > len(points):
            refuse_factors_within_runs(tables[0].source, rows, spare)
        refuse_factors(
            tables[0].source, scores, steady.reindex(pd.MultiIndex.from_frame(scores.iloc[:, :3]))
        )

    is_named = all(t.has("run") and t.names["run"] not in (RESTART, FILE, OUTER) for t in tables)
    if paired and not is_named:
        raise InputError("These runs have no seeds to pair them by. Drop --paired.")
    if paired is None:
        paired = is_named and _share_ids(scores)
    measure = tables[0].names["score"]
    if step:
        moments = {
            None: f"at each run's last {step}",
            "last": f"at each run's last {step}",
            "mean": "averaged over each run's curve",
        }
        measure += " " + (f"at {step} {at:,.10g}" if isinstance(at, float) else moments[at])
    elif len(rows) > len(points):
        measure += f", averaged over each run's {'folds' if _has_folds(tables[0]) else 'episodes'}"
    how = f"Runs are paired by {tables[0].names.get('run')}." if paired else "Runs are unpaired."
    design = Design(paired, how, "methods", unit="run")
    if any(not (t.has("run") or t.has("step") or t.has("episode")) for t in tables):
        design = Design(False, "Each row counts as a run.", "samples", unit="run")
        scores = scores.assign(id="")
    if scores["task"].nunique() > 1 and not scores.duplicated(["method", "task"]).any():
        design = Design(True, "Scores are paired by task.", "samples", unit="task")
    axis_names = (step or "", tables[0].names["score"])
    return Evidence(scores, design, measure, notes, points if step else None, axis_names)


def _has_folds(table: ResultTable) -> bool:
    return words.subject(table.names.get("episode", "")) == "fold"


def _with_runs(table: ResultTable) -> pd.DataFrame:
    """Rows without any id are independent, as far as anybody can tell."""
    if table.has("run") or table.has("step") or table.has("episode"):
        return table.rows
    return table.rows.assign(run=table.rows.groupby(["method", "task"]).cumcount().astype(str))


def _without_copies(points: pd.DataFrame, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Runs that agree in every score are one. Those with few different scores may do so by luck."""
    runs = rows.groupby(RUN, sort=False)["score"]
    hashes = pd.util.hash_pandas_object(
        pd.DataFrame({"at": runs.cumcount(), "score": rows["score"]}), index=False
    )
    marks = (
        hashes.groupby([rows[key] for key in RUN], sort=False).sum().rename("mark").reset_index()
    )
    is_telling = (runs.nunique() > 3) | ((runs.nunique() > 1) & (runs.size() >= 50))
    copies = marks[marks.duplicated(["method", "task", "mark"]) & is_telling.to_numpy()]
    if copies.empty:
        return points, []
    is_copy = pd.MultiIndex.from_frame(points[RUN]).isin(pd.MultiIndex.from_frame(copies[RUN]))
    note = (
        f"{len(copies):,} runs of {listed(copies['method'].unique().tolist())} repeat others "
        "exactly, and count once. Train with different seeds."
    )
    return points[~is_copy], [note]


def _share_ids(scores: pd.DataFrame) -> bool:
    """Whether pairing loses few runs."""
    ids = [set(own["task"] + "/" + own["id"]) for _, own in scores.groupby("method")]
    return all(len(a & b) >= max(2, min(len(a), len(b)) / 2) for a, b in combinations(ids, 2))


def _by_rows(tables: Sequence[ResultTable], paired: bool | None) -> Evidence:
    is_wide = len(tables) == 1 and tables[0].is_wide
    has_episodes = any(table.has("episode") for table in tables)
    needed = ["method", "task", "run", "score", *["episode"] * has_episodes, *["row"] * is_wide]
    rows = pd.concat([table.rows[needed] for table in tables], ignore_index=True)
    with_ids = [table.has("run") or table.has("episode") for table in tables]
    if not has_episodes:
        ids = rows["run"]
    elif (
        all(table.has("episode") for table in tables)
        and rows.groupby("method")["run"].nunique().max() == 1
    ):
        ids = rows["episode"]
    else:
        ids = (rows["run"] + "/" + rows["episode"]).str.strip("/")
    scores = rows[["method", "task"]].assign(id=ids, score=rows["score"])
    if paired is False or not (paired or all(with_ids) or is_wide):
        reason = "as asked" if paired is False else "since they have no seed or id column in common"
        how, paired = f"The samples are unpaired, {reason}.", False
    elif all(with_ids):
        paired = paired or len(tables) > 1 or bool(scores["id"].duplicated().any())
        how = "Rows are paired by their seed or id." if paired else "The samples share no id."
    elif any(with_ids):
        raise InputError(
            "Only some files have a seed or id column. Add it to all, or drop --paired."
        )
    else:
        scores["id"] = (rows["row"] + 1 if is_wide else _positions(tables, rows)).astype(str)
        how, paired = "Rows are paired by their position.", True
    # Paired games may well differ by a property that both sides meet, but runs are to be alike.
    if not paired or words.subject(tables[0].names.get("run", "")) in words.RUNS:
        spare = pd.concat([table.spare for table in tables], ignore_index=True)
        refuse_factors(tables[0].source, scores, spare)
    unit = _unit_of_rows(tables)
    design = Design(bool(paired), how, "policies" if unit == "episode" else "samples", unit=unit)
    return Evidence(scores, design, tables[0].names["score"])


def _unit_of_rows(tables: Sequence[ResultTable]) -> str:
    if all(table.has("episode") for table in tables):
        return "fold" if _has_folds(tables[0]) else "episode"
    are_seeds = (
        words.names_a_seed(t.names.get("run", "")) and not t.has("episode") for t in tables
    )
    return "seed" if all(are_seeds) else "score"


def _positions(tables: Sequence[ResultTable], rows: pd.DataFrame) -> pd.Series:
    counts = rows.groupby("method", sort=False).size().to_dict()
    gaps = {table.gaps for table in tables} - {()}  # Unlike ones may be missing scores.
    if len(set(counts.values())) > 1 or len(gaps) > 1 or None in gaps:
        raise InputError(
            f"Pairing by position needs equally many scores and no empty ones, and there are "
            f"{counts}. Add a seed column, or drop --paired."
        )
    return rows.groupby("method").cumcount() + 1


def without_repeats(evidence: Evidence) -> Evidence:
    scores, design = evidence.scores, evidence.design
    samples = scores.groupby(["method", "task"], sort=False)["score"]
    is_varied, is_one_task = (samples.min() < samples.max()).any(), scores["task"].nunique() == 1
    if not is_varied and samples.size().max() > 1 and not scores["score"].isin((0, 0.5, 1)).all():
        note = f"Each method has the same score in every {design.unit}, so those count as one."
        design = replace(design, withheld=f"{note} {_MORE_RUNS}" * is_one_task)
        notes = evidence.notes if is_one_task else [note, *evidence.notes]
        return replace(evidence, scores=scores[samples.cumcount() == 0], design=design, notes=notes)
    period = max(period_of(own.to_numpy()) for _, own in samples) if is_one_task else len(scores)
    if period < samples.size().max():
        note = f"The scores come again after {period:,} rows, and the repeats are left out."
        kept = scores[samples.cumcount() < period]
        return replace(evidence, scores=kept, notes=[note, *evidence.notes])
    return evidence
