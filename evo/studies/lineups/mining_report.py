"""The report of lineup mining."""

import math
from collections.abc import Iterator

from evo.reports.charts import heatmap
from evo.reports.document import Block, Data, Report, Table
from evo.studies.lineups.estimates import Estimate, Z
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.ranking import (
    AS_GOOD,
    CLOSE,
    FEWEST_FIGHTS,
    FIELD_SHARE,
    FIXED_FIELD_SHARE,
    Ranking,
    Reply,
    counter,
    final_evaluator,
    matchup_margin,
)
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.lineups.files import join_names
from evo.tasks.battler.rosters.units import Roster

RARELY_STOPPED, CHARTED = 0.001, 12


def lineup_text(roster: Roster, lineup: Lineup) -> str:
    return join_names(roster.names(lineup))


def mining_report(
    miner: Miner, rankings: dict[int | None, Ranking], replies: dict[int | None, Reply]
) -> Report:
    plan, ranking = miner.plan, rankings[None]
    best = lineup_text(plan.roster, ranking.lineups[0])
    if plan.opponents:
        field = f"the {len(plan.opponents.lineups):,} opponents"
        verdict = f"The best lineup is {best}. It wins {ranking.win_rates[0]:.1%} against {field}."
    elif (margin := matchup_margin(miner)) > AS_GOOD:
        verdict = (
            f"The best lineup may be {best}, but matchups are known only to ± {100 * margin:.0f} "
            "points, so close ones may be the wrong way round. More --fights would settle that."
        )
    elif (played := len(ranking.mixture.played)) == 1:
        verdict = f"The best lineup is {best}. It beats or ties all others that were found."
    else:
        verdict = (
            f"The best lineup is {best}. It has counters, so play it in {ranking.weights[0]:.0%} "
            f"of games. The table has the {played} lineups to mix."
        )
    checks = [*closeness(miner, replies), *caveats(miner)]
    if evaluator := final_evaluator(miner, ranking):
        checks.append(
            f"The lineup evaluator predicts win rates with RMSE {evaluator.error:.3f} on "
            f"{evaluator.held_out} held-out lineups; a constant has {evaluator.constant_error:.3f}."
        )
    columns = [f"unit {place + 1}" for place in range(len(ranking.lineups[0]))]
    rows = [
        (*plan.roster.names(lineup), weight, rate)
        for lineup, weight, rate in zip(*ranking[:3], strict=True)
    ]
    return Report(
        "Lineup mining",
        [verdict, *filter(None, [plan.roster.caveat]), *checks, *plan.roster.notes],
        [*_blocks(miner, ranking), *caps_table(miner, rankings, replies)],
        {"Command": plan.command, "Seed": str(plan.seed)},
        [Data("lineups", (*columns, "weight", "win_rate"), lambda: rows)],
    )


def closeness(miner: Miner, replies: dict[int | None, Reply]) -> Iterator[str]:
    if reply := replies.get(None):
        rate, units = reply.win_rate, lineup_text(miner.plan.roster, reply.lineup)
        is_close = rate.high <= CLOSE and matchup_margin(miner) <= AS_GOOD
        state = "close to an equilibrium" if is_close else "not shown to be an equilibrium"
        yield (
            f"The metagame is {state}: a fresh search wins {rate.value:.1%} "
            f"(± {100 * rate.margin:.1f}) against it, with {units}."
            + " More --rounds or --fights would narrow that."
            * (not is_close)
        )
    if caps := [str(cap) for cap, own in replies.items() if cap is not None and own.is_ahead]:
        yield f"A fresh search still clearly beats the mixture up to level {' and '.join(caps)}."


def caveats(miner: Miner) -> Iterator[str]:
    tally = miner.referee.tally
    if tally.stopped > RARELY_STOPPED * tally.fights:
        yield f"{tally.stopped / tally.fights:.1%} of the fights hit a limit, and scored as ties."


def caps_table(
    miner: Miner, rankings: dict[int | None, Ranking], replies: dict[int | None, Reply]
) -> Iterator[Table]:
    rows = [
        (
            str("any" if cap is None else cap),
            lineup_text(miner.plan.roster, ranking.lineups[0]),
            *([f"{replies[cap].win_rate.value:.0%}"] if replies else []),
        )
        for cap, ranking in rankings.items()
    ]
    if len(rows) > 1:
        columns = ("Up to level", "Units, from left to right", *["Best reply"] * bool(replies))
        note = "What a fresh search wins against that cap's mixture; 50% at an equilibrium."
        yield Table("The best lineup under each level cap", columns, rows, note * bool(replies), 2)


def _rate_text(rate: Estimate) -> str:
    places = int(rate.margin < AS_GOOD)
    return f"{rate.value:.{places}%} ± {100 * rate.margin:.{places}f}"


def _blocks(miner: Miner, ranking: Ranking) -> Iterator[Block]:
    roster, is_fixed = miner.plan.roster, miner.plan.opponents is not None
    numbers = [str(number + 1) for number in range(len(ranking.lineups))]
    fights = miner.fights(FIXED_FIELD_SHARE if is_fixed else FIELD_SHARE, FEWEST_FIGHTS)
    field = "the opponents" if is_fixed else "all the lineups that were found, equally weighted"
    yield Table(
        "Top lineups",
        ("No.", "Units, from left to right", "Win rate", *["Weight"] * (not is_fixed)),
        [
            (
                number,
                lineup_text(roster, lineup),
                _rate_text(Estimate(rate, Z / 2 / math.sqrt(fights))),
                *[f"{weight:.1%}"] * (not is_fixed),
            )
            for number, lineup, weight, rate in zip(numbers, *ranking[:3], strict=True)
        ],
        f"Win rates are against {field}, in {fights:,} fresh fights each, and a tie counts half."
        + " The weights are a Nash mixture: no lineup here beats it." * (not is_fixed),
        labels=2,
    )
    counters = zip(
        numbers, [counter(miner, own) for own in ranking.lineups[: miner.plan.top]], strict=False
    )
    yield Table(
        "Counters",
        ("Against", "The best lineup found", "Win rate"),
        [
            (number, lineup_text(roster, lineup), _rate_text(rate))
            for number, (lineup, rate) in counters
        ],
        "A rate below 50% means that no counter was found.",
        labels=2,
    )
    note = f"The row's win rate in percent against the column, ± {100 * matchup_margin(miner):.0f}."
    yield heatmap(100 * ranking.matrix[:CHARTED, :CHARTED], numbers[:CHARTED], "Matchups", note)
