"""What a side can know of the opposing fighter, and what it can expect of a duel with it."""

from evo.game import State, Tables, compiled, compiled_apart, copy_record
from evo.tasks.combat.conditions import drift, part
from evo.tasks.combat.damage import MEAN_ROLL, accuracy, damage, guard, has, perks
from evo.tasks.combat.roster import SLOTS
from evo.tasks.combat.state import is_usable
from evo.tasks.combat.tables import (
    ABILITY_SHOWN,
    GUESSES,
    ITEM_SHOWN,
    Dex,
    Entry,
    Fighter,
    usual_stat,
)
from evo.tasks.combat.terms import Ailment, Effect, Perk, Weather

LONGEST_DUEL = 8.0
# The share of its turns that a fighter can use, by status.
_ALERTNESS = (1.0, 1.0, 0.25, 0.75, 1.0, 1.0, 0.4)


@compiled_apart
def picture_foe(state: State, tables: Tables) -> Fighter:
    """The opposing fighter with the hidden parts guessed. Features look at nothing else of it.

    Its likely attacks go to `state.guesses`, and the chance that it has each to `state.odds`.
    """
    copy_record(state.spare[0], state.sides[1 - state.seat].team[0])
    foe = state.spare[0]
    habits, percent = tables.habits[foe.species], -(-100 * foe.health // foe.stats[0])
    percent -= percent == 100 and foe.health < foe.stats[0]
    for stat in range(len(foe.stats)):
        foe.stats[stat] = usual_stat(foe.base[stat], foe.level, stat) if foe.base[stat] > 1 else 1
    foe.health = -(-percent * foe.stats[0] // 100)
    foe.substitute = part(foe, 4) * (foe.substitute > 0)
    foe.ability = foe.ability if foe.shown & ABILITY_SHOWN else habits.ability
    foe.item = foe.item if foe.shown & ITEM_SHOWN else habits.item
    foe.confusion, foe.charged, foe.acted = foe.confusion > 0, False, False

    state.odds[:], count, unseen = 0, 0, SLOTS
    for slot in range(SLOTS):
        foe.moves[slot] *= has(foe.shown, slot)
        unseen -= foe.moves[slot] > 0
        if tables.dexes[0].moves[foe.moves[slot]].kind:
            state.guesses[count], state.odds[count] = foe.moves[slot], 1
            count += 1
    for index in range(GUESSES):
        move = habits.attacks[index]
        for slot in range(SLOTS):
            move *= move != foe.moves[slot]
        if move and unseen and count < GUESSES:
            state.guesses[count], state.odds[count] = move, habits.shares[index]
            count += 1
    foe.uses[:], foe.sleep, foe.locked, foe.bound = 0, 0, 0, 0
    return foe


@compiled_apart
def mean_harm(dex: Dex, user: Fighter, target: Fighter, move: Entry, weather: int) -> float:
    """If it hits, as a share of the target's full health."""
    if not move.kind or (move.effect == Effect.NEEDS_SUN and weather != Weather.SUN):
        return 0.0
    if move.effect == Effect.OPENER and user.veteran:
        return 0.0
    hits = move.hits[1] if has(perks(dex, user), Perk.MOST_HITS) else move.mean_hits
    harm = hits * damage(dex, user, target, move, weather, MEAN_ROLL, False)
    if hits == 1 and harm >= target.health == target.stats[0]:
        sturdiness = guard(dex, user, target).perks | dex.traits[target.item].perks
        harm = 0.9 * target.health if has(sturdiness, Perk.ENDURES) else harm
    return float(harm / target.stats[0])


@compiled_apart
def size_up(state: State, dex: Dex, foe: Fighter, own: Fighter) -> float:
    """Fill `state.harms`, and return the harm that the foe's best attack can be expected to do."""
    for index in range(GUESSES):
        move = dex.moves[state.guesses[index]]
        harm = mean_harm(dex, foe, own, move, state.weather) if state.odds[index] else 0.0
        state.harms[index] = min(harm, 2.0)
    threat = 0.0
    for index in range(GUESSES):
        threat += chance_of_best(state, index) * min(state.harms[index], 1.2)
    return threat


@compiled
def chance_of_best(state: State, index: int) -> float:
    """That the foe has this attack, and none that does more harm."""
    chance, harm = state.odds[index], state.harms[index]
    for other in range(GUESSES):
        is_better = (state.harms[other] > harm) | ((state.harms[other] == harm) & (other < index))
        chance *= 1 - state.odds[other] * is_better
    return float(chance)


@compiled_apart
def best_attack(dex: Dex, own: Fighter, foe: Fighter, weather: int) -> tuple[float, float]:
    """The expected harm of the best usable attack, and of the best one with priority."""
    best = quick = 0.0
    for slot in range(SLOTS):
        move = dex.moves[own.moves[slot]]
        if move.kind and is_usable(own, slot):
            harm = min(mean_harm(dex, own, foe, move, weather), 1.2)
            if move.accuracy < 100 or own.boosts[-1]:
                harm *= accuracy(dex, own, foe, move, weather)
            best = max(best, 0.0 if move.effect == Effect.EXPLODE else harm)
            quick = max(quick, harm if move.priority > 0 else 0.0)
    return best, quick


@compiled
def health_share(fighter: Fighter) -> float:
    return float(fighter.health / fighter.stats[0])


@compiled
def alertness(fighter: Fighter) -> float:
    return _ALERTNESS[fighter.status] * (0.6 if fighter.confusion else 1.0)


@compiled_apart
def gain_a_turn(dex: Dex, fighter: Fighter, weather: int) -> float:
    outer, inner = drift(dex, fighter, weather)
    rising = 1 / 16 if fighter.status == Ailment.TOXIC and inner < 0 else 0.0
    return float((outer + inner) / fighter.stats[0] - fighter.seeded / 8 - rising)


@compiled
def turns_to_fell(health: float, loss_a_turn: float) -> float:
    if loss_a_turn * LONGEST_DUEL <= health:
        return LONGEST_DUEL
    return float(int(health / loss_a_turn + 0.999))
