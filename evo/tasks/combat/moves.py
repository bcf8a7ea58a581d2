"""A fighter uses a move."""

from evo.game import State, below, compiled, compiled_apart, uniform
from evo.tasks.combat.conditions import (
    MOST_STAGES,
    afflict,
    announce,
    boost,
    heal,
    hurt,
    lose_item,
    part,
    settle_boosts,
    swap_in,
    uses_up,
    wear,
)
from evo.tasks.combat.damage import (
    LOWEST_ROLL,
    accuracy,
    boosted,
    damage,
    effectiveness,
    guard,
    has,
    is_spent_on,
    perks,
    type_of,
)
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.state import FIRST_MOVE, Side, can_enter, can_use
from evo.tasks.combat.tables import ABILITY_SHOWN, IMMUNE, ITEM_SHOWN, STRUGGLE, Dex, Entry, Fighter
from evo.tasks.combat.terms import Ailment, Effect, Formula, Outcome, Perk, Stat, Weather

MOST_SPIKES, MOST_TOXIC_SPIKES, WEATHER_TURNS = 3, 2, 5
_TWO_TO_FIVE = (2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5)


@compiled
def move_number(side: Side, slot: int) -> int:
    return int(side.team[0].moves[slot] if can_use(side, slot) else STRUGGLE)


@compiled_apart
def use_move(state: State, dex: Dex, side: Side, other: Side) -> Outcome:
    user, slot = side.team[0], side.choice - FIRST_MOVE
    number = move_number(side, slot)
    move, shields, is_fresh = dex.moves[number], user.shields, not user.veteran
    user.acted, user.veteran, user.shields = True, True, 0
    if not _is_able(state, dex, side, move):
        _unbind(dex, user)
        return Outcome.UNABLE
    if number != STRUGGLE:
        user.uses[slot] -= 1
        user.shown |= 1 << slot
        user.locked = slot + 1 if has(perks(dex, user), Perk.CHOICE_LOCK) else user.locked
    if move.effect == Effect.SLEEP_TALK and user.status == Ailment.SLEEP:
        slot = (slot + 1 + below(state, SLOTS - 1)) % SLOTS
        number, move = user.moves[slot], dex.moves[user.moves[slot]]
        if not number:
            return Outcome.UNABLE
        user.shown |= 1 << slot
    side.last_move, user.resting = number, has(perks(dex, user), Perk.LOAFS)
    if move.effect == Effect.PROTECT:
        user.shielded = not other.team[0].acted and below(state, 1 << min(shields, 16)) == 0
        user.shields = (shields + 1) * user.shielded
        return Outcome.WORKED if user.shielded else Outcome.FAILED
    if _fails(state, dex, other, move, is_fresh):
        return Outcome.FAILED
    if not move.at_foe:
        _side_effects(state, dex, side, other, move, True)
        return Outcome.WORKED if _tend(state, dex, side, other, move) else Outcome.FAILED

    outcome = _aim(state, dex, side, other, move)
    if move.effect == Effect.EXPLODE:
        hurt(dex, side, int(user.health))
    if outcome < Outcome.WORKED:
        _unbind(dex, user)
        if move.effect == Effect.CRASH:
            wear(dex, side, part(user, 2))
    elif move.effect == Effect.RAMPAGE and user.status != Ailment.SLEEP:
        user.bound, user.locked = user.bound - 1 if user.bound else 1 + below(state, 2), slot + 1
        if not user.bound:
            _unbind(dex, user)
            afflict(state, dex, side, Ailment.CONFUSION.value)
    return outcome


@compiled
def _unbind(dex: Dex, user: Fighter) -> None:
    user.bound = 0
    user.locked *= has(perks(dex, user), Perk.CHOICE_LOCK)


@compiled
def _is_able(state: State, dex: Dex, side: Side, move: Entry) -> bool:
    user = side.team[0]
    if user.resting:
        user.resting = False
        return False
    if user.status == Ailment.SLEEP:
        if user.status_turns < user.sleep:
            user.status_turns += 1
            return bool(move.effect == Effect.SLEEP_TALK)
        user.status = 0
    elif user.status == Ailment.FREEZE:
        if below(state, 5):
            return False
        user.status = 0
    if user.flinched:
        return False
    if user.confusion:
        user.confusion -= 1
        if user.confusion and below(state, 2):
            attack = boosted(user.stats[Stat.ATTACK], user.boosts[Stat.ATTACK])
            defense = max(boosted(user.stats[Stat.DEFENSE], user.boosts[Stat.DEFENSE]), 1)
            harm = (2 * user.level // 5 + 2) * 40 * attack // (50 * defense) + 2
            hurt(dex, side, harm * (LOWEST_ROLL + below(state, 16)) // 100)
            return False
    return not (user.status == Ailment.PARALYSIS and below(state, 4) == 0)


@compiled
def _fails(state: State, dex: Dex, other: Side, move: Entry, is_fresh: bool) -> bool:
    target = other.team[0]
    if move.at_foe and not target.health:
        return True
    if move.effect == Effect.AMBUSH:
        return bool(target.acted or not dex.moves[target.moves[other.choice - FIRST_MOVE]].kind)
    if move.effect == Effect.NEEDS_SUN:
        return bool(state.weather != Weather.SUN)
    return bool(move.effect == Effect.SLEEP_TALK or (move.effect == Effect.OPENER and not is_fresh))


@compiled
def _aim(state: State, dex: Dex, side: Side, other: Side, move: Entry) -> Outcome:
    user, target = side.team[0], other.team[0]
    armor = guard(dex, user, target)
    if target.shielded and (move.kind or move.effect != Effect.DRAG):
        return Outcome.BLOCKED
    if effectiveness(dex, user, target, move) == IMMUNE:
        if armor.absorbs and armor.absorbs == type_of(move, user):
            target.shown |= ABILITY_SHOWN
            target.charged = True
            heal(target, int(armor.absorbing_heals * target.stats[0]))
            if armor.absorbing_boosts:
                boost(dex, target, int(armor.absorbing_boosts), 1)
        return Outcome.NO_EFFECT
    if uniform(state) >= accuracy(dex, user, target, move, state.weather):
        return Outcome.MISSED
    is_covered = target.substitute > 0
    if move.kind:
        outcome = _strike(state, dex, side, other, move)
    elif has(armor.perks, Perk.REFLECTS_STATUS):
        target.shown |= ABILITY_SHOWN
        _side_effects(state, dex, other, side, move, user.substitute > 0)
        return Outcome.BLOCKED
    elif is_covered and move.effect != Effect.DRAG:
        return Outcome.FAILED
    else:
        outcome = Outcome.WORKED
    if not (move.chance and has(perks(dex, user), Perk.NO_SECONDARIES)):
        chance = move.chance << has(perks(dex, user), Perk.DOUBLE_CHANCES)
        if not chance or below(state, 100) < chance:
            _side_effects(state, dex, side, other, move, is_covered)
    if move.effect or move.heal or move.weather:
        _tend(state, dex, side, other, move)
    return outcome


@compiled
def _strike(state: State, dex: Dex, side: Side, other: Side, move: Entry) -> Outcome:
    user, target = side.team[0], other.team[0]
    own, armor = perks(dex, user), guard(dex, user, target)
    hits, dealt, outcome = move.hits[1], 0, Outcome.WORKED
    if move.hits[0] < hits and not has(own, Perk.MOST_HITS):
        is_usual = move.hits[0] == 2 and hits == 5
        drawn = move.hits[0] + below(state, hits - move.hits[0] + 1)
        hits = _TWO_TO_FIVE[below(state, len(_TWO_TO_FIVE))] if is_usual else drawn
    for _ in range(hits):
        critical = below(state, 16) <= move.keen and not has(armor.perks, Perk.NO_CRITICALS)
        outcome = Outcome.CRITICAL if critical else outcome
        roll = int(LOWEST_ROLL + below(state, 16))
        harm = damage(dex, user, target, move, state.weather, roll, critical)
        if target.substitute:
            harm = min(harm, target.substitute)
            target.substitute -= harm
        else:
            if harm >= target.health == target.stats[0]:
                endures = has(armor.perks, Perk.ENDURES) or uses_up(dex, target, Perk.ENDURES)
                harm = target.health - endures
            harm = min(harm, target.health)
            hurt(dex, other, harm)
            thorns = dex.traits[target.ability].thorns + dex.traits[target.item].thorns
            if move.contact and thorns:
                wear(dex, side, int(thorns * user.stats[0]))
        dealt += harm
        if not (user.health and target.health):
            break
    heal(user, int(move.drain * dealt + 0.5))
    if move.recoil and not has(own, Perk.NO_RECOIL):
        wear(dex, side, int(move.recoil * dealt + 0.5))
    if has(own, Perk.COSTLY_ATTACKS) and not (move.chance and has(own, Perk.NO_SECONDARIES)):
        user.shown |= ITEM_SHOWN * (not has(own, Perk.ONLY_ATTACKS_HURT))
        wear(dex, side, part(user, 10))
    if is_spent_on(dex.traits[user.item], type_of(move, user)):
        lose_item(user)
    if has(own, Perk.GLOATS) and not target.health:
        boost(dex, user, Stat.ATTACK.value, 1)
    return outcome


@compiled_apart
def _side_effects(
    state: State, dex: Dex, side: Side, other: Side, move: Entry, spares_foe: bool
) -> None:
    user, target = side.team[0], other.team[0]
    if move.inflicts and not spares_foe:
        afflict(state, dex, other, int(move.inflicts))
    if move.moves_stats:
        is_firm = spares_foe or has(perks(dex, target), Perk.NO_DROPS)
        for stat in range(1, len(move.boosts)):
            boost(dex, user, stat, int(move.boosts[stat]))
            boost(dex, target, stat, move.foe_boosts[stat] * (not is_firm))
        settle_boosts(dex, user)
        settle_boosts(dex, target)


@compiled
def healing(move: Entry, weather: int) -> float:
    """The share of its full health that the user regains."""
    if move.formula == Formula.SUNLIGHT and weather:
        return float(move.heal * (4 / 3 if weather == Weather.SUN else 1 / 2))
    return float(move.heal)


@compiled_apart
def _tend(state: State, dex: Dex, side: Side, other: Side, move: Entry) -> bool:
    """Healing, weather and the named effects. Says whether there was anything to do."""
    user, target, effect = side.team[0], other.team[0], move.effect
    heal(user, int(healing(move, state.weather) * user.stats[0] + 0.5))
    if move.weather and move.weather != state.weather:
        state.weather, state.weather_turns = move.weather, WEATHER_TURNS
    if effect == Effect.PIVOT:
        side.pivoting = user.health > 0 and side.left > 1
    elif effect == Effect.SUBSTITUTE:
        if user.substitute or user.health <= part(user, 4):
            return False
        user.substitute = part(user, 4)
        hurt(dex, side, part(user, 4))
    elif effect == Effect.REST:
        if user.health == user.stats[0] or user.status == Ailment.SLEEP:
            return False
        user.health, user.sleep, user.status_turns = user.stats[0], 2, 0
        user.status = 0 if uses_up(dex, user, Perk.CURES) else Ailment.SLEEP.value
    elif effect == Effect.WISH:
        if side.wish_turns:
            return False
        side.wish, side.wish_turns = part(user, 2), 2
    elif effect == Effect.CURE_TEAM:
        for member in side.team:
            member.status = 0
    elif effect == Effect.SHARE_PAIN and user.health and target.health:
        mean = (user.health + target.health) // 2
        user.health, target.health = min(mean, user.stats[0]), min(mean, target.stats[0])
    elif effect == Effect.ALL_IN:
        if user.health <= part(user, 2):
            return False
        hurt(dex, side, part(user, 2))
        user.boosts[Stat.ATTACK] = MOST_STAGES
    elif effect == Effect.HAZE:
        user.boosts[:], target.boosts[:] = 0, 0
    elif effect == Effect.SPIKES:
        other.spikes = min(other.spikes + 1, MOST_SPIKES)
    elif effect == Effect.TOXIC_SPIKES:
        other.toxic_spikes = min(other.toxic_spikes + 1, MOST_TOXIC_SPIKES)
    elif effect == Effect.SPIN:
        side.spikes = side.toxic_spikes = user.seeded = 0
    elif effect == Effect.DRAG and other.left > 1 and target.health and user.health:
        swap_in(state, dex, other, random_member(state, other))
        announce(state, dex, other.team[0], user)
    elif effect == Effect.RECHARGE:
        user.resting = user.bound = True
    elif effect == Effect.STRUGGLE:
        hurt(dex, side, part(user, 4))
    return True


@compiled_apart
def random_member(state: State, side: Side) -> int:
    """One of those that can enter."""
    skipped = below(state, side.left - (side.team[0].health > 0))
    for member in range(1, TEAM):
        skipped -= can_enter(side, member)
        if skipped < 0:
            return member
    return 0
