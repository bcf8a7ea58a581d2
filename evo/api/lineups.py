"""Fights and lineup mining."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic, perf_counter
from typing import Any, NamedTuple

from evo.api.fight_setup import Setup, resume_line
from evo.api.players import fresh_seeds
from evo.api.replays import write_replay
from evo.errors import InputError
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.notebook import Reported
from evo.reports.replay.page import replay_page
from evo.spreadsheets.selecting import conditions_in
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.mining_plan import Mining, usual_fights
from evo.studies.lineups.mining_report import mining_report
from evo.studies.lineups.odds import Odds, best_order
from evo.studies.lineups.ranking import best_replies, rank
from evo.support.folders import (
    free_path,
    new_file,
)
from evo.support.jobs import JobFolder
from evo.support.records import Record
from evo.tasks.battler.fights.base import Lineup, Referee
from evo.tasks.battler.fights.narration import narrate
from evo.tasks.battler.fights.own import OwnReferee
from evo.tasks.battler.fights.scenes import SCRIPT, fight_clip
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.files import parse_lineup, read_lineups
from evo.tasks.battler.lineups.space import Constraints
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Roster

SECONDS_BETWEEN_NOTES = 2.0
FIGHTS, QUICK_FIGHTS, SLOW_FIGHTS = range(5000, 10**10 + 1), 100_000, 4000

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


@dataclass(frozen=True, repr=False)
class MiningResult(Reported):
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
    fights: int | None = None,
    seed: int = 0,
    order: bool = False,
    watch: str | Path | None = None,
    **given: Any,
) -> FightResult:
    """The odds of two lineups of unit names. With `order`, also the first one's best order.

    `watch` is a new .html or .gif file for a replay of the first fight. `given` has the table, the
    rules and the workers.
    """
    setup = Setup.of(given)
    Record.checked(setup.others, "keyword")
    roster, log = setup.table().roster, []
    ours, theirs = parse_lineup(first, roster), parse_lineup(second, roster)
    referee = setup.referee(roster)
    if isinstance(referee, OwnReferee):
        referee = replace(referee, swaps=False)
        if watch:
            raise InputError("Your own fight tells evo its result alone, so it has no replay.")
    usual = SLOW_FIGHTS if referee.usual_fights else QUICK_FIGHTS
    seeds = fresh_seeds(seed, usual if fights is None else fights, "fights")
    if isinstance(referee, Simulator):
        log = _first_fight(referee, roster, ours, theirs, seed, watch)
    started, odds = perf_counter(), Odds.of(referee, ours, theirs, seeds)
    seconds, reordered = perf_counter() - started, None
    if order:
        best = best_order(referee, ours, theirs, seed, 4 * usual)
        reordered = roster.names(best), Odds.of(referee, best, theirs, seeds)
    return FightResult(
        odds, seconds, log, reordered, (*roster.notes, *filter(None, [roster.caveat]))
    )


def _first_fight(
    simulator: Simulator,
    roster: Roster,
    ours: Lineup,
    theirs: Lineup,
    seed: int,
    watch: str | Path | None,
) -> list[str]:
    luck = int(fresh_seeds(seed, 1)[0])
    if watch:
        clips = {"A": fight_clip(simulator, roster, ours, theirs, luck)}
        caption = f"The first fight of seed {seed}. A win scores 1, and a tie a half."
        write_replay(replay_page("A fight", caption, SCRIPT, clips), new_file(watch, "", ""))
    events, margin = simulator.log(ours, theirs, luck), simulator.margin(ours, theirs, luck)
    return list(narrate(events, roster, margin))


def mine(
    units: str | Path | None = None, *, out: str | Path | None = None, **given: Any
) -> MiningResult:
    """Find the lineups that dominate. `given` are the constraints and the other flags."""
    setup = Setup.of({"units": units, **given})
    referee = setup.referee((table := setup.table()).roster)
    plan = mining_plan("mine", setup, table, referee, {})
    path = Path(out) if out else free_path(Path("runs"), "mine")
    return _finish_mining(JobFolder.begin(path, plan), referee)


def resume_mining(folder: str | Path, **given: Any) -> MiningResult:
    """Go on with stopped mining. The folder has its own copy of the units, but not your `fight`."""
    job = JobFolder.open(folder, Mining)
    return _finish_mining(job, Setup.of(given).referee_again(job.plan))


def mining_plan(
    verb: str,
    setup: Setup,
    table: UnitTable,
    referee: Referee,
    more_flags: Mapping[str, object],
    share: float = 1,
) -> Mining:
    """It gets that `share` of the budget."""
    limits = {name: own for name, own in setup.others.items() if name in Constraints.model_fields}
    own = {name: value for name, value in setup.others.items() if name not in limits}
    fights, where = own.pop("fights", referee.usual_fights), conditions_in(own.pop("where", None))
    if fights is not None and not (isinstance(fights, int) and fights in FIGHTS):
        raise InputError(
            f"Invalid fights: must be from {FIGHTS[0]:,} to {FIGHTS[-1]:,} (got {fights})."
        )
    if limits.get("max_cost") is not None and (problem := table.cost_problem()):
        raise InputError(problem)
    if own.get("opponents"):
        own["opponents"] = read_lineups(own["opponents"], table.roster, where)
    elif where:
        raise InputError("--where chooses among the rows of --opponents. Give that file too.")
    fixed = {"roster": table.roster, "constraints": Constraints.checked(limits)}
    texts = {"command": setup.command(verb, more_flags), "own_fight": setup.own_fight}
    plan = Mining.checked(own | fixed | texts)
    usual = usual_fights(plan, referee) // (1 if verb == "mine" else 2)
    plan = plan.within(fights and share * fights, "rounds" in own, usual)
    Miner(plan, referee)  # It refuses an unfit method before there is a folder.
    return plan


def play_rounds(miner: Miner, keep: Callable[[Mining], None]) -> None:
    saved_at = monotonic()
    for plan in miner.play_rounds():
        if monotonic() - saved_at > SECONDS_BETWEEN_NOTES:
            keep(plan)
            saved_at = monotonic()
            logger.info("%d rounds done", len(plan.done))
    keep(miner.plan)


def _finish_mining(job: JobFolder[Mining], referee: Referee) -> MiningResult:
    miner = Miner(job.plan, referee)
    with job.working(resume_line(job.path, job.plan)):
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
        return MiningResult(page, lineups, report, best_reply, miner.referee.tally.fights)
