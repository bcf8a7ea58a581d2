"""What a balance report adds for a patch: one that evo suggests, or the designer's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evo.reports.document import Block, Report, Table
from evo.studies.comparison.samples import listed
from evo.studies.lineups.adjustments import Adjuster
from evo.studies.lineups.balance import Balance
from evo.studies.lineups.balance_report import SHOWN_BROKEN, figures
from evo.studies.lineups.estimates import AMONG_MANY, Estimate, in_points
from evo.studies.lineups.patching import Change, Patch
from evo.studies.lineups.strength import NOTABLE
from evo.studies.lineups.versions import Shift, Shifts

NOTICEABLE = 0.02


def _with(report: Report, at: int, findings: Sequence[str], blocks: Sequence[Block]) -> Report:
    ordered = [*report.findings[:at], *findings, *report.findings[at:]]
    return replace(report, findings=ordered, blocks=[*blocks, *report.blocks])


def with_suggestion(
    report: Report, balance: Balance, patch: Patch, adjuster: Adjuster, file: str
) -> Report:
    at, mended = min(len(balance.broken), SHOWN_BROKEN) + 1, [own for own, _, _ in patch.tamed]
    left = [balance.name_of(own) for own in balance.broken if own not in mended]
    beyond = [f"No small step mends {listed(left, 3)}. Try a larger --max-step, or another design."]
    outliers = [
        f"{balance.roster.units[unit].name} ({in_points(own.value)})"
        for unit, own in sorted(patch.after.strengths.items(), key=lambda item: -abs(item[1].value))
        if abs(own.value) > NOTABLE and own.distance.low > NOTABLE / 2
    ]
    if not patch.changes:
        none = "No patch was found that clearly helps, so none is suggested."
        none += " More --fights or a larger --max-step may find one." * bool(outliers)
        return _with(report, at, [none, *beyond * bool(left)], [])
    nerfs, gain = sum(change.is_nerf for change in patch.changes), patch.gain
    findings = [
        f"The suggested patch, in {file} beside the report, weakens {nerfs} and strengthens "
        f"{len(patch.changes) - nerfs}. On fresh seeds, the spread of strengths goes from "
        f"{100 * patch.before.spread.value:.1f} to "
        f"{100 * patch.after.spread.value:.1f} points (95% interval of the change "
        f"{Estimate(-gain.value, gain.margin).interval}).",
        *(
            f"It takes {balance.name_of(own)} from {in_points(old.value)} to "
            f"{in_points(new.value)} (± {100 * new.margin:.1f})."
            for own, old, new in patch.tamed
        ),
        *beyond * bool(left),
    ]
    if outliers:
        findings.append(
            f"Still far out after it: {listed(outliers)}. Balance the new table again, or allow "
            "a larger --max-step."
        )
    table = Table(
        "Suggested changes",
        ("Name", "Kind", "Change", "Reason", "Strength"),
        [_row(change, patch, adjuster) for change in patch.changes],
        "Strengths are measured anew on fresh seeds, before and after the whole patch.",
        labels=4,
    )
    return replace(_with(report, at, findings, [table]), links={"The suggested table": file})


def _row(change: Change, patch: Patch, adjuster: Adjuster) -> tuple[str, ...]:
    sides = [
        own.strengths.get(-1 if change.unit is None else change.unit)
        for own in (patch.before, patch.after)
    ]
    strengths = " → ".join(
        f"{in_points(own.value)} ± {100 * own.margin:.1f}" for own in sides if own
    )
    cells = "; ".join(
        f"{column}: {old} → {new}"
        for column, old, new in adjuster.described(change.row, change.steps)
    )
    return (
        adjuster.table.name_in(change.row),
        "nerf" if change.is_nerf else "buff",
        cells,
        change.reason,
        strengths,
    )


def with_shifts(report: Report, shifts: Shifts) -> Report:
    moved = [
        (shift, change)
        for shift in (*shifts.units, *shifts.combinations)
        # What nobody touched needs stronger evidence, since there is so much of it.
        if (change := shift.change)
        and abs(change.value)
        > max(
            change.margin * (1 if shift.is_edited else AMONG_MANY),
            NOTICEABLE * (not shift.is_edited),
        )
    ]
    moved.sort(key=lambda own: not own[0].is_edited)
    findings = [
        f"{word} with the patch: {listed(names)}."
        for word, sign in (("Fell", -1), ("Rose", 1))
        if (
            names := [
                f"{own.name} ({in_points(by.value)})" for own, by in moved if sign * by.value > 0
            ]
        )
    ]
    return _with(report, 0, findings or ["The patch clearly moves nothing."], list(_tables(shifts)))


def with_gate(report: Report, beyond: Sequence[Shift], points: float) -> Report:
    names = [f"{own.name} ({in_points(own.new.value)})" for own in beyond if own.new]
    verdict = f"Clearly beyond --fail-above {points:g}: {listed(names)}."
    return _with(report, 0, [verdict] * bool(names), [])


def _tables(shifts: Shifts) -> Iterator[Table]:
    columns = ("Before", "After", "Change", "95% interval")
    for title, own in (("units", shifts.units), ("combinations", shifts.combinations)):
        rows = [
            (
                s.name,
                "edited" * s.is_edited,
                figures(s.old)[0],
                figures(s.new)[0],
                *figures(s.change),
            )
            for s in own
        ]
        note = "In points of win rate. A strength is relative, so it moves when its peers do."
        yield from [
            Table(f"The patch and the {title}", ("Name", "", *columns), rows, note, 2)
        ] * bool(rows)
    yield Table(
        "The patch and the top lineups",
        ("Units, from left to right", *columns),
        [
            (
                s.name,
                *(f"{own.value:.1%}" if own else "" for own in (s.old, s.new)),
                *figures(s.change),
            )
            for s in shifts.lineups
        ],
        "Each one's win rate against the metagame of that table, where it is legal.",
    )
