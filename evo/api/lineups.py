"""Fights and lineup mining."""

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
from evo.spreadsheets.selecting import conditions_in
from evo.studies.lineups.mining import Miner, Mining, usual_fights
from evo.studies.lineups.mining_report import mining_report
from evo.studies.lineups.odds import Odds, best_order
from evo.studies.lineups.ranking import best_replies, rank
from evo.support.folders import (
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
FEWEST_FIGHTS, MOST_FIGHTS = 1000, 10**10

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
    best_reply: float | None
    """What a fresh search wins against the mixture; None against fixed opponents."""
    fights: int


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
    odds = Odds.of(simulator, ours, theirs, seeds)
    seconds, reordered = perf_counter() - started, None
    if order:
        best = best_order(simulator, ours, theirs, seed)
        reordered = roster.names(best), Odds.of(simulator, best, theirs, seeds)
    if watch:
        clips = {"A": fight_clip(simulator, roster, ours, theirs, int(seeds[0]))}
        caption = f"The first fight of seed {seed}. A win scores 1, and a tie a half."
        write_replay(replay_page("A fight", caption, SCRIPT, clips), new_file(watch, "", ""))
    first_fight = Odds.of(simulator, ours, theirs, seeds[:1])
    margin = round(first_fight.damage_dealt - first_fight.damage_taken)
    log = list(narrate(events, roster, None if first_fight.limit else margin))
    return FightResult(odds, seconds, log, reordered, roster.notes)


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
    workers = workers_for(jobs, device=device)
    plan = mining_plan("mine", UnitTable(units, columns), workers, settings, {})
    path = Path(out) if out else free_path(Path("runs"), "mine")
    return _finish_mining(JobFolder.begin(path, plan), workers)


def resume_mining(
    folder: str | Path, *, jobs: int | None = None, device: str | None = None
) -> MiningResult:
    """Go on with stopped mining. The folder has its own copy of the units."""
    return _finish_mining(JobFolder.open(folder, Mining), workers_for(jobs, device=device))


def mining_plan(
    verb: str,
    table: UnitTable,
    workers: Workers,
    settings: Mapping[str, Any],
    more_flags: Mapping[str, object],
    share: float = 1,
) -> Mining:
    """It gets that `share` of the user's budget."""
    limits = {name: value for name, value in settings.items() if name in Constraints.model_fields}
    own = {name: value for name, value in settings.items() if name not in limits}
    fights, where = own.pop("fights", None), conditions_in(own.pop("where", None))
    if fights is not None and not (
        isinstance(fights, int) and FEWEST_FIGHTS <= fights <= MOST_FIGHTS
    ):
        raise InputError(
            f"Invalid fights: must be from {FEWEST_FIGHTS:,} to {MOST_FIGHTS:,} (got {fights})."
        )
    if limits.get("max_cost") is not None and (problem := table.cost_problem()):
        raise InputError(problem)
    if own.get("opponents"):
        own["opponents"] = read_lineups(own["opponents"], table.roster, where)
    elif where:
        raise InputError("--where chooses among the rows of --opponents. Give that file too.")
    flags = {k: join_names(v) if isinstance(v, list | tuple) else v for k, v in settings.items()}
    words = [word for pair in table.mapping.items() for word in ("--map", "=".join(pair))]
    words += [word for pair in where for word in ("--where", "=".join(pair))]
    flags = {"units": table.options.get("units"), **flags, "where": None, **more_flags}
    fixed = {"roster": table.roster, "constraints": Constraints.checked(limits)}
    plan = Mining.checked(own | fixed | {"command": command_line(verb, flags, {}, words)})
    simulator = Simulator.of(table.roster, workers)
    plan = plan.within(
        fights and share * fights,
        "rounds" in own,
        usual_fights(plan, simulator) * (1 + (verb == "mine")) // 2,
    )
    Miner(plan, simulator)  # It refuses an unfit method before there is a folder.
    return plan


def play_rounds(miner: Miner, keep: Callable[[Mining], None]) -> None:
    saved_at = monotonic()
    for plan in miner.play_rounds():
        if monotonic() - saved_at > SECONDS_BETWEEN_NOTES:
            keep(plan)
            saved_at = monotonic()
            logger.info("%d rounds done", len(plan.done))
    keep(miner.plan)


def _finish_mining(job: JobFolder[Mining], workers: Workers) -> MiningResult:
    miner = Miner(job.plan, Simulator.of(job.plan.roster, workers))
    with job.working():
        play_rounds(miner, job.keep)
        rankings = {cap: rank(miner, cap) for cap in miner.spaces}
        ranking, replies = rankings[None], best_replies(miner, rankings)
        report = mining_report(miner, rankings, replies)
        lineups = [
            MinedLineup(miner.plan.roster.names(lineup), float(rate), float(weight))
            for lineup, weight, rate in zip(*ranking[:3], strict=True)
        ]
        best_reply = replies[None].win_rate.value if replies else None
        page = write_report(report, job.path)
        return MiningResult(page, lineups, report, best_reply, miner.simulator.tally.fights)
