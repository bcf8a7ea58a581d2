"""Rate a designer's units, suggest a patch, and say what one did."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evo.api.fight_setup import Setup, resume_line
from evo.api.lineups import mining_plan, play_rounds
from evo.api.players import Player, fresh_seeds, seat_all
from evo.arenas.compiled import CompiledArena
from evo.errors import InputError
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.notebook import Reported
from evo.studies.lineups.adjustments import Adjuster
from evo.studies.lineups.balance import MINING_SHARE, Balance, Balancing, Verdict, analyze
from evo.studies.lineups.balance_report import balance_report
from evo.studies.lineups.mining import Miner
from evo.studies.lineups.mining_plan import FIGHTS_A_ROUND, Mining
from evo.studies.lineups.patch_report import with_gate, with_shifts, with_suggestion
from evo.studies.lineups.patching import Patch, Patcher
from evo.studies.lineups.versions import Shift, Shifts, shifts_between
from evo.support.folders import check_free, free_path, write_file
from evo.support.jobs import JobFolder
from evo.tasks.battler.fights.base import Referee
from evo.tasks.battler.game.purchases import Purchase, purchases
from evo.tasks.battler.rosters.columns import names_in
from evo.tasks.battler.rosters.editing import adjustable
from evo.tasks.battler.rosters.options import TableOptions
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Roster

USUAL_FIGHTS, BOT_GAMES = 25_000_000, 500
NEW_TABLE = "units-suggested"

logger = logging.getLogger(__name__)


class UnitBalance(NamedTuple):
    name: str
    strength: float | None
    margin: float | None
    share: float
    dominant: bool
    dead: bool


@dataclass(frozen=True, repr=False)
class BalanceResult(Reported):
    """Its lists hold what docs/balance.md gives for the JSON keys of the same names."""

    path: Path
    """The report's page."""
    units: list[UnitBalance]
    suggested: Path | None
    """The new table, if any change is suggested."""
    report: Report
    spread: float
    fights: int
    combos: list[dict[str, Any]]
    bonuses: list[dict[str, Any]]
    changes: list[dict[str, Any]]
    against: dict[str, list[dict[str, Any]]] | None
    purchases: list[dict[str, Any]]
    failed: list[str]
    """What is beyond `fail_above`."""


class _Suggestion(NamedTuple):
    patch: Patch
    adjuster: Adjuster
    path: Path | None
    """The new table, if the patch has any changes."""


class _Findings(NamedTuple):
    rated: Balance
    suggestion: _Suggestion | None
    shifts: Shifts | None
    """Since the older table, if one is given."""
    failed: list[Shift]


def balance(
    units: str | Path | None = None,
    *,
    suggest: bool = False,
    max_step: float | None = None,
    adjust: str | Sequence[str] | None = None,
    against: str | Path | None = None,
    fail_above: float | None = None,
    bot: Player | None = None,
    out: str | Path | None = None,
    **given: Any,
) -> BalanceResult:
    """Rate every unit, pair and tribe bonus. `given` are those of `mine`.

    With `suggest`, write a better balanced table beside the report. `against` is an older table.
    """
    if out:
        check_free(Path(out))
    setup = Setup.of({"units": units, **given})
    referee = setup.referee((table := setup.table()).roster)
    own = {"max_step": max_step, "adjust": names_in(adjust) or None, "fail_above": fail_above}
    if (max_step or adjust) and not suggest:
        raise InputError("--max-step and --adjust are for --suggest.")
    flags = {"suggest": suggest or None, **own, "against": against, "bot": bot}
    share = 1 / (1 + suggest + (against is not None))

    def planned(table: UnitTable) -> Mining:
        its_referee = referee.of_roster(table.roster)
        return mining_plan("balance", setup, table, its_referee, flags, share * MINING_SHARE)

    mining, fights = planned(table), given.get("fights") or referee.usual_fights
    usual = USUAL_FIGHTS * min(mining.fights_a_round / FIGHTS_A_ROUND * 2, 1)
    plan = Balancing.checked(
        {
            "mining": mining,
            "old": planned(setup.table(against)) if against else None,
            "fights": int(share * fights if fights else usual),
            "table": "units" + "".join(table.sheet.path.suffixes[-2:]) if suggest else None,
            "reading": table.reading,
            **{name: value for name, value in own.items() if value is not None},
        }
    )
    if suggest:
        adjustable(table, plan.adjust)
    if bot is not None:
        plan = plan.replace(purchases=_purchases(bot, setup, table.roster, mining.seed))
    job = JobFolder.begin(Path(out) if out else free_path(Path("reports"), "balance"), plan)
    if plan.table:
        write_file(job.path / plan.table, table.sheet.path.read_bytes())
    return _finish(job, referee)


def resume_balance(folder: str | Path, **given: Any) -> BalanceResult:
    job = JobFolder.open(folder, Balancing)
    return _finish(job, Setup.of(given).referee_again(job.plan.mining))


def _purchases(bot: Player, setup: Setup, roster: Roster, seed: int) -> list[Purchase]:
    if setup.options.is_own or roster.rules != "random":
        raise InputError("The full game has the rules random alone. Drop --bot.")
    options = setup.options.model_dump(include={*TableOptions.model_fields})
    (policy,), definition = seat_all([bot], "battler", options)
    if definition.objection:
        raise InputError(definition.objection)
    assert isinstance(definition.arena, CompiledArena)
    logger.info("Watching the bot play %d games.", BOT_GAMES)
    return list(purchases(definition.arena, policy, roster, fresh_seeds(seed, BOT_GAMES)))


def _finish(job: JobFolder[Balancing], referee: Referee) -> BalanceResult:
    plan = job.plan

    def analyzed(mining: Mining, field: str) -> Balance:
        miner = Miner(mining, referee.of_roster(mining.roster))
        play_rounds(miner, lambda done: job.keep(job.plan.replace(**{field: done})))
        return analyze(miner, plan.fights)

    with job.working(resume_line(job.path, plan.mining)):
        new = analyzed(plan.mining, "mining")
        old = analyzed(plan.old, "old") if plan.old else None
        # It tells how many fights hit a limit, so it comes before those of a patch.
        report = balance_report(new, plan.purchases)
        suggestion = _suggest(job, new, plan.table) if plan.table else None
        shifts, failed = shifts_between(old, new), []
        if plan.fail_above is not None:
            if not new.ratings.strengths:
                raise InputError("No unit can be rated under these limits, so none can fail.")
            failed = shifts.beyond(plan.fail_above / 100)
        findings = _Findings(new, suggestion, shifts if old else None, failed)
        report = _with_findings(report, plan, findings)
        return BalanceResult(
            path=write_report(report, job.path),
            report=report,
            fights=referee.tally.fights,
            **_data(plan, findings),
        )


def _suggest(job: JobFolder[Balancing], rated: Balance, table: str) -> _Suggestion:
    logger.info("Searching for a patch.")
    plan, path = job.plan, None
    adjuster = Adjuster(UnitTable(job.path / table, plan.reading), plan.max_step, plan.adjust)
    patcher = Patcher(rated, adjuster, plan.fights)
    if (patch := patcher.patch()).changes:
        content, suffix = adjuster.editor.edited(patcher.edits(patch.changes))
        write_file(path := job.path / (NEW_TABLE + suffix), content)
    return _Suggestion(patch, adjuster, path)


def _with_findings(report: Report, plan: Balancing, findings: _Findings) -> Report:
    if findings.suggestion:
        patch, adjuster, path = findings.suggestion
        report = with_suggestion(report, findings.rated, patch, adjuster, path.name if path else "")
    if findings.shifts:
        report = with_shifts(report, findings.shifts)
    if plan.fail_above is not None:
        report = with_gate(report, findings.failed, plan.fail_above)
    return report


def _data(plan: Balancing, findings: _Findings) -> dict[str, Any]:
    rated, suggestion, shifts, failed = findings
    return _ratings(rated) | {
        "suggested": suggestion.path if suggestion else None,
        "changes": _changes(suggestion.patch, suggestion.adjuster) if suggestion else [],
        "against": _against(shifts) if shifts else None,
        "purchases": [own.model_dump() for own in plan.purchases],
        "failed": [shift.name for shift in failed],
    }


def _changes(patch: Patch, adjuster: Adjuster) -> list[dict[str, Any]]:
    return [
        {"name": adjuster.table.name_in(change.row), "column": column, "old": was, "new": now}
        | {"kind": "nerf" if change.is_nerf else "buff", "reason": change.reason}
        for change in patch.changes
        for column, was, now in adjuster.described(change.row, change.steps)
    ]


def _ratings(rated: Balance) -> dict[str, Any]:
    names = rated.roster.names
    return {
        "units": [_unit(rated.roster.units[own.unit].name, own) for own in rated.verdicts],
        "spread": rated.ratings.spread.value,
        "combos": [
            {"units": names(own.units), "synergy": own.synergy.value, "margin": own.synergy.margin}
            | {"strength": own.strength.value, "broken": own.is_broken}
            for own in rated.combos
        ],
        "bonuses": [
            {
                "name": own.name,
                "tribe": own.tribe,
                "needs": own.needs,
                "strength": own.strength.value,
            }
            | {"margin": own.strength.margin, "adds": own.adds.value, "broken": own.is_broken}
            for own in rated.bonuses
        ],
    }


def _unit(name: str, verdict: Verdict) -> UnitBalance:
    strength, margin = verdict.strength or (None, None)
    return UnitBalance(name, strength, margin, verdict.share, verdict.is_dominant, verdict.is_dead)


def _against(shifts: Shifts) -> dict[str, list[dict[str, Any]]]:
    return {name: list(map(_shifted, own)) for name, own in vars(shifts).items()}


def _shifted(shift: Shift) -> dict[str, Any]:
    sides = {"old": shift.old, "new": shift.new, "change": shift.change}
    figures = {name: own.value if own else None for name, own in sides.items()}
    return {"name": shift.name, **figures, "margin": shift.change.margin if shift.change else None}
