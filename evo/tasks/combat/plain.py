"""Plain observations: what a player sees on the screen or looks up in the game's tables.

Nothing here multiplies them into a damage, or says what a choice is worth. Quantities that the
rules multiply are given as logarithms, so that a network can add them.
"""

import numpy as np
from numpy import float32 as f32

from evo.game import Scale, State, Tables, compiled, compiled_apart, write
from evo.support.arrays import Floats32
from evo.tasks.combat import rows
from evo.tasks.combat.conditions import can_suffer
from evo.tasks.combat.damage import (
    boosted,
    chart_exponent,
    effectiveness,
    is_same_type,
    speed,
    type_of,
)
from evo.tasks.combat.estimates import health_share, picture_foe
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.rows import FLAG, MEMBERS, MOVES, SHARE, SMALL
from evo.tasks.combat.state import MOVE, Side, can_use, is_usable, may_stay
from evo.tasks.combat.tables import IMMUNE, Dex, Entry, Fighter
from evo.tasks.combat.terms import Ailment, Effect, Kind, Stat

_USUAL_POWER, _USUAL_STAT = 80, 200
_NO_EFFECT = -3  # In place of the logarithm of 0: a step below the lowest multiplier, 1/4.
_LOG, _STEPS = Scale(0, 0.5), Scale(0, 1)


def _muted(scale: Scale) -> Scale:
    """For circumstances, which at full size would drown a move's own effects at the start."""
    return scale._replace(spread=2 * scale.spread)


_BOTH = {
    "foe_health": (SHARE, rows.COMMON_MEANINGS["foe_health"]),
    "foe_ailing": (FLAG, "1 if the foe has a status, such as a burn or sleep"),
    "foe_boosts": (Scale(0, 2), "The sum of the foe's stat stages"),
    "fainted": (SHARE, rows.COMMON_MEANINGS["fainted"]),
    "foe_fainted": (SHARE, rows.COMMON_MEANINGS["foe_fainted"]),
}
_FIGHTER = {
    "health": (SHARE, "the share of its full health"),
    "faster": (FLAG, "1 if its speed, with stages, paralysis and traits, exceeds the foe's"),
    "asleep": (FLAG, "1 if it is asleep or frozen"),
    "boosts": (Scale(0, 2), "the sum of its stat stages"),
    "weakness": (_STEPS, "log2 of the chart's highest multiplier of a foe's type on it; -3 for 0"),
    "shown_weakness": (_STEPS, "the same for the attacks that the foe has shown, or else 0"),
    "foe_attack": (_LOG, "log2(the foe's higher attacking stat, with stages / 200)"),
    "defense": (_LOG, "log2(its defense against that stat, with stages / 200)"),
    "full_health": (_LOG, "log2(its full health in points / 200)"),
}
_ATTACK = {
    "log_power": (_LOG, "log2(listed power * mean hits / 80), or 0 if it has no listed power"),
    "same_type": (FLAG, "1 if it is an attack of one of its user's types"),
    "log_multiplier": (
        _STEPS,
        "log2 of an attack's type multiplier on the foe; -3 if its types or ability stop it",
    ),
    "attack": (_LOG, "log2(the user's attacking stat of that category, with stages / 200)"),
    "foe_defense": (_LOG, "log2(the foe's defense of that category, with stages / 200)"),
}
_MOVE = _ATTACK | {
    "status": (FLAG, "1 if it is no attack; then the five above are 0"),
    "blocked": (FLAG, "1 if it is no attack, and the foe is immune or cannot take its ailment"),
    "miss": (SMALL, "1 less its listed accuracy, as a share"),
    "priority": (FLAG, "The sign of its listed priority: -1, 0 or 1"),
    "recoil": (SMALL, "The share of its damage that the user suffers, less the share drained"),
    "heal": (SMALL, "The share of full health that it, its wish or its rest can restore now"),
    "attack_stages": (
        _STEPS,
        "Stages added to the user's two attacking stats * their chance",
    ),
    "defense_stages": (_STEPS, "The same for the user's two defenses"),
    "speed_stages": (_STEPS, "The same for the user's speed"),
    "sleep": (FLAG, "Its listed chance to put to sleep or freeze, as a share"),
    "burn": (FLAG, "Its listed chance to burn"),
    "paralysis": (FLAG, "Its listed chance to paralyze"),
    "poison": (FLAG, "Its listed chance to poison or seed"),
    "hazard": (FLAG, "1 if it lays spikes or toxic spikes"),
    "layers": (_STEPS, "How many layers of those lie on the opposing side already"),
    "pivot": (FLAG, "1 if the user switches out after it"),
    "sacrifice": (FLAG, "1 if the user faints from it, or loses its next turn"),
    "conditional": (FLAG, "1 if it works only on a first turn, in the sun or against an attack"),
    # What all rows share cannot tip a linear scorer's choice between attacking and not.
    "foe_points": (
        Scale(0, 2),
        "If it is no attack: log2(the foe's health in points / 200); else 0",
    ),
    **{
        f"user_{name}": (_muted(scale), f"If it is no attack: *_{name} of its user; else 0")
        for name, (scale, _) in _FIGHTER.items()
    },
}
_MEMBER = {
    "stays": (FLAG, rows.MEMBER_MEANINGS["stays"]),
    "free": (FLAG, rows.MEMBER_MEANINGS["free"]),
    **{name: (scale, f"Of that member: {text}") for name, (scale, text) in _FIGHTER.items()},
    **{
        name: (scale, f"As move_*_{name}, for its most effective attack; on a tie the strongest")
        for name, (scale, _) in _ATTACK.items()
    },
}
_COMMON = _BOTH | {
    name: (_FIGHTER[name][0], f"Of the active fighter, when it picks a move: {_FIGHTER[name][1]}")
    for name in ("health", "faster")
}


def _scales(group: dict[str, tuple[Scale, str]]) -> dict[str, Scale]:
    return {name: scale for name, (scale, _) in group.items()}


OBSERVATIONS = (
    _scales(_COMMON)
    | rows.for_each(MOVES, _scales(_MOVE))
    | rows.for_each(MEMBERS, _scales(_MEMBER))
)
MEANINGS = rows.meanings(
    *({name: text for name, (_, text) in group.items()} for group in (_COMMON, _MOVE, _MEMBER))
)
DECISIONS = {
    "switch": rows.decision(MEMBERS, _MEMBER, _BOTH),
    "move": rows.decision(MOVES, _MOVE, _COMMON),
}
_FIGHTER_AT, _MOVES_AT, _MOVE_WIDTH, _MEMBER_WIDTH = map(len, (_BOTH, _COMMON, _MOVE, _MEMBER))
_MEMBERS_AT = _MOVES_AT + SLOTS * _MOVE_WIDTH
_FIGHTER_WIDTH, _ATTACK_WIDTH = len(_FIGHTER), len(_ATTACK)


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    """Only the rows of the legal choices are filled."""
    dex, side, other = tables.dexes[0], state.sides[state.seat], state.sides[1 - state.seat]
    foe = picture_foe(state, tables)
    out[:] = 0
    write(out, 0, (f32(health_share(foe)), f32(foe.status > 0), f32(sum(foe.boosts))))
    write(out, 3, (f32(1 - side.left / TEAM), f32(1 - other.left / TEAM)))
    if state.decision == MOVE:
        write(out, _FIGHTER_AT, _glance(dex, side.team[0], foe, state.weather))
        for slot in range(SLOTS):
            if can_use(side, slot):
                row = out[_MOVES_AT + slot * _MOVE_WIDTH :]
                _describe_move(dex, side.team[0], other, foe, slot, state.weather, row)
        return
    is_free = not may_stay(state)
    for member in range(int(is_free), TEAM):
        own, row = side.team[member], out[_MEMBERS_AT + member * _MEMBER_WIDTH :]
        if own.health:
            write(row, 0, (f32(not member), f32(is_free)))
            _describe_fighter(dex, own, foe, state.weather, row[2:])
            _describe_sharpest(dex, own, foe, row[2 + _FIGHTER_WIDTH :])


@compiled
def _glance(dex: Dex, own: Fighter, foe: Fighter, weather: int) -> tuple[f32, f32]:
    return f32(health_share(own)), f32(speed(dex, own, weather) > speed(dex, foe, weather))


@compiled_apart
def _describe_fighter(dex: Dex, own: Fighter, foe: Fighter, weather: int, out: Floats32) -> None:
    is_asleep = own.status == Ailment.SLEEP or own.status == Ailment.FREEZE
    write(out, 0, (*_glance(dex, own, foe, weather), f32(is_asleep), f32(sum(own.boosts))))
    weakness, shown, has_shown = _NO_EFFECT, _NO_EFFECT, False
    for kind in foe.types:
        if kind:
            weakness = max(weakness, chart_exponent(dex, kind, own))
    for number in foe.moves:
        if dex.moves[number].kind:
            exponent = chart_exponent(dex, type_of(dex.moves[number], foe), own)
            shown, has_shown = max(shown, exponent), True
    is_physical = _staged(foe, Stat.ATTACK.value) >= _staged(foe, Stat.SPECIAL_ATTACK.value)
    attack, defense = _stat_pair(foe, own, is_physical)
    full_health = f32(np.log2(own.stats[0] / _USUAL_STAT))
    write(out, 4, (f32(weakness), f32(shown * has_shown), attack, defense, full_health))


@compiled
def _describe_sharpest(dex: Dex, own: Fighter, foe: Fighter, out: Floats32) -> None:
    """A member is known by one attack, so that its row stays short."""
    best, highest = -1, (IMMUNE - 1, 0)
    for slot in range(SLOTS):
        move = dex.moves[own.moves[slot]]
        if move.kind and is_usable(own, slot):
            rank = (effectiveness(dex, own, foe, move), int(move.power))
            if rank > highest:
                best, highest = slot, rank
    if best < 0:
        out[2] = _NO_EFFECT
    else:
        _describe_attack(dex, own, foe, dex.moves[own.moves[best]], out)


@compiled_apart
def _describe_attack(dex: Dex, own: Fighter, foe: Fighter, move: Entry, out: Floats32) -> None:
    power = np.log2(move.power * move.mean_hits / _USUAL_POWER) if move.power else 0.0
    multiplier = max(effectiveness(dex, own, foe, move), _NO_EFFECT)
    attack, defense = _stat_pair(own, foe, move.kind == Kind.PHYSICAL)
    same_type = is_same_type(own, type_of(move, own))
    write(out, 0, (f32(power), f32(same_type), f32(multiplier), attack, defense))


@compiled_apart
def _describe_move(
    dex: Dex, own: Fighter, other: Side, foe: Fighter, slot: int, weather: int, out: Floats32
) -> None:
    move = dex.moves[own.moves[slot]]
    effect, ailment, stages, at = move.effect, int(move.inflicts), move.boosts, _ATTACK_WIDTH
    if move.kind:
        _describe_attack(dex, own, foe, move, out)
    else:
        blocked = move.at_foe and effectiveness(dex, own, foe, move) == IMMUNE
        blocked = blocked or (ailment > 0 and not can_suffer(dex, other, foe, ailment))
        write(out, at, (f32(1), f32(blocked)))
        out[at + 18] = np.log2(max(foe.health, 1) / _USUAL_STAT)
        _describe_fighter(dex, own, foe, weather, out[at + 19 :])
    miss = 1 - move.accuracy / 100 if move.accuracy else 0.0
    heal = move.heal + 0.5 * (effect == Effect.WISH) + (effect == Effect.REST)
    heal = min(heal, 1 - health_share(own))
    write(out, at + 2, (f32(miss), f32(np.sign(move.priority)), f32(move.recoil - move.drain)))
    chance = move.chance / 100 if move.chance else 1.0
    attack = chance * (stages[Stat.ATTACK] + stages[Stat.SPECIAL_ATTACK])
    defense = chance * (stages[Stat.DEFENSE] + stages[Stat.SPECIAL_DEFENSE])
    write(out, at + 5, (f32(heal), f32(attack), f32(defense), f32(chance * stages[Stat.SPEED])))
    out[at + 9] = chance * (ailment == Ailment.SLEEP or ailment == Ailment.FREEZE)
    out[at + 10] = chance * (ailment == Ailment.BURN)
    out[at + 11] = chance * (ailment == Ailment.PARALYSIS)
    out[at + 12] = chance * (ailment == Ailment.SEED or Ailment.POISON <= ailment <= Ailment.TOXIC)
    if effect == Effect.SPIKES or effect == Effect.TOXIC_SPIKES:
        layers = other.spikes if effect == Effect.SPIKES else other.toxic_spikes
        write(out, at + 13, (f32(1), f32(layers)))
    out[at + 15] = effect == Effect.PIVOT
    out[at + 16] = effect == Effect.EXPLODE or effect == Effect.RECHARGE
    out[at + 17] = effect == Effect.OPENER or effect == Effect.NEEDS_SUN or effect == Effect.AMBUSH


@compiled
def _staged(fighter: Fighter, stat: int) -> int:
    return max(boosted(fighter.stats[stat], fighter.boosts[stat]), 1)


@compiled
def _stat_pair(user: Fighter, target: Fighter, is_physical: bool) -> tuple[f32, f32]:
    """The logarithms of an attacking stat and of the defense that meets it."""
    stat = Stat.ATTACK + (0 if is_physical else 2)
    attack, defense = _staged(user, stat), _staged(target, stat + 1)
    return f32(np.log2(attack / _USUAL_STAT)), f32(np.log2(defense / _USUAL_STAT))
