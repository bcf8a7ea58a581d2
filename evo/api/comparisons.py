"""Compare players, groups of runs, or score files."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import fspath
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evo.api.baselines import baseline_for
from evo.api.players import Opponents, Player, TaskOptions, fresh_seeds, name_all, seat_all
from evo.arrays import Ints
from evo.errors import InputError
from evo.listing import Listing
from evo.policies.policy import Policy
from evo.studies.comparison.layout import Roles
from evo.studies.comparison.pairing import from_files
from evo.studies.comparison.samples import Design, Pair, Sample, as_groups
from evo.studies.reports.document import Report
from evo.studies.reports.files import write_report
from evo.tasks import TaskSpec
from evo.training.command import command_line, flag_text
from evo.training.folder import RunFolder, check_free, create_folder, free_path
from evo.workers import Workers


@dataclass(frozen=True)
class Comparison:
    path: Path
    """The report's page."""
    paired: bool
    samples: Sequence[Sample]
    pairs: list[Pair]
    report: Report


class _Entrant(NamedTuple):
    name: str
    members: list[Player]


def compare(
    *entrants: Player,
    task: TaskSpec | None = None,
    options: TaskOptions | None = None,
    opponent: Opponents = (),
    real: bool = False,
    episodes: int | None = None,
    seed: int = 0,
    paired: bool | None = None,
    lower_is_better: bool = False,
    column: str | None = None,
    by: str | None = None,
    ids: Sequence[str] = (),
    alpha: float = 0.05,
    out: str | Path | None = None,
    jobs: int | None = None,
) -> Comparison:
    """Test every pair and write a report. One run alone meets its task's tree baseline.

    An entrant is a player or a score file, or `NAME=PATTERN` for one or for a group of runs.
    """
    from evo.studies.comparison.report import Analysis  # SciPy is slow to import.

    if not 0 < alpha < 0.5:
        raise InputError(f"Invalid alpha: must lie between 0 and 0.5 (got {alpha}).")
    if out:
        check_free(Path(out))
    named = _named([e if isinstance(e, Policy) else fspath(e) for e in entrants])
    kinds = {_is_score_file(member) for entrant in named for member in entrant.members}
    if len(kinds) != 1:
        raise InputError("Give players or score files, not both. evo evaluate --json makes a file.")
    flags: dict[str, object] = {"alpha": alpha, "column": column, "by": by, "paired": paired}
    provenance, notes = {}, list[str]()
    if True in kinds:
        files = {name: [Path(str(member)) for member in members] for name, members in named}
        samples, design, notes = from_files(files, Roles(column, by, tuple(ids)), paired)
    else:
        workers = Workers.of(jobs)
        fresh_seeds(seed, 1 if episodes is None else episodes)  # before a tree is trained
        if len(named) == 1 and len(named[0].members) == 1:
            tree = baseline_for(named[0].members[0], task, workers)
            named.append(_Entrant("tree baseline", [tree]))
        players = [member for entrant in named for member in entrant.members]
        seated = seat_all(players, task, options, opponent, real)
        seeds = fresh_seeds(seed, episodes or seated[1].arena.usual_episodes)
        samples, design = _from_players(named, seated, seeds, workers, paired)
        flags |= {
            "task": task if isinstance(task, str) else None,
            "opponent": opponent,
            "real": real,
            "episodes": len(seeds),
            "seed": seed,
        }
        provenance["Episode seeds"] = f"{len(seeds):,} from {seeds[0]} on"
    analysis = Analysis.of(samples, replace(design, alpha=alpha, lower_is_better=lower_is_better))
    words = [*map(flag_text, entrants), *(word for name in ids for word in ("--id", name))]
    flags["lower_is_better"] = lower_is_better
    report = Report(
        " vs ".join(sample.name for sample in samples) if len(samples) < 4 else "Comparison",
        [*analysis.findings(), *notes],
        list(analysis.blocks()),
        {"Command": command_line("compare", flags, options or {}, words), **provenance},
        [analysis.data()],
    )
    folder = Path(out) if out else free_path(Path("reports"), "compare")
    create_folder(folder, {})
    return Comparison(write_report(report, folder), design.paired, samples, analysis.pairs, report)


def _named(entrants: Sequence[Player]) -> list[_Entrant]:
    groups: dict[int, _Entrant] = {}
    for index, entrant in enumerate(entrants):
        text = "" if isinstance(entrant, Policy) else fspath(entrant)
        if "=" in text[1:] and not Path(text).exists():
            name, pattern = text[: (cut := text.index("=", 1))], text[cut + 1 :]
            members = sorted(glob.glob(str(Path(pattern).expanduser())))  # noqa: PTH207
            groups[index] = _Entrant(name, [*members] or [pattern])
    names = name_all(entrants, {index: group.name for index, group in groups.items()})
    return [
        _Entrant(name, groups[index].members if index in groups else [entrant])
        for index, (name, entrant) in enumerate(zip(names, entrants, strict=True))
    ]


def _is_score_file(member: Player) -> bool:
    if isinstance(member, Policy):
        return False
    if Path(member).suffix and not Path(member).exists():
        raise InputError(f"There is no file {member}. Check the path.")
    if not Path(member).is_file():
        return False
    if Path(member).suffix.lower() != ".json":
        return True
    with Path(member).open("rb") as file:
        return b'"format"' not in (start := file.read(200)) or b'"task"' not in start


def _from_players(
    named: Sequence[_Entrant],
    seated: tuple[list[Policy], Listing],
    seeds: Ints,
    workers: Workers,
    paired: bool | None,
) -> tuple[list[Sample], Design]:
    policies, listing = seated
    played = (listing.arena.score(p, seeds, listing.context, workers).values[0] for p in policies)
    scores = {name: [next(played) for _ in members] for name, members in named}
    how = f"All played the same {len(seeds):,} fresh episodes of {listing.arena.id.name}."
    if all(len(members) == 1 for _, members in named):
        keys = list(map(str, seeds.tolist()))
        samples = [Sample(name, own[0], keys) for name, own in scores.items()]
        paired = paired is not False
        matching = "They are paired by episode." if paired else "They are treated as unpaired."
        return samples, Design(paired, f"{how} {matching}", "policies")
    samples = []
    for name, members in named:
        keys = [str(RunFolder(str(run)).settings().seed) for run in members] if paired else []
        samples.append(Sample(name, np.mean(scores[name], axis=1), keys))
    matching = "Runs are paired by training seed." if paired else "Runs are unpaired."
    return as_groups(samples), Design(bool(paired), f"{how} {matching}", "methods")
