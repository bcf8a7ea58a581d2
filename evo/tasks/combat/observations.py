"""What a combat player sees: the slides' ten numbers, or designed features of each choice.

No feature names a species, a move or a type, so one policy plays any roster. Real battles are
written into a state and pass through this same code.
"""

from numpy import float32 as f32

from evo.game import Decision, Scale, State, Tables, compiled, compiled_apart, write
from evo.support.arrays import Floats32
from evo.tasks.combat import rows
from evo.tasks.combat.conditions import MOST_STAGES, can_suffer, spike_harm
from evo.tasks.combat.damage import (
    accuracy,
    boosted,
    chart_multiplier,
    effectiveness,
    guard,
    has,
    perks,
    priority,
    speed,
)
from evo.tasks.combat.estimates import (
    alertness,
    best_attack,
    chance_of_best,
    gain_a_turn,
    health_share,
    mean_harm,
    picture_foe,
    size_up,
    turns_to_fell,
)
from evo.tasks.combat.moves import MOST_SPIKES, healing
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.rows import FLAG, MEMBERS, MOVES, SHARE, SMALL
from evo.tasks.combat.state import MOVE, Side, can_use, may_stay
from evo.tasks.combat.tables import GUESSES, IMMUNE, Dex, Entry, Fighter
from evo.tasks.combat.terms import Ailment, Effect, Kind, Perk, Stat

_NAIVE = {
    **{f"move_{slot}_power": Scale(0.6, 0.4) for slot in range(1, SLOTS + 1)},
    **{f"move_{slot}_multiplier": Scale(1, 0.6) for slot in range(1, SLOTS + 1)},
    "fainted": SHARE,
    "foe_fainted": SHARE,
}
_BOTH = {"foe_health": SHARE, "fainted": SHARE, "foe_fainted": SHARE}
_DUEL = {"health": SHARE, "threat": SHARE, "spare_turns": Scale(0, 2), "faster": FLAG}
_MOVE = {
    "harm": SHARE,
    "progress": SHARE,
    "knockout": FLAG,
    "first_knockout": FLAG,
    "last_word": SMALL,
    "miss": SMALL,
    "cost": SMALL,
    "heal": SMALL,
    "net_heal": SMALL,
    "attack_gain": FLAG,
    "safe_gain": FLAG,
    "speed_gain": FLAG,
    "defense_gain": FLAG,
    "sleep": FLAG,
    "burn": SMALL,
    "paralysis": FLAG,
    "poison": FLAG,
    "flinch": SMALL,
    "hazard": FLAG,
    "pivot": FLAG,
    "stall": SMALL,
    "substitute": FLAG,
    "conditional": FLAG,
}
_MEMBER = {
    "stays": FLAG,
    "free": FLAG,
    "health": SHARE,
    "entry_harm": SMALL,
    "falls_on_entry": FLAG,
    "harm": SHARE,
    "threat": SHARE,
    "faster": FLAG,
    "wins": FLAG,
    "dealt": SHARE,
    "taken": SHARE,
    "spare_turns": Scale(0, 2),
    "boosts": Scale(0, 2),
    "drift": Scale(0, 0.1),
    "can_heal": FLAG,
    "can_boost": FLAG,
    "can_cripple": FLAG,
    "regenerates": SMALL,
}

OBSERVATIONS = (
    _NAIVE
    | {"foe_health": SHARE}
    | _DUEL
    | rows.for_each(MOVES, _MOVE)
    | rows.for_each(MEMBERS, _MEMBER)
)
_DUEL_AT = len(_NAIVE) + 1
_MOVES_AT = _DUEL_AT + len(_DUEL)
MOVE_WIDTH, MEMBER_WIDTH = len(_MOVE), len(_MEMBER)
_MEMBERS_AT = _MOVES_AT + SLOTS * MOVE_WIDTH


DECISIONS = {
    "designed": {
        "switch": rows.decision(MEMBERS, _MEMBER, _BOTH),
        "move": rows.decision(MOVES, _MOVE, (*_BOTH, *_DUEL)),
    },
    "naive": {
        "switch": Decision(tuple(_NAIVE), MEMBERS),
        "move": rows.decision(MOVES, ("power", "multiplier"), ("fainted", "foe_fainted")),
    },
}


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    """Only the rows of the decision at hand are filled."""
    dex, side, other = tables.dexes[0], state.sides[state.seat], state.sides[1 - state.seat]
    foe = picture_foe(state, tables)
    out[:] = 0
    for slot in range(SLOTS):
        move = dex.moves[side.team[0].moves[slot]]
        out[slot] = move.listed_power / 100
        out[SLOTS + slot] = chart_multiplier(dex, move.type, foe)
    fainted = (f32(1 - side.left / TEAM), f32(1 - other.left / TEAM))
    write(out, 2 * SLOTS, (*fainted, f32(health_share(foe))))
    if state.decision == MOVE:
        _describe_moves(state, dex, foe, out)
    else:
        _describe_members(state, dex, foe, out)


@compiled_apart
def _describe_members(state: State, dex: Dex, foe: Fighter, out: Floats32) -> None:
    """Each member's prospects, were it to fight this foe to the end."""
    side, weather, is_free = state.sides[state.seat], state.weather, not may_stay(state)
    foe_health, foe_speed = health_share(foe), speed(dex, foe, weather)
    foe_gain, foe_alertness = gain_a_turn(dex, foe, weather), alertness(foe)
    for member in range(int(is_free), TEAM):
        own = side.team[member]
        if not own.health:
            continue
        threat, entry_harm = foe_alertness * size_up(state, dex, foe, own), 0.0
        health, falls = health_share(own), 0.0
        if member:
            entry_harm = spike_harm(dex, side, own) / own.stats[0]
        for index in range(0 if is_free else GUESSES):
            if member:  # It meets the attack that was meant for the one it relieves.
                chance = state.likely[index] * foe_alertness
                entry_harm += chance * min(state.harms[index], health)
                falls += chance * (state.harms[index] >= health)
            else:
                state.likely[index] = chance_of_best(state, index)
        harm, quick = best_attack(dex, own, foe, weather)
        harm *= alertness(own)
        gain, left = gain_a_turn(dex, own, weather), max(health - entry_harm, 0.0)
        faster = speed(dex, own, weather) > foe_speed or quick >= foe_health
        needed = turns_to_fell(foe_health + foe.substitute / foe.stats[0], harm - foe_gain)
        allowed = turns_to_fell(left + own.substitute / own.stats[0], threat - gain)
        allowed = max(allowed - (not faster), 0.0)
        wins = allowed >= needed
        dealt = foe_health if wins else min(allowed * harm + quick * (not faster), foe_health)
        taken = min(entry_harm + (needed - faster) * (threat - gain), health) if wins else health
        can_heal, can_boost, can_cripple = _talents(dex, state.sides[1 - state.seat], own, foe)
        regenerates = has(perks(dex, own), Perk.REGENERATES) * min(1 - health, 1 / 3)
        at = _MEMBERS_AT + member * MEMBER_WIDTH
        write(out, at, (f32(not member), f32(is_free), f32(health), f32(entry_harm), f32(falls)))
        write(out, at + 5, (f32(harm), f32(threat), f32(faster), f32(wins), f32(dealt), f32(taken)))
        write(out, at + 11, (f32(allowed - needed), f32(sum(own.boosts)), f32(gain)))
        is_walled = threat - gain < 0.4
        write(out, at + 14, (f32(can_heal and is_walled), f32(can_boost and allowed > 2)))
        write(out, at + 16, (f32(can_cripple and allowed > 0), f32(regenerates * (not member))))


@compiled
def _talents(dex: Dex, other: Side, own: Fighter, foe: Fighter) -> tuple[bool, bool, bool]:
    can_heal = can_boost = can_cripple = False
    for slot in range(SLOTS):
        move = dex.moves[own.moves[slot]]
        if not move.kind and own.uses[slot]:
            can_heal |= move.heal > 0 or move.effect == Effect.WISH
            can_boost |= move.boosts[Stat.ATTACK] + move.boosts[Stat.SPECIAL_ATTACK] > 0
            can_cripple |= move.inflicts > 0 and can_suffer(dex, other, foe, int(move.inflicts))
    return can_heal, can_boost, can_cripple


@compiled_apart
def _describe_moves(state: State, dex: Dex, foe: Fighter, out: Floats32) -> None:
    side, other, weather = state.sides[state.seat], state.sides[1 - state.seat], state.weather
    own = side.team[0]
    health, foe_health, own_perks = health_share(own), health_share(foe), perks(dex, own)
    threat, physical_threat = alertness(foe) * size_up(state, dex, foe, own), 0.0
    for index in range(GUESSES):
        is_physical = dex.moves[state.guesses[index]].kind == Kind.PHYSICAL
        physical_threat += is_physical * chance_of_best(state, index)
    gain, foe_gain = gain_a_turn(dex, own, weather), gain_a_turn(dex, foe, weather)
    own_speed, foe_speed = speed(dex, own, weather), speed(dex, foe, weather)
    faster, (best, _) = own_speed > foe_speed, best_attack(dex, own, foe, weather)
    needed = turns_to_fell(foe_health, best - foe_gain)
    allowed = turns_to_fell(health + own.substitute / own.stats[0], threat - gain) - (not faster)
    write(out, _DUEL_AT, (f32(health), f32(threat), f32(allowed - needed), f32(faster)))

    for slot in range(SLOTS):
        if not can_use(side, slot):
            continue
        move, at = dex.moves[own.moves[slot]], _MOVES_AT + slot * MOVE_WIDTH
        if own.status == Ailment.SLEEP and own.status_turns < 2:
            out[at + 1] = move.effect == Effect.SLEEP_TALK
        rank, effect = priority(dex, own, move), move.effect
        is_first = rank > 0 or (rank == 0 and faster)
        hit, harm = (
            accuracy(dex, own, foe, move, weather),
            mean_harm(dex, own, foe, move, weather),
        )
        reaches = effectiveness(dex, own, foe, move) != IMMUNE
        reaches &= move.kind > 0 or not has(guard(dex, own, foe).perks, Perk.REFLECTS_STATUS)
        lands = hit * reaches if move.at_foe else 1.0
        # The roll spreads the damage evenly from 92% to 108% of its mean.
        kills = min(max((1.08 - foe_health / max(harm, 1e-6)) / 0.16, 0.0), 1.0)
        kills, harm = hit * kills * (not foe.substitute), min(harm, foe_health)
        progress = max(hit * harm / max(foe_health, 0.01), float(out[at + 1]))
        write(out, at, (f32(hit * harm), f32(progress), f32(kills), f32(kills * is_first)))

        in_own_health = harm * foe.stats[0] / own.stats[0]
        cost = move.recoil * in_own_health * (not has(own_perks, Perk.NO_RECOIL))
        cost += health * (effect == Effect.EXPLODE) + 0.5 * (1 - lands) * (effect == Effect.CRASH)
        cost += threat * (1 - kills) * (effect == Effect.RECHARGE) + 0.5 * (effect == Effect.ALL_IN)
        heal = _healing(side, foe, move, weather) + move.drain * in_own_health
        heal = min(heal, 1 - health + (0.0 if is_first else threat))
        last_word = hit * harm * is_first * (threat >= health)
        write(out, at + 4, (f32(last_word), f32(1 - hit), f32(cost), f32(heal)))
        out[at + 8] = max(heal + gain - foe_gain - threat, 0.0) * (heal > 0.2)

        chance = lands * (min(move.chance / 100, 1.0) if move.chance else 1.0)
        if move.moves_stats or effect == Effect.ALL_IN:
            sign = chance * (-1 if has(own_perks, Perk.REVERSES_BOOSTS) else 1)
            attack = sign * _attack_gain(dex, own, move)
            quicker = boosted(own_speed, max(int(move.boosts[Stat.SPEED]), -MOST_STAGES))
            overtakes = int(quicker > foe_speed) - int(faster)
            defense = physical_threat * _stage_gain(own, move, Stat.DEFENSE.value)
            defense += (1 - physical_threat) * _stage_gain(own, move, Stat.SPECIAL_DEFENSE.value)
            safe = max(attack, 0.0) * min(max(allowed - 1 + overtakes, 0.0), 3.0) / 3
            write(out, at + 9, (f32(attack), f32(safe), f32(sign * overtakes), f32(sign * defense)))

        ailment = int(move.inflicts)
        if ailment and not foe.substitute and can_suffer(dex, other, foe, ailment):
            chance *= 1 - kills
            lasting = chance * min(needed, 4.0) / 4
            drains = ailment == Ailment.SEED or Ailment.POISON <= ailment <= Ailment.TOXIC
            out[at + 13] = chance * (ailment == Ailment.SLEEP or ailment == Ailment.FREEZE)
            out[at + 14] = lasting * (ailment == Ailment.BURN) * (0.3 + physical_threat * threat)
            out[at + 15] = chance * (ailment == Ailment.PARALYSIS) * (0.5 if faster else 1.0)
            out[at + 16] = lasting * drains
            out[at + 17] = chance * is_first * (ailment == Ailment.FLINCH and harm > 0)

        room = (effect == Effect.SPIKES) * (MOST_SPIKES - other.spikes) / MOST_SPIKES
        room += effect == Effect.TOXIC_SPIKES and not other.toxic_spikes
        out[at + 18] = room * (other.left - 1) / (TEAM - 1)
        out[at + 19] = (effect == Effect.PIVOT) * lands * (side.left > 1)
        if effect == Effect.PROTECT and not own.shields:
            out[at + 20] = min(gain, 1 - health) - foe_gain + 0.4 * (side.wish_turns == 1)
        if effect == Effect.SUBSTITUTE and not own.substitute and health > 0.26:
            out[at + 21] = threat < 0.25 or (is_first and foe_gain < 0)
        out[at + 22] = effect == Effect.AMBUSH or effect == Effect.RAMPAGE


@compiled
def _healing(side: Side, foe: Fighter, move: Entry, weather: int) -> float:
    own = side.team[0]
    if move.effect == Effect.REST:
        return 0.0 if own.status == Ailment.SLEEP else (1 - health_share(own)) / 2
    if move.effect == Effect.WISH:
        return 0.0 if side.wish_turns else 0.4
    if move.effect == Effect.SHARE_PAIN:
        return float((foe.health - own.health) / (2 * own.stats[0]))
    return healing(move, weather)


@compiled
def _stage_gain(own: Fighter, move: Entry, stat: int) -> float:
    """By what share the move would raise a stat."""
    added = 2 * MOST_STAGES if move.effect == Effect.ALL_IN and stat == 1 else move.boosts[stat]
    after = min(max(own.boosts[stat] + added, -MOST_STAGES), MOST_STAGES)
    return min(boosted(1200, after) / boosted(1200, int(own.boosts[stat])) - 1, 1.5)


@compiled
def _attack_gain(dex: Dex, own: Fighter, move: Entry) -> float:
    """The same for the attacking stat that most of its power rests on."""
    lean = 0
    for slot in range(SLOTS):
        other = dex.moves[own.moves[slot]]
        lean += (other.power + 1) * ((other.kind == Kind.PHYSICAL) - (other.kind == Kind.SPECIAL))
    return _stage_gain(own, move, Stat.ATTACK + (0 if lean >= 0 else 2))
