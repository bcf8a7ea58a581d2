"""A roster as the arrays that compiled fights read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tasks.battler.rosters.units import EVERY_TRIBE, Roster, Unit

KIND = np.dtype(
    [("tribes", np.int64)]
    + [
        (name, np.int32)
        for name in ("attack", "health", "level", "keywords", "triggers", "first", "last")
    ]
    + [("armor", np.int32), ("interval", np.float64), ("exposure", np.float64)],
    align=True,
)
ABILITY = np.dtype(
    [("about", np.int64), ("among", np.int64)]
    + [(name, np.int32) for name in ("trigger", "needs", "effect", "target", "picks")]
    + [(name, np.int32) for name in ("attack", "health", "keyword", "token")],
    align=True,
)


class FightTables(NamedTuple):
    kinds: NDArray[np.void]
    """One for each unit, and a last one that holds the tribe bonuses."""
    abilities: NDArray[np.void]
    """Tribes are sets of bits, where 0 stands for any."""
    log: NDArray[np.int32]
    """[line, (event, unit, other, x, y)]. With no room, nothing is logged."""
    scale: int
    """So many of the attack and health here are 1 in the roster."""


def fight_tables(roster: Roster, log_lines: int = 0) -> FightTables:
    bits = {"": 0, EVERY_TRIBE: -1} | {tribe: 1 << bit for bit, tribe in enumerate(roster.tribes)}
    kinds, abilities = [], list[tuple[int, ...]]()
    scale, holder = (
        roster.scale,
        Unit(name="", attack=0, health=1, level=0, abilities=roster.bonuses),
    )
    for unit in (*roster.units, holder):
        own = unit.abilities
        tribes = -1 if EVERY_TRIBE in unit.tribes else sum({bits[tribe] for tribe in unit.tribes})
        numbers = round(unit.attack * scale), round(unit.health * scale), unit.level, unit.keywords
        triggers = sum({1 << ability.trigger for ability in own})
        armor, exposure = round(unit.armor * scale), 1.0
        if roster.armor == "percent":
            armor, exposure = 0, 1 - unit.armor / 100
        timing = armor, 1 / unit.speed if unit.speed else np.inf, exposure
        kinds.append(
            (tribes, *numbers, triggers, len(abilities), len(abilities) + len(own), *timing)
        )
        abilities += [
            (
                *(bits[a.about], bits[a.among], a.trigger, a.needs, a.effect, a.target, a.picks),
                *(a.attack * scale, a.health * scale, a.keyword),
                roster.find(a.token, token=True) if a.token else 0,
            )
            for a in own
        ]
    log = np.zeros((log_lines, 5), np.int32)
    return FightTables(np.array(kinds, KIND), np.array(abilities, ABILITY), log, scale)
