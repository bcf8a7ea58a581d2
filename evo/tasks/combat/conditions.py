"""What befalls a fighter: harm, ailments, boosts, entering and leaving, and the end of a turn."""

from evo.game import State, below, compiled, compiled_apart, copy_record
from evo.tasks.combat.damage import has, perks
from evo.tasks.combat.state import SEED, STATUS, WEATHER, Side
from evo.tasks.combat.tables import ABILITY_SHOWN, ITEM_SHOWN, Dex, Fighter
from evo.tasks.combat.terms import Ailment, Perk, Stat, Weather

MOST_STAGES = 6
_SPIKE_PARTS = (0, 3, 4, 6)  # 24ths of the full health, by layers


@compiled
def part(fighter: Fighter, parts: int) -> int:
    return int(max(fighter.stats[0] // parts, 1))


@compiled
def heal(fighter: Fighter, amount: int) -> None:
    if fighter.health:
        fighter.health = min(fighter.health + amount, fighter.stats[0])


@compiled_apart
def hurt(dex: Dex, side: Side, amount: int) -> None:
    fighter = side.team[0]
    if not fighter.health:
        return
    fighter.health = max(fighter.health - amount, 0)
    if not fighter.health:
        side.left -= 1
    elif 2 * fighter.health <= fighter.stats[0] and uses_up(dex, fighter, Perk.SNACK):
        heal(fighter, part(fighter, 4))


@compiled
def wear(dex: Dex, side: Side, amount: int) -> None:
    """Harm that is no attack."""
    if not has(perks(dex, side.team[0]), Perk.ONLY_ATTACKS_HURT):
        hurt(dex, side, amount)


@compiled
def uses_up(dex: Dex, fighter: Fighter, perk: int) -> bool:
    """Spend the fighter's item if it has this perk."""
    has_it = has(dex.traits[fighter.item].perks, perk)
    if has_it:
        lose_item(fighter)
    return has_it


@compiled
def lose_item(fighter: Fighter) -> None:
    fighter.item = 0
    fighter.shown |= ITEM_SHOWN


@compiled
def is_open_to(dex: Dex, fighter: Fighter, ailment: int) -> bool:
    blocks = dex.traits[fighter.ability].blocks | dex.traits[fighter.item].blocks
    blocks |= dex.types[fighter.types[0]].blocks | dex.types[fighter.types[1]].blocks
    return not has(blocks, Ailment.POISON.value if ailment == Ailment.TOXIC else ailment)


@compiled_apart
def can_suffer(dex: Dex, side: Side, fighter: Fighter, ailment: int) -> bool:
    if not is_open_to(dex, fighter, ailment):
        return False
    if ailment == Ailment.SLEEP:  # The sleep clause
        for member in side.team:
            if member.status == Ailment.SLEEP:
                return False
    if ailment <= Ailment.SLEEP:
        return not fighter.status
    if ailment == Ailment.CONFUSION:
        return not fighter.confusion
    return ailment == Ailment.FLINCH or (ailment == Ailment.SEED and not fighter.seeded)


@compiled_apart
def afflict(state: State, dex: Dex, side: Side, ailment: int) -> bool:
    fighter = side.team[0]
    if not (fighter.health and can_suffer(dex, side, fighter, ailment)):
        return False
    if ailment == Ailment.FLINCH:
        fighter.flinched = True
    elif ailment == Ailment.SEED:
        fighter.seeded = True
    elif uses_up(dex, fighter, Perk.CURES):
        pass
    elif ailment == Ailment.CONFUSION:
        fighter.confusion = 2 + below(state, 4)
    else:
        fighter.status, fighter.status_turns = ailment, 0
        fighter.sleep = 1 + below(state, 3)
    return True


@compiled
def boost(dex: Dex, fighter: Fighter, stat: int, stages: int) -> None:
    stages *= -1 if has(perks(dex, fighter), Perk.REVERSES_BOOSTS) else 1
    fighter.boosts[stat] = min(max(fighter.boosts[stat] + stages, -MOST_STAGES), MOST_STAGES)


@compiled_apart
def settle_boosts(dex: Dex, fighter: Fighter) -> None:
    if has(dex.traits[fighter.item].perks, Perk.UNDOES_DROPS):
        for stat in range(len(fighter.boosts)):
            if fighter.boosts[stat] < 0:
                fighter.boosts[stat] = 0
                lose_item(fighter)


@compiled_apart
def swap_in(state: State, dex: Dex, side: Side, member: int) -> None:
    leaving = side.team[0]
    own = perks(dex, leaving)
    if has(own, Perk.REGENERATES):
        heal(leaving, part(leaving, 3))
    if has(own, Perk.RESTS_ON_BENCH) or not leaving.health:
        leaving.status = 0
    leaving.boosts[:] = 0
    leaving.substitute = leaving.status_turns = leaving.confusion = leaving.seeded = 0
    leaving.charged = leaving.shields = leaving.veteran = leaving.locked = leaving.bound = 0
    leaving.resting = leaving.acted = leaving.flinched = leaving.shielded = 0
    copy_record(state.spare[0], side.team[0])
    copy_record(side.team[0], side.team[member])
    copy_record(side.team[member], state.spare[0])

    entering = side.team[0]
    entering.acted = True
    if side.spikes:
        wear(dex, side, spike_harm(dex, side, entering))
    if side.toxic_spikes and is_open_to(dex, entering, Ailment.SPIKES.value):
        kinds = dex.types[entering.types[0]].blocks | dex.types[entering.types[1]].blocks
        if has(kinds, Ailment.TOXIC):
            side.toxic_spikes = 0
        else:
            afflict(state, dex, side, Ailment.POISON + side.toxic_spikes - 1)


@compiled
def spike_harm(dex: Dex, side: Side, fighter: Fighter) -> int:
    is_open = is_open_to(dex, fighter, Ailment.SPIKES.value)
    return int(fighter.stats[0] * _SPIKE_PARTS[side.spikes] // 24 * is_open)


@compiled_apart
def announce(state: State, dex: Dex, fighter: Fighter, foe: Fighter) -> None:
    """The abilities that act when their holder enters."""
    ability = dex.traits[fighter.ability]
    if fighter.health and ability.weather:
        state.weather, state.weather_turns = ability.weather, 0
        fighter.shown |= ABILITY_SHOWN
    if fighter.health and has(ability.perks, Perk.INTIMIDATES):
        fighter.shown |= ABILITY_SHOWN
        if not (foe.substitute or has(perks(dex, foe), Perk.NO_DROPS)):
            boost(dex, foe, Stat.ATTACK.value, -1)
            settle_boosts(dex, foe)


@compiled_apart
def drift(dex: Dex, fighter: Fighter, weather: int) -> tuple[int, int]:
    """The health that the weather and an item, and then a status, add at the end of a turn."""
    own, status, outer, inner = perks(dex, fighter), fighter.status, 0, 0
    feels = not has(own, Perk.ONLY_ATTACKS_HURT)
    if weather >= Weather.SAND and is_open_to(dex, fighter, Ailment.SAND + weather - Weather.SAND):
        outer -= feels * part(fighter, 16)
    if has(own, Perk.MENDS):
        outer += part(fighter, 16)
    if Ailment.POISON <= status <= Ailment.TOXIC and has(own, Perk.FEEDS_ON_POISON):
        inner = part(fighter, 8)
    elif status == Ailment.TOXIC:
        inner = -feels * part(fighter, 16) * (fighter.status_turns + 1)
    elif status == Ailment.BURN or status == Ailment.POISON:
        inner = -feels * part(fighter, 8)
    return outer, inner


@compiled
def _change(dex: Dex, side: Side, amount: int) -> None:
    if amount < 0:
        hurt(dex, side, -amount)
    else:
        heal(side.team[0], amount)


@compiled_apart
def upkeep(state: State, dex: Dex, side: Side, foe: Fighter) -> None:
    fighter = side.team[0]
    if side.wish_turns:
        side.wish_turns -= 1
        heal(fighter, 0 if side.wish_turns else side.wish)
    if not fighter.health:
        return
    own, item = perks(dex, fighter), dex.traits[fighter.item]
    if has(item.perks, Perk.MENDS) and fighter.health < fighter.stats[0]:
        fighter.shown |= ITEM_SHOWN
    outer, inner = drift(dex, fighter, state.weather)
    _change(dex, side, outer)
    side.last_hazard = SEED if fighter.health else WEATHER
    if fighter.seeded and foe.health:
        before = fighter.health
        wear(dex, side, part(fighter, 8))
        heal(foe, max(before - fighter.health, 0))
    side.last_hazard = STATUS if fighter.health else side.last_hazard
    _change(dex, side, inner)
    if fighter.status == Ailment.TOXIC:
        fighter.status_turns = min(fighter.status_turns + 1, 15)
    if has(own, Perk.SPEEDS_UP) and fighter.veteran:
        boost(dex, fighter, Stat.SPEED.value, 1)
    if item.inflicts and afflict(state, dex, side, int(item.inflicts)):
        fighter.shown |= ITEM_SHOWN
