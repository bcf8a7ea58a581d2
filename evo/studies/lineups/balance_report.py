"""The report of a balance analysis, and the table with its suggestions."""

from collections.abc import Iterator, Sequence

from evo.reports.charts import intervals
from evo.reports.document import Block, Data, Report, Table
from evo.studies.comparison.samples import listed
from evo.studies.lineups.balance import DOMINANT_SHARE, TOLERANCE, Balance, SourceTable, Verdict
from evo.studies.lineups.mining_report import lineup_text
from evo.studies.lineups.strength import Estimate
from evo.tasks.battler.rosters.units import Roster

CHARTED, SHOWN_SYNERGIES = 12, 15
NEW_TABLE = "units-suggested"


def _points(value: float) -> str:
    return f"{100 * value:+.1f}"


def _interval(estimate: Estimate) -> str:
    return " to ".join(_points(estimate.value + sign * estimate.margin) for sign in (-1, 1))


def _label(verdict: Verdict) -> str:
    return "dominant" if verdict.is_dominant else "dead" if verdict.is_dead else ""


def balance_report(before: Balance, after: Balance | None, table: SourceTable | None) -> Report:
    roster = before.plan.roster
    findings, blocks = list(_findings(before)), list(_blocks(before))
    rows = [
        (roster.units[v.unit].name, *v.strength, v.share, v.level_share, _label(v))
        for v in before.verdicts
    ]
    columns = ("name", "strength", "margin", "share", "level_share", "verdict")
    data = [Data("strengths", columns, lambda: rows)]
    if after is before:
        findings.insert(1, "No unit is far enough from its peers for a change to be suggested.")
    elif after and table:
        findings.insert(1, _outcome(before, after))
        blocks[:0] = _changes(before, after)
        data.append(_new_table(table, roster, after.plan.roster))
    provenance = {"Command": before.plan.command, "Seed": str(before.plan.seed)}
    return Report("Balance", findings, blocks, provenance, data)


def _findings(balance: Balance) -> Iterator[str]:
    roster, first, last = balance.plan.roster, balance.verdicts[0], balance.verdicts[-1]
    yield (
        f"For its {_price(roster)}, {roster.units[first.unit].name} is the strongest unit "
        f"({_points(first.strength.value)} points of win rate) and {roster.units[last.unit].name} "
        f"the weakest ({_points(last.strength.value)})."
    )
    yield from roster.notes
    for label in ("dominant", "dead"):
        names = roster.names(v.unit for v in balance.verdicts if _label(v) == label)
        yield f"{label.capitalize()} units ({len(names)}): {listed(names) or 'none'}."
    yield (
        f"The metagame is as diverse as {balance.effective_lineups:.1f} equally common lineups and "
        f"{balance.effective_units:.1f} equally common units."
    )


def _price(roster: Roster) -> str:
    return "cost" if roster.priced else "level"


def _blocks(balance: Balance) -> Iterator[Block]:
    roster, price = balance.plan.roster, _price(balance.plan.roster)
    units = [(roster.units[verdict.unit], verdict) for verdict in balance.verdicts]
    extremes = units[:CHARTED] + units[CHARTED:][-CHARTED:]
    estimates = {
        unit.name: (100 * value, 100 * (value - margin), 100 * (value + margin))
        for unit, (_, (value, margin), *_) in extremes
    }
    yield intervals(
        estimates, "The strongest and the weakest", f"Points of win rate, for its {price}"
    )
    yield Table(
        "Units",
        (
            "Unit",
            "Verdict",
            price.capitalize(),
            "Stats",
            "Strength",
            "95% interval",
            "Share",
            "At its level",
        ),
        [
            (
                *(unit.name, _label(v), f"{unit.cost:g}", f"{unit.attack}/{unit.health}"),
                *(
                    _points(v.strength.value),
                    _interval(v.strength),
                    f"{v.share:.0%}",
                    f"{v.level_share:.0%}",
                ),
            )
            for unit, v in units
        ],
        f"Strength: the points of win rate that a unit adds to a random lineup of its {price}. "
        "Share: how much of the metagame plays it, in the whole game and under the cap of its own "
        f"level. Dominant: clearly above {_points(TOLERANCE)}, and at least {DOMINANT_SHARE:.0%} "
        f"at its level. Dead: clearly below {_points(-TOLERANCE)}, and played under no cap.",
        labels=2,
    )
    synergies = balance.trials.synergies(balance.ranking.lineups)[:SHOWN_SYNERGIES]
    yield Table(
        "Synergies",
        ("Unit", "Partner", "Extra points", "95% interval"),
        [
            (*roster.names(pair), _points(extra.value), _interval(extra))
            for pair, extra in synergies
        ],
        "What two units add together beyond what they add apart, measured again on fresh seeds.",
        labels=2,
    )
    yield _metagame(balance, "The metagame")


def _metagame(balance: Balance, title: str) -> Table:
    mixed = zip(balance.ranking.lineups, balance.ranking.weights, strict=True)
    rows = [(lineup_text(balance.plan.roster, lineup), f"{w:.1%}") for lineup, w in mixed if w]
    return Table(title, ("Units, from left to right", "Weight"), rows)


def _outcome(before: Balance, after: Balance) -> str:
    count = len(changed_units(before.plan.roster, after.plan.roster))
    is_flatter = after.effective_units > before.effective_units
    return (
        f"Changes to {count} units are in {NEW_TABLE}.csv. Mined again, the metagame is "
        f"{'no ' * (not is_flatter)}flatter: {after.effective_units:.1f} effective units, "
        f"from {before.effective_units:.1f}. The spread of strengths goes from "
        f"{100 * before.spread:.1f} to {100 * after.spread:.1f} points."
    )


def changed_units(old: Roster, new: Roster) -> list[int]:
    return [index for index, unit in enumerate(old.units) if unit != new.units[index]]


def _changes(before: Balance, after: Balance) -> Iterator[Block]:
    sides, rows = (before, after), []
    for index in changed_units(before.plan.roster, after.plan.roster):
        units = [side.plan.roster.units[index] for side in sides]
        verdicts = [next(v for v in side.verdicts if v.unit == index) for side in sides]
        stats = " to ".join(f"{unit.attack}/{unit.health}" for unit in units)
        strengths = " to ".join(_points(verdict.strength.value) for verdict in verdicts)
        shares = " to ".join(f"{verdict.level_share:.0%}" for verdict in verdicts)
        rows.append((units[0].name, stats, strengths, shares))
    yield Table("Suggested changes", ("Unit", "Stats", "Strength", "Share at its level"), rows)
    columns = (
        "Table",
        "Effective lineups",
        "Effective units",
        "Spread of strengths",
        "Dominant",
        "Dead",
    )
    yield Table(
        "Before and after",
        columns,
        [(name, *_figures(side)) for name, side in zip(("before", "after"), sides, strict=True)],
        "Mining is a search, so the diversity varies from one seed to another.",
    )
    yield _metagame(after, "The metagame after the changes")


def _figures(balance: Balance) -> Sequence[str]:
    labels = [_label(verdict) for verdict in balance.verdicts]
    sizes = (balance.effective_lineups, balance.effective_units, 100 * balance.spread)
    return [
        *(f"{size:.1f}" for size in sizes),
        str(labels.count("dominant")),
        str(labels.count("dead")),
    ]


def _new_table(table: SourceTable, old: Roster, new: Roster) -> Data:
    """The user's own rows and columns, with the new stats."""
    cells: list[list[object]] = list(map(list, table.cells))
    for index in changed_units(old, new):
        for stat, column in table.stats.items():
            cells[table.rows[index]][column] = getattr(new.units[index], stat)
    return Data(NEW_TABLE, table.names, lambda: cells)
