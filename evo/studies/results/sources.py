"""Result tables from files, folders of logs, data frames and mappings of arrays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from evo.errors import InputError, unknown
from evo.policies.policy import Policy
from evo.spreadsheets.frames import sheet_of
from evo.spreadsheets.readers.json_tables import KEY
from evo.spreadsheets.selecting import as_texts, conditions_in, selected
from evo.spreadsheets.sheet import Sheet, read_sheet
from evo.studies.comparison.samples import listed
from evo.studies.results.arrays import from_arrays
from evo.studies.results.curves import At, read_at
from evo.studies.results.dialects import in_common_terms
from evo.studies.results.roles import ACROSS, Roles, column_named, find_layout
from evo.studies.results.structure import as_tasks, settled
from evo.studies.results.table import ResultTable, from_sheet
from evo.studies.results.units import FILE, Evidence, as_in_a_study, evidence_from, without_repeats
from evo.studies.results.vocabulary import SEEDED

_LOGS = (
    *("scores.csv", "progress.csv", "progress.json", "evaluations.npz", "*monitor.csv"),
    *("*tfevents*", "progress.txt", "metrics.csv", "result.json"),
)
_RANK = re.compile(r"\d+\.monitor\.csv")


def logs_in(folder: Path) -> list[Path]:
    """The files of the most telling kind that a training left in its folder."""
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in _LOGS)), [])


def _is_study(member: Any) -> bool:
    return isinstance(member, str | PathLike) and Path(member, "study.json").exists()


def is_result(member: Any) -> bool:
    """As against a player."""
    if not isinstance(member, str | PathLike):
        return not isinstance(member, Policy)
    path = Path(member)
    if path.suffix and not path.exists():
        raise InputError(f"There is no file {member}. Check the path.")
    if path.is_dir():
        if _is_study(path) and not (path / "scores.csv").exists():
            raise InputError(f"The study {path} is unfinished. Go on with it by evo resume.")
        is_player = (path / "policy.json").exists() or (path / "search.json").exists()
        if not (is_player or logs_in(path) or (path / "config.json").exists()):
            raise InputError(
                f"{path} is neither a run nor one training's logs. To compare files in it, "
                f"name them by method, as in 'ppo={path}/ppo*' 'dqn={path}/dqn*'."
            )
        return not is_player and bool(logs_in(path))
    if not path.is_file() or path.suffix.lower() != ".json":
        return path.is_file()
    with path.open("rb") as file:
        return b'"format"' not in (start := file.read(200)) or b'"task"' not in start


@dataclass(frozen=True)
class Reading:
    """The flags that bear on how tables are read."""

    roles: Roles
    where: Sequence[tuple[str, str]]
    sheet: str | None
    at: At
    paired: bool | None
    lower_is_better: bool

    @staticmethod
    def of(keywords: Mapping[str, Any], paired: bool | None, lower_is_better: bool) -> Reading:
        given = {name: value for name, value in keywords.items() if value is not None}
        if "id" in given:  # as the flag is spelt
            given["ids"] = (*as_texts(given.get("ids")), *as_texts(given.pop("id")))
        where, sheet, at = (given.pop(name, None) for name in ("where", "sheet", "at"))
        for name in given.keys() - Roles._fields:
            raise unknown("keyword", name, (*Roles._fields, "where", "sheet", "at"))
        if given.get("across", "runs") not in ACROSS:
            raise unknown("--across", given["across"], ACROSS)
        given |= {name: as_texts(given[name]) for name in given.keys() & {"by", "ids", "ignore"}}
        return Reading(
            Roles(**given), conditions_in(where), sheet, read_at(at), paired, lower_is_better
        )

    def words(self) -> list[str]:
        """As they are typed."""
        flags = self.roles._asdict() | {"sheet": self.sheet, "at": self.at}
        flags |= {"id": flags.pop("ids"), "where": tuple(map("=".join, self.where))}
        return [
            word
            for name, values in flags.items()
            for value in as_texts(values)
            for word in ("--" + name.replace("_", "-"), value)
        ]

    def evidence(self, named: Mapping[str, Sequence[Any]]) -> Evidence:
        are_studies = all(map(_is_study, chain(*named.values())))
        paired = bool(self.paired) if are_studies else self.paired
        evidence = without_repeats(evidence_from(self._tables(named), self.at, paired))
        return as_in_a_study(evidence) if are_studies else evidence

    def _tables(self, named: Mapping[str, Sequence[Any]]) -> list[ResultTable]:
        first = next(iter(named.values()))[0]
        if isinstance(first, Mapping) and len(named) == 1:
            return [from_arrays(first, self.roles.across)]
        alone = len(named) == 1
        tables = [
            (name, table)
            for name, members in named.items()
            for table in self._tables_of(name, members, alone)
        ]
        if len(tables) > len(named):
            return _as_runs(tables)
        methods = [method for _, table in tables for method in table.rows["method"].unique()]
        if len(set(methods)) < len(methods) and not all(t.has("task") for _, t in tables):
            return [
                replace(t, rows=t.rows.assign(method=f"{name}: " + t.rows["method"]))
                for name, t in tables
            ]
        return _grouped_by_name(tables)

    def _tables_of(self, name: str, members: Sequence[Any], alone: bool) -> list[ResultTable]:
        """One sheet at a time, since its text takes far more memory than its table."""
        tables = [self._table(sheet, name, alone) for sheet in self._runs(name, members)]
        for table in tables:
            table.release_source()
        return tables

    def _runs(self, name: str, members: Sequence[Any]) -> Iterator[Sheet]:
        """A folder is one run, and so are the Monitor files of its parallel environments."""
        runs: dict[Path, list[Path]] = {}
        for number, member in enumerate(members, 1):
            if isinstance(member, pd.DataFrame):
                yield sheet_of(member, name + f" {number}" * (len(members) > 1))
            elif not isinstance(member, str | PathLike):
                raise InputError("Give arrays in one mapping from the methods' names.")
            elif (path := Path(member)).is_dir():
                runs[path] = logs_in(path)
            else:
                runs.setdefault(path.parent if _RANK.fullmatch(path.name) else path, []).append(
                    path
                )
        for place, files in runs.items():
            first, *others = (read_sheet(file, sheet=self.sheet) for file in files)
            yield _joined(place, [first, *others]) if others else first

    def _table(self, sheet: Sheet, name: str, alone: bool) -> ResultTable:
        sheet, roles = in_common_terms(
            selected(sheet, self.where, column_named),
            self.roles,
            lower_is_better=self.lower_is_better,
        )
        layout = find_layout(sheet, roles, alone=alone)
        layout.ignored += [
            column_named(sheet, name) for name, _ in self.where if name in sheet.names
        ]
        table = from_sheet(sheet, layout, name)
        if roles.across == "methods" and table.names.get("run") == KEY:
            table = as_tasks(table)
        return settled(
            table, roles, has_pairing=self.paired is not None, has_at=self.at is not None
        )


def _joined(place: Path, sheets: Sequence[Sheet]) -> Sheet:
    if any(sheet.names != sheets[0].names for sheet in sheets):
        raise InputError(f"The logs in {place} have different columns. Name one of the files.")
    columns = [tuple(chain(*parts)) for parts in zip(*(s.columns for s in sheets), strict=True)]
    return sheet_of(pd.DataFrame(dict(zip(sheets[0].names, columns, strict=True))), str(place))


def _as_runs(tables: Sequence[tuple[str, ResultTable]]) -> list[ResultTable]:
    """Each file of a group is one run, unless it names runs of its own."""
    runs = []
    for name, table in tables:
        if table.rows["method"].nunique() > 1 and len({name for name, _ in tables}) > 1:
            methods = listed(table.rows["method"].unique().tolist())
            raise InputError(
                f"{table.source} holds {methods}, but a group is of one method. Add --where."
            )
        rows = (
            table.rows.assign(method=name) if len({name for name, _ in tables}) > 1 else table.rows
        )
        is_nested = table.has("run") and (
            table.has("step") or table.has("episode") or table.has("task")
        )
        if is_nested and table.names["run"] != "restart":
            runs.append(replace(table, rows=rows))
            continue
        rows = rows.assign(run=table.source + (" " + rows["run"] if is_nested else ""))
        names = table.names | {"run": FILE}
        runs.append(
            replace(
                table,
                rows=rows,
                names=names,
                notes=[] if runs and table.gaps is not None else table.notes,
            )
        )
    return runs


def _grouped_by_name(tables: Sequence[tuple[str, ResultTable]]) -> list[ResultTable]:
    """Single curves in files such as ppo_seed1.csv are the runs of their methods."""
    matches = [SEEDED.fullmatch(name) for name, _ in tables]
    methods = [match[1] for match in matches if match]
    are_curves = all(t.has("step") and not t.has("run") and not t.has("method") for _, t in tables)
    if are_curves and 1 < len(set(methods)) < len(methods) == len(tables):
        return _as_runs(
            [(method, table) for method, (_, table) in zip(methods, tables, strict=True)]
        )
    return [table for _, table in tables]
