"""The options that say how a designer's fights are played."""

from typing import Any

from pydantic import Field

from evo.authoring import Workers
from evo.errors import InputError
from evo.tasks.battler.fights.base import Referee
from evo.tasks.battler.fights.own import OwnReferee, launch_for
from evo.tasks.battler.fights.programs import Pool
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.columns import FightReading
from evo.tasks.battler.rosters.options import TableOptions
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Armor, Roster, Rules

REMEDIES = (
    "--rules timed reads attack speed and armor, --fight plays your own rules, and "
    "--ignore COLUMNS says that they do not matter."
)


class FightOptions(TableOptions):
    rules: Rules = Field("random", description="random, front or timed")
    armor: Armor = Field("subtract", description="subtract or percent, under the rules timed")
    fight: Any = Field(None, description="your own fight, as FILE.py:NAME")
    fight_command: str | None = Field(None, description="or a program that answers JSON lines")
    fight_timeout: float = Field(30, gt=0, description="the seconds that one of those may take")

    @property
    def is_own(self) -> bool:
        return bool(self.fight or self.fight_command)

    @property
    def reading(self) -> FightReading:
        if self.is_own and self.rules != "random":
            raise InputError("Your own fight has its own rules. Drop --rules.")
        if self.armor != "subtract" and self.rules != "timed":
            raise InputError("Only --rules timed reads armor.")
        given = self.model_dump(include={*FightReading.model_fields})
        return FightReading(**given, is_own=self.is_own)

    def table(self) -> UnitTable:
        return UnitTable(self.units, self.reading)

    def referee(self, roster: Roster, workers: Workers) -> Referee:
        if not self.is_own:
            return Simulator.of(roster, workers)
        launch = launch_for(self.fight, self.fight_command, self.fight_timeout, workers)
        return OwnReferee(Pool(launch), roster, workers)
