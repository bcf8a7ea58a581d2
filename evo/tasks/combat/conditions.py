"""What befalls a fighter: harm, ailments, boosts, entering and leaving, and the end of a turn."""

from evo.engine.simd import copy_record
from evo.game import State, below, compiled, compiled_apart
from evo.tasks.combat.damage import has, perks
from evo.tasks.combat.state import Side
from evo.tasks.combat.tables import ABILITY_SHOWN, ITEM_SHOWN, Book, Fighter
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
def hurt(book: Book, side: Side, amount: int) -> None:
    fighter = side.team[0]
    if not fighter.health:
        return
    fighter.health = max(fighter.health - amount, 0)
    if not fighter.health:
        side.left -= 1
    elif 2 * fighter.health <= fighter.stats[0] and uses_up(book, fighter, Perk.SNACK):
        heal(fighter, part(fighter, 4))


@compiled
def wear(book: Book, side: Side, amount: int) -> None:
    """Harm that is no attack."""
    if not has(perks(book, side.team[0]), Perk.ONLY_ATTACKS_HURT):
        hurt(book, side, amount)


@compiled
def uses_up(book: Book, fighter: Fighter, perk: int) -> bool:
    """Spend the fighter's item if it has this perk."""
    has_it = has(book.traits[fighter.item].perks, perk)
    if has_it:
        lose_item(fighter)
    return has_it


@compiled
def lose_item(fighter: Fighter) -> None:
    fighter.item = 0
    fighter.shown |= ITEM_SHOWN


@compiled
def is_open_to(book: Book, fighter: Fighter, ailment: int) -> bool:
    blocks = book.traits[fighter.ability].blocks | book.traits[fighter.item].blocks
    blocks |= book.types[fighter.types[0]].blocks | book.types[fighter.types[1]].blocks
    return not has(blocks, Ailment.POISON.value if ailment == Ailment.TOXIC else ailment)


@compiled_apart
def can_suffer(book: Book, side: Side, fighter: Fighter, ailment: int) -> bool:
    if not is_open_to(book, fighter, ailment):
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
def afflict(state: State, book: Book, side: Side, ailment: int) -> bool:
    fighter = side.team[0]
    if not (fighter.health and can_suffer(book, side, fighter, ailment)):
        return False
    if ailment == Ailment.FLINCH:
        fighter.flinched = True
    elif ailment == Ailment.SEED:
        fighter.seeded = True
    elif uses_up(book, fighter, Perk.CURES):
        pass
    elif ailment == Ailment.CONFUSION:
        fighter.confusion = 2 + below(state, 4)
    else:
        fighter.status, fighter.status_turns = ailment, 0
        fighter.sleep = 1 + below(state, 3)
    return True


@compiled
def boost(book: Book, fighter: Fighter, stat: int, stages: int) -> None:
    stages *= -1 if has(perks(book, fighter), Perk.REVERSES_BOOSTS) else 1
    fighter.boosts[stat] = min(max(fighter.boosts[stat] + stages, -MOST_STAGES), MOST_STAGES)


@compiled_apart
def settle_boosts(book: Book, fighter: Fighter) -> None:
    if has(book.traits[fighter.item].perks, Perk.UNDOES_DROPS):
        for stat in range(len(fighter.boosts)):
            if fighter.boosts[stat] < 0:
                fighter.boosts[stat] = 0
                lose_item(fighter)


@compiled_apart
def swap_in(state: State, book: Book, side: Side, member: int) -> None:
    leaving = side.team[0]
    own = perks(book, leaving)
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
        wear(book, side, spike_harm(book, side, entering))
    if side.toxic_spikes and is_open_to(book, entering, Ailment.SPIKES.value):
        kinds = book.types[entering.types[0]].blocks | book.types[entering.types[1]].blocks
        if has(kinds, Ailment.TOXIC):
            side.toxic_spikes = 0
        else:
            afflict(state, book, side, Ailment.POISON + side.toxic_spikes - 1)


@compiled
def spike_harm(book: Book, side: Side, fighter: Fighter) -> int:
    is_open = is_open_to(book, fighter, Ailment.SPIKES.value)
    return int(fighter.stats[0] * _SPIKE_PARTS[side.spikes] // 24 * is_open)


@compiled_apart
def announce(state: State, book: Book, fighter: Fighter, foe: Fighter) -> None:
    """The abilities that act when their holder enters."""
    ability = book.traits[fighter.ability]
    if fighter.health and ability.weather:
        state.weather, state.weather_turns = ability.weather, 0
        fighter.shown |= ABILITY_SHOWN
    if fighter.health and has(ability.perks, Perk.INTIMIDATES):
        fighter.shown |= ABILITY_SHOWN
        if not (foe.substitute or has(perks(book, foe), Perk.NO_DROPS)):
            boost(book, foe, Stat.ATTACK.value, -1)
            settle_boosts(book, foe)


@compiled_apart
def drift(book: Book, fighter: Fighter, weather: int) -> tuple[int, int]:
    """The health that the weather and an item, and then a status, add at the end of a turn."""
    own, status, outer, inner = perks(book, fighter), fighter.status, 0, 0
    feels = not has(own, Perk.ONLY_ATTACKS_HURT)
    if weather >= Weather.SAND and is_open_to(book, fighter, Ailment.SAND + weather - Weather.SAND):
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
def _change(book: Book, side: Side, amount: int) -> None:
    if amount < 0:
        hurt(book, side, -amount)
    else:
        heal(side.team[0], amount)


@compiled_apart
def upkeep(state: State, book: Book, side: Side, foe: Fighter) -> None:
    fighter = side.team[0]
    if side.wish_turns:
        side.wish_turns -= 1
        heal(fighter, 0 if side.wish_turns else side.wish)
    if not fighter.health:
        return
    own, item = perks(book, fighter), book.traits[fighter.item]
    if has(item.perks, Perk.MENDS) and fighter.health < fighter.stats[0]:
        fighter.shown |= ITEM_SHOWN
    outer, inner = drift(book, fighter, state.weather)
    _change(book, side, outer)
    if fighter.seeded and foe.health:
        before = fighter.health
        wear(book, side, part(fighter, 8))
        heal(foe, max(before - fighter.health, 0))
    _change(book, side, inner)
    if fighter.status == Ailment.TOXIC:
        fighter.status_turns = min(fighter.status_turns + 1, 15)
    if has(own, Perk.SPEEDS_UP) and fighter.veteran:
        boost(book, fighter, Stat.SPEED.value, 1)
    if item.inflicts and afflict(state, book, side, int(item.inflicts)):
        fighter.shown |= ITEM_SHOWN
