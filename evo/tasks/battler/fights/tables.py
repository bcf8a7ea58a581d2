"""A roster as the arrays that compiled fights read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.tasks.battler.rosters.units import EVERY_TRIBE, Roster

KIND = np.dtype(
    [("tribes", np.int64)]
    + [
        (name, np.int32)
        for name in ("attack", "health", "level", "keywords", "triggers", "first", "last")
    ],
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


def fight_tables(roster: Roster, log_lines: int = 0) -> FightTables:
    bits = {"": 0, EVERY_TRIBE: -1} | {tribe: 1 << bit for bit, tribe in enumerate(roster.tribes)}
    kinds, abilities = [], list[tuple[int, ...]]()
    stats = [(u.tribes, u.attack, u.health, u.level, u.keywords, u.abilities) for u in roster.units]
    for tribes, *numbers, own in [*stats, ((), 0, 1, 0, 0, roster.bonuses)]:
        tribe_bits = -1 if EVERY_TRIBE in tribes else sum({bits[tribe] for tribe in tribes})
        triggers = sum({1 << ability.trigger for ability in own})
        kinds.append((tribe_bits, *numbers, triggers, len(abilities), len(abilities) + len(own)))
        abilities += [
            (
                *(bits[a.about], bits[a.among], a.trigger, a.needs, a.effect, a.target, a.picks),
                *(
                    a.attack,
                    a.health,
                    a.keyword,
                    roster.find(a.token, token=True) if a.token else 0,
                ),
            )
            for a in own
        ]
    log = np.zeros((log_lines, 5), np.int32)
    return FightTables(np.array(kinds, KIND), np.array(abilities, ABILITY), log)
