"""The strongest script: it rates each choice by round weights on its designed observations."""

import numpy as np

from evo.game import State, Tables, compiled, compiled_apart, stack
from evo.support.arrays import Floats32
from evo.tasks.combat.observations import MEMBER_WIDTH, MOVE_WIDTH, OBSERVATIONS, observe
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.rows import MEMBERS, MOVES
from evo.tasks.combat.state import FIRST_MOVE, MOVE, STAY, can_enter, can_use, may_stay

# The unit is a fighter's full health. Each weight was varied in turn against `heuristic`.
SWITCH_WEIGHTS = {
    # Send in whoever comes out of the duel best,
    "dealt": 1.0,
    "taken": -1.0,
    "wins": 0.2,
    # but not for a small gain, or into hard hits.
    "stays": 0.2,
    "entry_harm": -0.5,
    "threat": -0.5,
    # Keep a fighter that has set up, and prefer one that can wall the foe.
    "boosts": 0.05,
    "can_heal": 0.1,
}
MOVE_WEIGHTS = {
    # Hit hard, and finish before the foe can answer.
    "harm": 1.0,
    "cost": -0.3,
    "knockout": 0.2,
    "first_knockout": 0.5,
    "last_word": 1.0,
    "flinch": 0.5,
    # Outlast a foe that cannot keep up with the healing.
    "heal": 0.6,
    "net_heal": 3.0,
    "stall": 1.5,
    # Set up, above all while it is safe.
    "safe_gain": 0.8,
    "attack_gain": 0.2,
    "speed_gain": 0.5,
    "defense_gain": 0.2,
    # Cripple a foe that would take long to fell.
    "sleep": 0.8,
    "burn": 0.8,
    "paralysis": 0.4,
    "poison": 0.4,
    "hazard": 0.4,
}


def _columns(first: str, weights: dict[str, float]) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """Where the weighted observations of the `first` row are, and their weights."""
    places = (list(OBSERVATIONS).index(f"{first}_{name}") for name in weights)
    return tuple(places), tuple(weights.values())


_SWITCH_PLACES, _SWITCH_FACTORS = _columns(MEMBERS[0], SWITCH_WEIGHTS)
_MOVE_PLACES, _MOVE_FACTORS = _columns(MOVES[0], MOVE_WEIGHTS)
_WIDTH = len(OBSERVATIONS)


@compiled_apart
def duelist(state: State, tables: Tables) -> int:
    side, seen = state.sides[state.seat], stack(_WIDTH, np.float32)
    observe(state, tables, seen)
    best, highest = FIRST_MOVE, -np.inf  # With no usable move, it struggles.
    if state.decision == MOVE:
        for slot in range(SLOTS):
            worth = _worth(seen, _MOVE_PLACES, _MOVE_FACTORS, slot * MOVE_WIDTH)
            if can_use(side, slot) and worth > highest:
                best, highest = FIRST_MOVE + slot, worth
    else:
        for member in range(TEAM):
            worth = _worth(seen, _SWITCH_PLACES, _SWITCH_FACTORS, member * MEMBER_WIDTH)
            is_legal = may_stay(state) if member == STAY else can_enter(side, member)
            if is_legal and worth > highest:
                best, highest = member, worth
    return best


@compiled
def _worth(seen: Floats32, places: tuple[int, ...], factors: tuple[float, ...], at: int) -> float:
    total = 0.0
    for index in range(len(places)):
        total += factors[index] * seen[at + places[index]]
    return total
