"""The scripted players. Three follow poke-env 0.16's stock players, with their blind spots."""

from evo.game import State, Tables, below, compiled, compiled_apart
from evo.tasks.combat.damage import chart_multiplier
from evo.tasks.combat.duelist import duelist
from evo.tasks.combat.moves import random_member
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.state import FIRST_MOVE, MOVE, STAY, Side, can_enter, can_use, may_stay
from evo.tasks.combat.tables import Dex, Entry, Fighter
from evo.tasks.combat.terms import Effect, Kind, Stat

SCRIPTS = ("random", "max-power", "max-damage", "heuristic", "duelist")
RANDOM, MAX_POWER, MAX_DAMAGE, HEURISTIC, DUELIST = range(5)

_URGENT = 1e9


@compiled
def script(state: State, tables: Tables, index: int) -> int:
    if index == DUELIST:
        return duelist(state, tables)
    dex, side, other = tables.dexes[0], state.sides[state.seat], state.sides[1 - state.seat]
    if state.decision == MOVE:
        return FIRST_MOVE + _best_slot(state, dex, side, other, index)
    if index == HEURISTIC:
        return _heuristic_switch(dex, side, other.team[0], may_stay(state))
    if may_stay(state):
        if index != RANDOM:
            return STAY
        moves = 0
        for slot in range(SLOTS):
            moves += can_use(side, slot)
        if below(state, max(moves, 1) + side.left - 1) < max(moves, 1):
            return STAY
    return random_member(state, side)


@compiled_apart
def _best_slot(state: State, dex: Dex, side: Side, other: Side, index: int) -> int:
    user, best, highest = side.team[0], 0, -1.0
    for slot in range(SLOTS):
        if not can_use(side, slot):
            continue
        move = dex.moves[user.moves[slot]]
        if index == RANDOM:
            worth = float(below(state, 1 << 16))
        elif index == MAX_POWER:
            worth = float(move.listed_power)
        elif index == HEURISTIC and move.effect and _is_chore(side, other, move.effect):
            worth = _URGENT
        else:
            worth = _rough_damage(dex, user, other.team[0], move, index == HEURISTIC)
        if worth > highest:
            best, highest = slot, worth
    return best


@compiled
def _is_chore(side: Side, other: Side, effect: int) -> bool:
    if effect == Effect.SPIN:
        return bool(side.left >= 2 and side.spikes + side.toxic_spikes > 0)
    lacks_spikes = effect == Effect.SPIKES and not other.spikes
    lacks_toxic = effect == Effect.TOXIC_SPIKES and not other.toxic_spikes
    return bool(other.left >= 3 and (lacks_spikes or lacks_toxic))


@compiled
def _rough_stat(fighter: Fighter, stat: int) -> float:
    stages = fighter.boosts[stat]  # poke-env takes one stage up for a doubling.
    factor = (2 + stages) / 2 if stages > 1 else 2 / (2 - stages)
    return float((2 * fighter.base[stat] + 36) * factor)


@compiled
def _rough_damage(dex: Dex, user: Fighter, foe: Fighter, move: Entry, counts_hits: bool) -> float:
    if not move.listed_power:
        return 0.0
    attack = Stat.ATTACK + (0 if move.kind == Kind.PHYSICAL else 2)
    worth = move.listed_power * _rough_stat(user, attack) / _rough_stat(foe, attack + 1)
    worth *= 1.5 if (move.type == user.types[0]) | (move.type == user.types[1]) else 1.0
    worth *= (move.accuracy if move.accuracy else 100) * (move.mean_hits if counts_hits else 1.0)
    return float(worth * chart_multiplier(dex, move.type, foe))


@compiled
def _best_multiplier(dex: Dex, user: Fighter, foe: Fighter) -> float:
    second = user.types[1] if user.types[1] else user.types[0]
    return max(chart_multiplier(dex, user.types[0], foe), chart_multiplier(dex, second, foe))


@compiled
def _matchup(dex: Dex, own: Fighter, foe: Fighter) -> float:
    by_type = _best_multiplier(dex, own, foe) - _best_multiplier(dex, foe, own)
    by_speed = min(max(own.base[Stat.SPEED] - foe.base[Stat.SPEED], -1), 1)
    by_health = own.health / own.stats[0] - foe.health / foe.stats[0]
    return float(by_type + 0.1 * by_speed + 0.4 * by_health)


@compiled_apart
def _heuristic_switch(dex: Dex, side: Side, foe: Fighter, can_stay: bool) -> int:
    if can_stay and not (_is_crippled(side.team[0]) or _matchup(dex, side.team[0], foe) < -2):
        return STAY
    best, highest = STAY, 0.0 if can_stay else -_URGENT
    for member in range(1, TEAM):
        worth = _matchup(dex, side.team[member], foe)
        if can_enter(side, member) and worth > highest:
            best, highest = member, worth
    return best


@compiled
def _is_crippled(fighter: Fighter) -> bool:
    stages, lean = fighter.boosts, fighter.stats[Stat.ATTACK] - fighter.stats[Stat.SPECIAL_ATTACK]
    return bool(
        (min(stages[Stat.DEFENSE], stages[Stat.SPECIAL_DEFENSE]) <= -3)
        | ((stages[Stat.ATTACK] <= -3) & (lean >= 0))
        | ((stages[Stat.SPECIAL_ATTACK] <= -3) & (lean <= 0))
    )
