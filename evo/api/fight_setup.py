"""What `fight`, `mine` and `balance` are told about the table, the rules and the workers."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

from evo.api.devices import workers_for
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.spreadsheets.selecting import conditions_in
from evo.studies.lineups.mining_plan import Mining
from evo.support.folders import again_with
from evo.support.shell import evo_command
from evo.tasks.battler.fights.base import Referee
from evo.tasks.battler.lineups.files import join_names
from evo.tasks.battler.lineups.options import REMEDIES, FightOptions
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Roster
from evo.training.command import command_line, flag_text, flag_words

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    options: FightOptions
    workers: Workers
    others: dict[str, Any]
    """The keywords that are about neither."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        others = {name: value for name, value in given.items() if value is not None}
        workers = workers_for(*(others.pop(name, None) for name in ("jobs", "cluster", "device")))
        own = {name: others.pop(name) for name in FightOptions.model_fields if name in others}
        own |= {name: fspath(value) for name, value in own.items() if isinstance(value, PathLike)}
        options = FightOptions.checked({"map": others.pop("columns", {})} | own)
        if workers.cluster and not options.is_own:
            raise InputError("evo's own fights are too quick for a cluster. Drop --cluster.")
        return cls(options, workers, others)

    @property
    def own_fight(self) -> tuple[str, str] | None:
        if self.options.fight_command:
            return "fight_command", self.options.fight_command
        return ("fight", flag_text(self.options.fight)) if self.options.fight else None

    def table(self, other: str | Path | None = None) -> UnitTable:
        table = UnitTable(other or self.options.units, self.options.reading)
        if problem := table.rules_problem(REMEDIES):
            raise InputError(problem)
        return table

    def referee(self, roster: Roster) -> Referee:
        return self.options.referee(roster, self.workers)

    def referee_again(self, plan: Mining) -> Referee:
        if plan.own_fight and not self.options.is_own:
            raise InputError(again_with(*plan.own_fight))
        if self.options.is_own and not plan.own_fight:
            raise InputError("This was begun with evo's own rules. Resume it without your fight.")
        if plan.own_fight and self.own_fight and plan.done and plan.own_fight != self.own_fight:
            logger.warning("The rounds that are done were played with %s.", plan.own_fight[1])
        return self.referee(plan.roster)

    def command(self, verb: str, more_flags: Mapping[str, object]) -> str:
        own = self.options.model_dump(exclude_defaults=True, exclude={"map"})
        flags = {**own, **self.others, "where": None, **more_flags}
        flags |= {k: join_names(v) for k, v in flags.items() if isinstance(v, list | tuple)}
        pairs = {
            "--map": self.options.map.items(),
            "--where": conditions_in(self.others.get("where")),
        }
        words = [word for flag in pairs for pair in pairs[flag] for word in (flag, "=".join(pair))]
        return command_line(verb, flags, {}, words)


def resume_line(folder: Path, plan: Mining) -> str:
    own_fight = dict([plan.own_fight]) if plan.own_fight else {}
    return evo_command("resume", folder, *flag_words("resume", own_fight))
