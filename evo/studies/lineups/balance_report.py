"""The report of a balance analysis."""

from collections.abc import Iterator, Sequence

from evo.reports.charts import intervals
from evo.reports.document import Block, Data, Report, Table
from evo.studies.comparison.samples import listed
from evo.studies.lineups.balance import DEAD_SHARE, DOMINANT_SHARE, Balance
from evo.studies.lineups.combinations import BROKEN_BONUS, BROKEN_PAIR, Bonus, Combo
from evo.studies.lineups.estimates import AMONG_MANY, Estimate, Z, in_points
from evo.studies.lineups.mining_report import caps_table, caveats, closeness, lineup_text
from evo.studies.lineups.strength import NOTABLE
from evo.tasks.battler.game.purchases import Purchase

CHARTED, SHOWN_SYNERGIES, SHOWN_BROKEN = 12, 15, 3


def balance_report(balance: Balance, bought: Sequence[Purchase]) -> Report:
    roster, plan = balance.roster, balance.miner.plan
    rows = [
        (roster.units[v.unit].name, *(v.strength or ("", "")), v.share, v.level_share, v.label)
        for v in balance.verdicts
    ]
    columns = ("name", "strength", "margin", "share", "level_share", "verdict")
    return Report(
        "Balance",
        [*_broken(balance), *_findings(balance), *_habits(balance, bought), *roster.notes],
        [*_units(balance), *_combinations(balance), *_bots(balance, bought), *_metagame(balance)],
        {"Command": plan.command, "Seed": str(plan.seed)},
        [Data("strengths", columns, lambda: rows)],
    )


def figures(estimate: Estimate | None) -> tuple[str, str]:
    return (in_points(estimate.value), estimate.interval) if estimate else ("", "")


def _broken(balance: Balance) -> Iterator[str]:
    for own in balance.broken[:SHOWN_BROKEN]:
        if isinstance(own, Combo):
            yield (
                f"Broken: {' with '.join(balance.roster.names(own.units))}. Together they add "
                f"{100 * own.synergy.value:.0f} points of win rate beyond what they add apart."
            )
        else:
            yield f"Broken: the bonus for {own.name}. {_worth_of(own)}"
    if (more := len(balance.broken) - SHOWN_BROKEN) > 0:
        yield f"{more} more broken combinations are in the report."


def _worth_of(bonus: Bonus) -> str:
    return (
        f"Lineups that have it win {0.5 + bonus.strength.value:.0%} against equally dear ones, and "
        f"it gives them {100 * bonus.adds.value:.0f} points of that."
    )


def _findings(balance: Balance) -> Iterator[str]:
    roster, bench = balance.roster, balance.ratings.bench
    rated = [(roster.units[v.unit].name, v.strength) for v in balance.verdicts if v.strength]
    clear = [
        (name, own) for name, own in rated if abs(own.value) > max(AMONG_MANY * own.margin, 0.005)
    ]
    ends = [
        f"{name} is the {word} ({in_points(own.value)} points, ± {100 * own.margin:.1f})"
        for word, sign, ordered in (("strongest", 1, clear), ("weakest", -1, clear[::-1]))
        for name, own in ordered[:1]
        if sign * own.value > 0
    ]
    if ends:
        yield f"For its {roster.price}, {', and '.join(ends)}."
    elif rated:
        margin = 100 * max(own.margin for _, own in rated)
        yield f"No unit clearly differs from others of its {roster.price} (± {margin:.1f} points)."
    yield from filter(None, [roster.caveat])
    labelled = {
        label: roster.names(v.unit for v in balance.verdicts if v.label == label)
        for label in ("dominant", "dead", "unaffordable", "unrated")
    }
    if names := labelled.pop("unrated"):
        yield f"Not rated, for want of another of their {roster.price} to meet: {listed(names)}."
    if names := labelled.pop("unaffordable"):
        yield f"Unaffordable, since no legal lineup has them: {listed(names)}."
    for label, names in labelled.items() if rated else ():
        yield f"{label.capitalize()} units ({len(names)}): {listed(names) or 'none'}."
    if balance.bonuses and not (bonus := balance.bonuses[0]).is_broken:
        yield f"The strongest tribe bonus is that for {bonus.name}. {_worth_of(bonus)}"
    if roster.priced and bench.space.rules.max_cost is None:
        yield "Without --max-cost a lineup may cost anything, so the shares favour dear units."
    if bench.space.size < balance.miner.spaces[None].size:
        yield f"A lineup takes every unit, so they were rated in lineups of {bench.space.size}."
    yield from closeness(balance.miner, balance.replies)
    yield from caveats(balance.miner)


def _units(balance: Balance) -> Iterator[Block]:
    roster, price = balance.roster, balance.roster.price
    units = [(roster.units[verdict.unit], verdict) for verdict in balance.verdicts]
    rated = [(unit.name, verdict.strength) for unit, verdict in units if verdict.strength]
    if extremes := rated[:CHARTED] + rated[CHARTED:][-CHARTED:]:
        estimates = {name: (100 * s.value, 100 * s.low, 100 * s.high) for name, s in extremes}
        axis = f"Points of win rate, for its {price}"
        yield intervals(estimates, "The strongest and the weakest", axis)
    headings = ("Strength", "95% interval", "Share", "At its level")
    yield Table(
        "Units",
        ("Unit", "Verdict", price.capitalize(), "Stats", *headings),
        [
            (
                *(unit.name, v.label, f"{unit.cost:g}", unit.stats, *figures(v.strength)),
                *(f"{v.share:.0%}", f"{v.level_share:.0%}"),
            )
            for unit, v in units
        ],
        f"Strength: the points of win rate that a legal lineup gains by this unit, in place of a "
        f"middling one of its {price}. Their spread is {100 * balance.ratings.spread.value:.1f}. "
        "Share: how much of the metagame plays it, in the whole game and under the cap of its own "
        f"level. Dominant: a strength above {2 * NOTABLE * 100:.0f}, or above {NOTABLE * 100:.0f} "
        f"with a share of {DOMINANT_SHARE:.0%} under some cap. Dead: a strength below "
        f"{-NOTABLE * 100:.0f}, and a share below {DEAD_SHARE:.0%} under every cap.",
        labels=2,
    )


def _combinations(balance: Balance) -> Iterator[Block]:
    yield Table(
        "Synergies",
        ("Unit", "Partner", "Verdict", "Extra points", "95% interval", "Over either alone"),
        [
            (
                *(*balance.roster.names(combo.units), "broken" * combo.is_broken),
                *(*figures(combo.synergy), in_points(combo.strength.value)),
            )
            for combo in balance.combos[:SHOWN_SYNERGIES]
        ],
        "What two units add together beyond what they add apart, measured again on fresh seeds; "
        "and their lead over the better one alone. Broken: each figure is clearly above "
        f"{in_points(BROKEN_PAIR)}.",
        labels=3,
    )
    if balance.bonuses:
        yield Table(
            "Tribe bonuses",
            ("Bonus", "Verdict", "Strength", "95% interval", "It adds", "Share"),
            [
                (
                    *(bonus.name, "broken" * bonus.is_broken, *figures(bonus.strength)),
                    *(in_points(bonus.adds.value), f"{balance.share_of(bonus):.0%}"),
                )
                for bonus in balance.bonuses
            ],
            "The lead of lineups that have it over equally dear ones, and what they would lose "
            f"without it. Broken: each figure is clearly above {in_points(BROKEN_BONUS)}.",
            labels=2,
        )


def _habits(balance: Balance, bought: Sequence[Purchase]) -> Iterator[str]:
    if offered := [own for own in bought if own.offered >= 20]:
        most, *_ = ranked = sorted(offered, key=lambda own: -own.bought / own.offered)
        yield (
            f"In the full game, the bot buys {most.name} most readily ({_rate(most)} of those who "
            f"see it) and {ranked[-1].name} least ({_rate(ranked[-1])})."
        )


def _rate(purchase: Purchase) -> str:
    return f"{purchase.bought / purchase.offered:.0%}" if purchase.offered else ""


def _bots(balance: Balance, bought: Sequence[Purchase]) -> Iterator[Block]:
    by_name, rows = {purchase.name: purchase for purchase in bought}, []
    for verdict in balance.verdicts if bought else ():
        unit = balance.roster.units[verdict.unit]
        own = by_name[unit.name]
        place = "" if own.placement is None else f"{own.placement:.2f}"
        lead = "" if own.lead is None else f"{own.lead:+.2f} ± {Z * (own.error or 0):.2f}"
        rows.append(
            (unit.name, str(unit.level), figures(verdict.strength)[0], _rate(own), place, lead)
        )
    if rows:
        yield Table(
            "In the full game",
            ("Unit", "Level", "Strength", "Bought", "Mean place", "Places ahead of its level"),
            rows,
            "Eight copies of the bot play each other. Bought: by that share of those to whom it "
            "was offered. Places are those of its buyers, and show no cause.",
        )


def _metagame(balance: Balance) -> Iterator[Block]:
    ranking = balance.rankings[None]
    mixed = zip(ranking.lineups, ranking.shares, strict=True)
    yield Table(
        "The metagame",
        ("Units, from left to right", "Weight"),
        [(lineup_text(balance.roster, lineup), f"{w:.1%}") for lineup, w in mixed if w],
        f"It is as diverse as {balance.effective_lineups:.1f} equally common lineups and "
        f"{balance.effective_units:.1f} equally common units.",
    )
    yield from caps_table(balance.miner, balance.rankings, balance.replies)
