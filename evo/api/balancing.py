"""Rate a designer's units, suggest a patch, and say what one did."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evo.api.devices import workers_for
from evo.api.lineups import mining_plan, play_rounds
from evo.api.players import Player, fresh_seeds, seat_all
from evo.arenas.compiled import CompiledArena
from evo.parallel.workers import Workers
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.studies.lineups.adjustments import Adjuster
from evo.studies.lineups.balance import MINING_SHARE, Balance, Balancing, Verdict, analyze
from evo.studies.lineups.balance_report import balance_report
from evo.studies.lineups.mining import FIGHTS_A_ROUND, Miner, Mining
from evo.studies.lineups.patch_report import with_gate, with_shifts, with_suggestion
from evo.studies.lineups.patching import Patcher
from evo.studies.lineups.versions import Shift, shifts_between
from evo.support.folders import check_free, free_path, write_file
from evo.support.jobs import JobFolder
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.game.purchases import Purchase, purchases
from evo.tasks.battler.rosters.unit_table import UnitTable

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


@dataclass(frozen=True)
class BalanceResult:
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


def balance(
    units: str | Path | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    suggest: bool = False,
    max_step: float | None = None,
    against: str | Path | None = None,
    fail_above: float | None = None,
    bot: Player | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    device: str | None = None,
    **settings: Any,
) -> BalanceResult:
    """Rate every unit, pair and tribe bonus. `settings` are those of `mine`.

    With `suggest`, write a better balanced table beside the report. `against` is an older table.
    """
    if out:
        check_free(Path(out))
    workers, own = (
        workers_for(jobs, device=device),
        {"max_step": max_step, "fail_above": fail_above},
    )
    flags = {"suggest": suggest or None, **own, "against": against, "bot": bot}
    share = 1 / (1 + suggest + (against is not None))

    def planned(table: UnitTable) -> Mining:
        return mining_plan("balance", table, workers, settings, flags, share * MINING_SHARE)

    table = UnitTable(units, columns)
    mining, old = planned(table), planned(UnitTable(against, columns)) if against else None
    usual = USUAL_FIGHTS * min(mining.fights_a_round / FIGHTS_A_ROUND * 2, 1)
    plan = Balancing.checked(
        {
            "mining": mining,
            "old": old,
            "fights": int(share * settings["fights"] if settings.get("fights") else usual),
            "table": "units" + "".join(table.sheet.path.suffixes[-2:]) if suggest else None,
            "columns": columns or {},
            **{name: value for name, value in own.items() if value is not None},
        }
    )
    if bot is not None:
        plan = plan.replace(purchases=_purchases(bot, table, mining.seed))
    job = JobFolder.begin(Path(out) if out else free_path(Path("reports"), "balance"), plan)
    if plan.table:
        write_file(job.path / plan.table, table.sheet.path.read_bytes())
    return _finish(job, workers)


def resume_balance(
    folder: str | Path, *, jobs: int | None = None, device: str | None = None
) -> BalanceResult:
    return _finish(JobFolder.open(folder, Balancing), workers_for(jobs, device=device))


def _purchases(bot: Player, table: UnitTable, seed: int) -> list[Purchase]:
    (policy,), definition = seat_all([bot], "battler", table.options)
    assert isinstance(definition.arena, CompiledArena)
    logger.info("Watching the bot play %d games.", BOT_GAMES)
    return list(purchases(definition.arena, policy, table.roster, fresh_seeds(seed, BOT_GAMES)))


def _finish(job: JobFolder[Balancing], workers: Workers) -> BalanceResult:
    plan, simulator = job.plan, Simulator.of(job.plan.mining.roster, workers)

    def analyzed(mining: Mining, field: str) -> Balance:
        miner = Miner(mining, simulator.of_roster(mining.roster))
        play_rounds(miner, lambda done: job.keep(job.plan.replace(**{field: done})))
        return analyze(miner, plan.fights)

    with job.working():
        new = analyzed(plan.mining, "mining")
        old = analyzed(plan.old, "old") if plan.old else None
        report, suggested, changes = balance_report(new, plan.purchases), None, []
        if plan.table:
            logger.info("Searching for a patch.")
            adjuster = Adjuster(UnitTable(job.path / plan.table, plan.columns), plan.max_step)
            patcher = Patcher(new, adjuster, plan.fights)
            if (patch := patcher.patch()).changes:
                content, suffix = adjuster.editor.edited(patcher.edits(patch.changes))
                write_file(suggested := job.path / (NEW_TABLE + suffix), content)
            report = with_suggestion(
                report, new, patch, adjuster, suggested.name if suggested else ""
            )
            changes = [
                {
                    "name": adjuster.table.name_in(change.row),
                    "column": column,
                    "old": was,
                    "new": now,
                }
                | {"kind": "nerf" if change.is_nerf else "buff", "reason": change.reason}
                for change in patch.changes
                for column, was, now in adjuster.described(change.row, change.steps)
            ]
        shifts, beyond = shifts_between(old, new), []
        report = with_shifts(report, shifts) if old else report
        if plan.fail_above is not None:
            report = with_gate(
                report, beyond := shifts.beyond(plan.fail_above / 100), plan.fail_above
            )
        return BalanceResult(
            path=write_report(report, job.path),
            report=report,
            suggested=suggested,
            changes=changes,
            against={name: list(map(_shifted, own)) for name, own in vars(shifts).items()}
            if old
            else None,
            purchases=[own.model_dump() for own in plan.purchases],
            failed=[shift.name for shift in beyond],
            fights=simulator.tally.fights,
            **_ratings(new),
        )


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


def _shifted(shift: Shift) -> dict[str, Any]:
    sides = {"old": shift.old, "new": shift.new, "change": shift.change}
    figures = {name: own.value if own else None for name, own in sides.items()}
    return {"name": shift.name, **figures, "margin": shift.change.margin if shift.change else None}
