"""The state of a battle. Each side's active fighter is the first of its team."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from evo.game import State, compiled
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.tables import FIGHTER, GUESSES, Fighter, record

type Side = Any

SWITCH, MOVE = range(2)  # the decisions
STAY, FIRST_MOVE = 0, TEAM  # Between them, action i brings in the team's member i.
ACTIONS = (
    "stay",
    *(f"switch_{member}" for member in range(1, TEAM)),
    *(f"move_{slot}" for slot in range(1, SLOTS + 1)),
)
CHOOSING, FIRST_ACTS, SECOND_ACTS, UPKEEP, REPLACING = range(5)  # the phases of a turn
WEATHER, SEED, STATUS = range(3)  # the hazards of the upkeep, in their order

SIDE = record(
    team=(FIGHTER, (TEAM,)),
    left=np.int16,  # fighters that have not fainted
    choice=np.int16,
    wish=np.int16,  # the health that it will give
    wish_turns=np.int16,
    spikes=np.int16,
    toxic_spikes=np.int16,
    pivoting=np.int16,
    # For replays:
    last_move=np.int16,
    outcome=np.int16,
    stood_until=np.int16,  # the last phase that it began with a fighter standing
    last_hazard=np.int16,  # of the last upkeep, likewise
)
FIELDS: dict[str, DTypeLike] = {
    "sides": (SIDE, (2,)),
    **dict.fromkeys(("seat", "decision", "phase", "first", "turns"), np.int32),
    **dict.fromkeys(("weather", "weather_turns"), np.int32),
    # Scratch space
    "spare": (FIGHTER, (1,)),
    "guesses": (np.int16, (GUESSES,)),
    "odds": (np.float32, (GUESSES,)),
    "harms": (np.float32, (GUESSES,)),
    "likely": (np.float32, (GUESSES,)),
}


@compiled
def can_enter(side: Side, member: int) -> bool:
    return bool((side.team[member].health > 0) & (member > 0))


@compiled
def can_switch(side: Side) -> bool:
    return bool((side.left > 1) & (side.team[0].bound == 0))


@compiled
def can_use(side: Side, slot: int) -> bool:
    return is_usable(side.team[0], slot)


@compiled
def is_usable(fighter: Fighter, slot: int) -> bool:
    return bool((fighter.uses[slot] > 0) & ((fighter.locked == 0) | (fighter.locked == slot + 1)))


@compiled
def may_stay(state: State) -> bool:
    return bool(state.phase == CHOOSING)
