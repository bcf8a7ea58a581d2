"""Fights, lineup mining and balance analysis."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, perf_counter
from typing import Any, NamedTuple

from evo.api.devices import workers_for
from evo.api.players import fresh_seeds
from evo.api.replays import write_replay
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.replay.page import replay_page
from evo.studies.lineups import balance as balancing
from evo.studies.lineups.balance import Balancing, SourceTable
from evo.studies.lineups.balance_report import NEW_TABLE, balance_report
from evo.studies.lineups.mining import Miner, Mining
from evo.studies.lineups.mining_report import mining_report
from evo.studies.lineups.odds import Odds, best_order
from evo.studies.lineups.ranking import rank
from evo.support.folders import (
    check_free,
    free_path,
    new_file,
)
from evo.support.jobs import JobFolder
from evo.tasks.battler.fights.narration import narrate
from evo.tasks.battler.fights.scenes import SCRIPT, fight_clip
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.files import join_names, parse_lineup, read_lineups
from evo.tasks.battler.lineups.space import Constraints
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.training.command import command_line

SECONDS_BETWEEN_NOTES = 2.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FightResult:
    odds: Odds
    seconds: float
    log: list[str]
    """Of the first fight."""
    best_order: tuple[list[str], Odds] | None
    notes: tuple[str, ...]
    """What was understood of the unit table."""


class MinedLineup(NamedTuple):
    units: list[str]
    win_rate: float
    weight: float


@dataclass(frozen=True)
class MiningResult:
    path: Path
    """The report's page."""
    lineups: list[MinedLineup]
    report: Report


class UnitBalance(NamedTuple):
    name: str
    strength: float
    margin: float
    share: float
    dominant: bool
    dead: bool


@dataclass(frozen=True)
class BalanceResult:
    path: Path
    """The report's page."""
    units: list[UnitBalance]
    suggested: Path | None
    """The new table, if any change is suggested."""
    report: Report


def fight(
    first: str | Sequence[str],
    second: str | Sequence[str],
    *,
    units: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    fights: int = 100_000,
    seed: int = 0,
    order: bool = False,
    watch: str | Path | None = None,
    jobs: int | None = None,
    device: str | None = None,
) -> FightResult:
    """The odds of two lineups of unit names. With `order`, also the first one's best order.

    `watch` is a new .html or .gif file for a replay of the first fight.
    """
    roster, seeds = UnitTable(units, columns).roster, fresh_seeds(seed, fights, "fights")
    ours, theirs = parse_lineup(first, roster), parse_lineup(second, roster)
    simulator = Simulator.of(roster, workers_for(jobs, device=device))
    events, started = simulator.log(ours, theirs, seeds[0]), perf_counter()
    margins = simulator.duel(ours, theirs, seeds)
    seconds, reordered = perf_counter() - started, None
    if order:
        best = best_order(simulator, ours, theirs, seed)
        reordered = roster.names(best), Odds.of(simulator.duel(best, theirs, seeds))
    if watch:
        clips = {"A": fight_clip(simulator, roster, ours, theirs, int(seeds[0]))}
        caption = f"The first fight of seed {seed}. A win scores 1, and a tie a half."
        write_replay(replay_page("A fight", caption, SCRIPT, clips), new_file(watch, "", ""))
    log = list(narrate(events, roster, int(margins[0])))
    return FightResult(Odds.of(margins), seconds, log, reordered, roster.notes)


def mine(
    units: str | Path | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    device: str | None = None,
    **settings: Any,
) -> MiningResult:
    """Find the lineups that dominate. `settings` are the constraints and the other flags."""
    plan = _plan("mine", UnitTable(units, columns), units, columns, settings)
    miner = Miner(plan, workers_for(jobs, device=device))
    path = Path(out) if out else free_path(Path("runs"), "mine")
    return _finish_mining(JobFolder.begin(path, plan), miner)


def resume_mining(
    folder: str | Path, *, jobs: int | None = None, device: str | None = None
) -> MiningResult:
    """Go on with stopped mining. The folder has its own copy of the units."""
    job = JobFolder.open(folder, Mining)
    return _finish_mining(job, Miner(job.plan, workers_for(jobs, device=device)))


def balance(
    units: str | Path | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    suggest: bool = False,
    out: str | Path | None = None,
    jobs: int | None = None,
    device: str | None = None,
    **settings: Any,
) -> BalanceResult:
    """Rate every unit. With `suggest`, write a better balanced table beside the report."""
    if "opponents" in settings:
        raise InputError("Balance is judged in the metagame, so it takes no opponents.")
    if out:
        check_free(Path(out))
    table, workers = UnitTable(units, columns), workers_for(jobs, device=device)
    plan = _plan("balance", table, units, columns, settings, suggest=suggest or None)
    miner = Miner(plan, workers)
    path = Path(out) if out else free_path(Path("reports"), "balance")
    whole = Balancing(before=plan, table=SourceTable.of(table) if suggest else None)
    return _finish_balance(JobFolder.begin(path, whole), miner, workers)


def resume_balance(
    folder: str | Path, *, jobs: int | None = None, device: str | None = None
) -> BalanceResult:
    job, workers = JobFolder.open(folder, Balancing), workers_for(jobs, device=device)
    return _finish_balance(job, Miner(job.plan.before, workers), workers)


def _finish_balance(job: JobFolder[Balancing], miner: Miner, workers: Workers) -> BalanceResult:
    with job.working():
        _play_rounds(miner, lambda plan: job.keep(job.plan.replace(before=plan)))
        before, after, roster = balancing.analyze(miner), None, miner.plan.roster
        if job.plan.table:
            logger.info("Searching for changes, and mining again.")
            mended = job.plan.after or miner.plan.replace(roster=balancing.suggest(before), done=())
            after = before
            if mended.roster != roster:
                again = Miner(mended, workers)
                _play_rounds(again, lambda plan: job.keep(job.plan.replace(after=plan)))
                after = balancing.analyze(again)
        report = balance_report(before, after, job.plan.table)
        rated = [
            UnitBalance(roster.units[v.unit].name, *v.strength, v.share, v.is_dominant, v.is_dead)
            for v in before.verdicts
        ]
        suggested = job.path / f"{NEW_TABLE}.csv" if after and after is not before else None
        return BalanceResult(write_report(report, job.path), rated, suggested, report)


def _plan(
    verb: str,
    table: UnitTable,
    units: str | Path | None,
    columns: Mapping[str, str] | None,
    settings: dict[str, Any],
    **more_flags: object,
) -> Mining:
    limits = {name: value for name, value in settings.items() if name in Constraints.model_fields}
    own = {name: value for name, value in settings.items() if name not in limits}
    if own.get("opponents"):
        own["opponents"] = read_lineups(own["opponents"], table.roster)
    flags = {k: join_names(v) if isinstance(v, list | tuple) else v for k, v in settings.items()}
    mapped = [
        word for field, name in (columns or {}).items() for word in ("--map", f"{field}={name}")
    ]
    command = command_line(verb, {"units": units, **flags, **more_flags}, {}, mapped)
    fixed = {"roster": table.roster, "constraints": Constraints.checked(limits), "command": command}
    return Mining.checked(own | fixed)


def _play_rounds(miner: Miner, keep: Callable[[Mining], None]) -> None:
    saved_at = monotonic()
    for plan in miner.play_rounds():
        if monotonic() - saved_at > SECONDS_BETWEEN_NOTES:
            keep(plan)
            saved_at = monotonic()
            logger.info("%d of %d rounds done", len(plan.done), len(miner.schedule))
    keep(miner.plan)


def _finish_mining(job: JobFolder[Mining], miner: Miner) -> MiningResult:
    with job.working():
        _play_rounds(miner, job.keep)
        ranking = rank(miner, None)
        report = mining_report(miner, ranking)
        lineups = [
            MinedLineup(miner.plan.roster.names(lineup), float(rate), float(weight))
            for lineup, weight, rate in zip(*ranking[:3], strict=True)
        ]
        return MiningResult(write_report(report, job.path), lineups, report)
