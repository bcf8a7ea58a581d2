"""Compare players, groups of runs, or results in files and in memory."""

import glob
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike, fspath
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evo.api.baselines import baseline_for, repeated_with_trees
from evo.api.players import Opponents, Player, TaskOptions, fresh_seeds, name_all
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.notebook import Reported
from evo.studies.comparison.samples import Pair, Sample
from evo.support.folders import check_free, create_folder, free_path
from evo.tasks import TaskSpec
from evo.training.command import command_line, flag_text
from evo.training.folder import RunFolder

if TYPE_CHECKING:  # pandas and SciPy are slow to import.
    from pandas import DataFrame

    from evo.studies.results.scales import Normalize
    from evo.studies.results.verdicts import Verdicts

type Entrant = Player | DataFrame | Mapping[Any, Any]


@dataclass(frozen=True, repr=False)
class Judged(Reported):
    """What comparisons and studies have in common."""

    path: Path
    """The report's page."""
    report: Report
    verdicts: "Verdicts | None"

    @cached_property
    def tables(self) -> dict[str, DataFrame]:
        """`scores`, `means` and `pairs`, and where they exist `aggregates` and `curves`."""
        return self.verdicts.frames() if self.verdicts else {}

    @property
    def aggregates(self) -> dict[str, dict[str, dict[str, Any]]]:
        """With `normalize`: by method and aggregate, its `value`, `low` and `high`."""
        return self.verdicts.aggregates if self.verdicts else {}


@dataclass(frozen=True, repr=False)
class Comparison(Judged):
    verdicts: "Verdicts"
    pairs: list[Pair]

    @property
    def paired(self) -> bool:
        return self.verdicts.evidence.design.paired

    @property
    def samples(self) -> list[Sample]:
        """By method. With several tasks there are none, since their scores do not pool."""
        first, *others = self.verdicts.evidence.samples().values()
        return [] if others else first


def compare(
    *entrants: Entrant,
    task: TaskSpec | None = None,
    options: TaskOptions | None = None,
    opponent: Opponents = (),
    real: bool = False,
    episodes: int | None = None,
    seed: int = 0,
    seeds: int | None = None,
    paired: bool | None = None,
    lower_is_better: bool = False,
    normalize: "Normalize | None" = None,
    alpha: float = 0.05,
    out: str | Path | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> Comparison:
    """Test every pair and write a report. One run alone meets its task's tree baseline.

    An entrant is a player, a file of results, a data frame, `NAME=PATTERN` for a group of runs, or
    a mapping from names to any of these or to arrays. `reading` takes the flags for tables.
    """
    from evo.api.contests import Contest
    from evo.studies.results.sources import Reading, is_result
    from evo.studies.results.verdicts import Verdicts

    if not 0 < alpha < 0.5:
        raise InputError(f"Invalid alpha: must lie between 0 and 0.5 (got {alpha}).")
    if out:
        check_free(Path(out))
    named = _named(entrants)
    kinds = {is_result(member) for members in named.values() for member in members}
    if len(kinds) != 1:
        raise InputError("Give players or score files, not both. evo evaluate --json makes a file.")
    reader = Reading.of(reading, paired, lower_is_better)
    flags: dict[str, object] = {"alpha": alpha, "seeds": seeds}
    flags["paired" if paired else "unpaired"] = paired is not None or None
    if True in kinds:
        if seeds is not None:
            raise InputError("--seeds trains again, so it takes one run folder.")
        evidence = reader.evidence(named)
    else:
        for word in reader.words()[:1]:
            raise InputError(f"{word} is for files of results, and these are players.")
        workers = Workers.of(jobs)
        fresh_seeds(seed, 1 if episodes is None else episodes)  # before a tree is trained
        contest = Contest(task, options, opponent, real, episodes, seed, workers)
        evidence = contest.evidence(_with_baseline(named, task, seeds, workers), paired)
        flags |= {"task": task if isinstance(task, str) else None, "opponent": opponent}
        flags |= {"real": real or None, "episodes": episodes, "seed": seed}
    design = replace(evidence.design, alpha=alpha, lower_is_better=lower_is_better)
    verdicts = Verdicts.of(replace(evidence, design=design), normalize)

    flags["lower_is_better"] = lower_is_better or None
    flags["normalize"] = normalize if isinstance(normalize, str | Path | None) else "FILE"
    texts = (flag_text(e) if isinstance(e, str | PathLike | Policy) else "FILE" for e in entrants)
    methods = evidence.scores["method"].unique()
    folder = Path(out) if out else free_path(Path("reports"), "compare")
    report = Report(
        " vs ".join(methods) if len(methods) < 4 else "Comparison",
        [*verdicts.analysis.findings(), *evidence.notes],
        list(verdicts.blocks()),
        {"Command": command_line("compare", flags, options or {}, [*texts, *reader.words()])},
        [verdicts.analysis.data()],
        _links_to_runs(named, folder),
        verdicts.lead,
    )
    create_folder(folder, {})
    return Comparison(write_report(report, folder), report, verdicts, verdicts.analysis.pairs)


def _links_to_runs(named: Mapping[str, list[Any]], folder: Path) -> dict[str, str]:
    """The reports of the entrants that are one run each."""
    links = {}
    for name, (member, *others) in named.items():
        if isinstance(member, str | PathLike) and not others:
            with suppress(ValueError):  # Windows has no path from one drive to another.
                page = relpath(RunFolder(member).report.resolve(), folder.resolve())
                links[f"The run {name}"] = Path(page).as_posix()
    return links


def _with_baseline(
    named: dict[str, list[Any]], task: TaskSpec | None, seeds: int | None, workers: Workers
) -> dict[str, list[Any]]:
    (name, (run, *others)), *rivals = named.items()
    if seeds is not None and (others or rivals):
        raise InputError("--seeds trains again, so it takes one run folder.")
    if others or rivals:
        return named
    if seeds is None:
        return {name: [run], "tree baseline": [baseline_for(run, task, workers)]}
    runs, trees = repeated_with_trees(run, task, seeds, workers)
    return {name: runs, "tree baseline": trees}


def _named(entrants: Sequence[Any]) -> dict[str, list[Any]]:
    """Each entrant's members, by its name."""
    if not entrants:
        raise InputError("Give two or more players, or results to compare.")
    if len(entrants) == 1 and isinstance(entrants[0], Mapping):
        groups = {str(name): _members(value) for name, value in entrants[0].items()}
        return groups if groups and all(groups.values()) else {"scores": [entrants[0]]}
    given, members = {}, []
    for index, entrant in enumerate(entrants):
        text = fspath(entrant) if isinstance(entrant, str | PathLike) else ""
        if "=" in text[1:] and not Path(text).exists():
            cut = text.index("=", 1)
            given[index], entrant = text[:cut], text[cut + 1 :]
        elif not (text or isinstance(entrant, Policy)):
            given[index] = f"table {index + 1}"
        members.append(_members(entrant) if index in given and text else [entrant])
    labels = ["" if index in given else entrant for index, entrant in enumerate(entrants)]
    return dict(zip(name_all(labels, given), members, strict=True))


def _members(group: Any) -> list[Any]:
    """Nothing if it holds numbers."""
    if isinstance(group, str):
        return sorted(glob.glob(str(Path(group).expanduser()))) or [group]  # noqa: PTH207
    if isinstance(group, list | tuple):
        return [member for entry in group for member in _members(entry)]
    return [group] if isinstance(group, PathLike | Policy) or hasattr(group, "columns") else []
