"""The report of lineup mining."""

from collections.abc import Iterator

from evo.reports.charts import heatmap
from evo.reports.document import Block, Data, Report, Table
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.ranking import (
    MATCHUP_FIGHTS,
    Ranking,
    challenger,
    counter,
    final_evaluator,
    rank,
)
from evo.tasks.battler.fights.simulator import Lineup
from evo.tasks.battler.lineups.files import join_names
from evo.tasks.battler.rosters.units import Roster

SETTLED = 0.55


def lineup_text(roster: Roster, lineup: Lineup) -> str:
    return join_names(roster.names(lineup))


def mining_report(miner: Miner, ranking: Ranking) -> Report:
    plan, best = miner.plan, lineup_text(miner.plan.roster, ranking.lineups[0])
    if plan.opponents:
        field = f"the {len(plan.opponents.lineups)} opponents"
        verdict = f"The best lineup wins {ranking.win_rates[0]:.1%} against {field}: {best}."
    elif (played := int((ranking.weights > 0).sum())) == 1:
        verdict = f"One lineup leads all that were found: {best}."
    else:
        share = ranking.weights[0]
        verdict = f"The metagame mixes {played} lineups, first this one at {share:.0%}: {best}."
    evaluator, checks = final_evaluator(miner, ranking), []
    if not plan.opponents:
        lineup, rate = challenger(miner, ranking)
        advice = " More --rounds would narrow that." * (rate > SETTLED)
        units = lineup_text(plan.roster, lineup)
        checks.append(
            f"One more search wins {rate:.0%} against this result, with: {units}.{advice}"
        )
    if evaluator.error is not None:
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
        [verdict, *plan.roster.notes, *checks],
        list(_blocks(miner, ranking)),
        {"Command": plan.command, "Seed": str(plan.seed)},
        [Data("lineups", (*columns, "weight", "win_rate"), lambda: rows)],
    )


def _blocks(miner: Miner, ranking: Ranking) -> Iterator[Block]:
    roster, is_fixed = miner.plan.roster, miner.plan.opponents is not None
    numbers = [str(number + 1) for number in range(len(ranking.lineups))]
    field = "the opponents" if is_fixed else "all the lineups that were found, equally weighted"
    yield Table(
        "Top lineups",
        ("No.", "Units, from left to right", "Win rate", *["Weight"] * (not is_fixed)),
        [
            (
                number,
                lineup_text(roster, lineup),
                f"{rate:.1%}",
                *[f"{weight:.1%}"] * (not is_fixed),
            )
            for number, lineup, weight, rate in zip(numbers, *ranking[:3], strict=True)
        ],
        f"Win rates are against {field}, on fresh seeds, and a tie counts half."
        + " The weights are a Nash mixture: no lineup here beats it." * (not is_fixed),
        labels=2,
    )
    counters = zip(numbers, [counter(miner, lineup) for lineup in ranking.lineups], strict=True)
    yield Table(
        "Counters",
        ("Against", "The best lineup found", "Win rate"),
        [
            (number, lineup_text(roster, lineup), f"{rate:.1%}")
            for number, (lineup, rate) in counters
        ],
        "A rate below 50% means that no counter was found.",
        labels=2,
    )
    note = f"The row's win rate in percent against the column, over {MATCHUP_FIGHTS:,} fights."
    yield heatmap(100 * ranking.matrix, numbers, "Matchups", note)
    if caps := [cap for cap in miner.spaces if cap is not None]:
        yield Table(
            "The best lineup under each level cap",
            ("Up to level", "Units, from left to right"),
            [(str(cap), lineup_text(roster, rank(miner, cap).lineups[0])) for cap in caps],
            "Each comes from a shorter search"
            + " in the metagame of its own level" * (not is_fixed)
            + ".",
            labels=2,
        )
