"""Test a study's finished runs against each of several opponents."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from evo import tasks
from evo.errors import InputError
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.reports.document import Table
from evo.studies.experiments.plan import Job, Matches, Study
from evo.support.arrays import Floats
from evo.support.records import Record
from evo.support.seeds import Purpose, episode_seeds
from evo.training.folder import RunFolder

FILE = "matches.json"

logger = logging.getLogger(__name__)


class WinRates(Record):
    against: dict[str, float]


def as_installed(study: Study) -> Study:
    """A study that asks for a real game, as it can be run on this machine."""
    if not (study.matches and study.matches.real):
        return study
    try:
        for task in study.tasks:
            tasks.load(task.name, task.options).made_real()
    except InputError as error:
        logger.warning("The matches are played in evo's own simulator. %s", error)
        return study.replace(matches=study.matches.replace(real=False, real_options={}))
    extra = study.matches.real_options
    return study.replace(tasks=[task.replace(options=task.options | extra) for task in study.tasks])


def play_missing(
    matches: Matches,
    jobs: Sequence[Job],
    definitions: Sequence[TaskDefinition],
    path: Path,
    workers: Workers,
) -> None:
    missing = [job for job in jobs if not (path / job.folder / FILE).exists()]
    if not missing:
        return
    logger.info("Playing the matches of %d runs", len(missing))
    pickles = [
        Pickled.of(definition.made_real() if matches.real else definition)
        for definition in definitions
    ]
    calls = [
        (
            pickles[job.task],
            Policy.load(RunFolder(path / job.folder).policy),
            matches,
            job.settings.seed,
        )
        for job in missing
    ]
    for index, rates in workers.as_completed(_play, calls):
        rates.save(path / missing[index].folder / FILE)


def _play(
    pickled: Pickled[TaskDefinition], policy: Policy, matches: Matches, seed: int
) -> WinRates:
    return win_rates(pickled.open(), policy, matches, seed)


def win_rates(definition: TaskDefinition, policy: Policy, matches: Matches, seed: int) -> WinRates:
    seeds, rates = episode_seeds(Purpose.EVALUATION, seed, matches.episodes), {}
    for name in matches.opponents:
        context = definition.against([definition.player(name)]).context
        rates[name] = definition.arena.score(policy, seeds, context, Workers(1)).win_rate
    return WinRates(against=rates)


def stored_rates(jobs: Sequence[Job], path: Path) -> Floats:
    """[job, opponent]"""
    return np.array(
        [list(WinRates.load(path / job.folder / FILE).against.values()) for job in jobs]
    )


def matches_table(matches: Matches, rates: Mapping[str, Floats]) -> Table:
    """`rates` are [run, opponent] for each row."""
    rows = [
        (name, *(f"{own.mean():.3f} ± {own.std(ddof=1):.3f}" for own in runs.T))
        for name, runs in rates.items()
    ]
    rows += [(f"published: {name}", *map(str, own)) for name, own in matches.published.items()]
    where = "in the real game" if matches.real else "in evo's simulator"
    note = f"The mean and the deviation over the runs, of {matches.episodes:,} fresh games each."
    return Table(f"Win rates {where}", ("Player", *matches.opponents), rows, note)
