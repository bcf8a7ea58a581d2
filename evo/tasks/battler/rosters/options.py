"""The options of every task that takes a unit table."""

from pydantic import Field

from evo.authoring import TaskId
from evo.support.fingerprint import data_fingerprint
from evo.tasks.battler.rosters.columns import FightReading, Reading
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Roster


class TableOptions(Reading):
    units: str | None = Field(None, description="a unit table; by default the built-in one")

    def table(self) -> UnitTable:
        return UnitTable(
            self.units, FightReading(**self.model_dump(include={*Reading.model_fields}))
        )

    def identity(self, name: str, roster: Roster, *other_data: object) -> TaskId:
        # Edited files make another game, on which a run must not be resumed.
        source = data_fingerprint(roster.content, *other_data)
        given = self.model_dump(mode="json", exclude_defaults=True)
        return TaskId(name=name, options=given, source=source)
