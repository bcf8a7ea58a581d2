"""What the full game knows about a roster: its shops, and each unit's traits and worth."""

from functools import partial
from typing import NamedTuple

import numpy as np

from evo.authoring import Workers
from evo.errors import InputError
from evo.support.arrays import Floats, Floats32, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import points
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.fights.tables import FightTables, fight_tables
from evo.tasks.battler.rosters.units import BOARD, MAX_STAT, Effect, Keyword, Roster, Trigger, Unit

TOP_LEVEL = 6
RATING_FIGHTS, MOST_RATING_FIGHTS_A_UNIT = 2_000_000, 4000

_EFFECTS = {effect.name.lower(): effect for effect in Effect}
_KEYWORDS = {str(keyword.name).lower(): keyword for keyword in Keyword}
_PRINTED = ("attack", "health", "level", *_KEYWORDS, *_EFFECTS, "on_death", "on_friends")
TRAITS = ("id", "worth", "early_worth", *_PRINTED, "front")
FACTS = ("id", *_PRINTED, "summoned_stats")
"""What the table itself says of a unit."""
WORTH, FRONT = TRAITS.index("worth"), TRAITS.index("front")


class Catalog(NamedTuple):
    fights: FightTables
    traits: Floats32  # [kind, trait]
    facts: Floats32  # [kind, fact]
    stock: Ints
    """The kinds for sale, by rising level."""
    on_offer: Ints
    """How many of those a shop of each level sells."""
    merged: int
    """What to add to a kind for its merged form; 0 if copies do not merge."""
    thesis_rewards: bool


def with_merged_units(roster: Roster) -> Roster:
    def merged(unit: Unit) -> Unit:
        stats = {stat: min(2 * getattr(unit, stat), MAX_STAT) for stat in ("attack", "health")}
        return unit.replace(name=f"{unit.name} (merged)", token=True, **stats)

    return roster.replace(units=(*roster.units, *map(merged, roster.units)))


def catalog(roster: Roster, *, merge: bool, thesis_rewards: bool) -> Catalog:
    levels = np.array([unit.level for unit in roster.units])
    stock = np.array(sorted(roster.draftable, key=levels.__getitem__), np.int64)
    on_offer = levels[stock].searchsorted(np.arange(TOP_LEVEL + 1), "right").astype(np.int64)
    if not on_offer[1]:
        raise InputError("The first shop needs units of level 1, and the table has none.")
    playing = with_merged_units(roster) if merge else roster
    tables = fight_tables(playing)
    rate = partial(_worth, Simulator(tables, Workers.of(None)), len(playing.units), stock)
    worth = np.column_stack([rate(on_offer[1:], [BOARD]), rate(on_offer[1:3], [1, 2, 3])])
    largest = np.array([(roster.units[n].attack, roster.units[n].health) for n in stock]).max(0)
    described = [_described(playing, kind, own, largest) for kind, own in enumerate(worth)]
    traits, facts = (
        np.array([[unit[name] for name in names] for unit in described], np.float32)
        for names in (TRAITS, FACTS)
    )
    offset = len(roster.units) * merge
    return Catalog(tables, traits, facts, stock, on_offer, offset, thesis_rewards)


def _worth(
    simulator: Simulator, kinds: int, stock: Ints, on_offer: Ints, sizes: list[int]
) -> Floats:
    """The win rate that each kind adds to random fields of these shops and sizes, up to 1."""
    fights, rng = min(RATING_FIGHTS // kinds, MOST_RATING_FIGHTS_A_UNIT), np.random.default_rng(0)
    choices, size = rng.choice(on_offer, (fights, 1)), rng.choice(sizes, (fights, 1))
    drawn = stock[rng.integers(choices, size=(2, fights, BOARD))]
    slots, place, rows = np.arange(BOARD), rng.integers(size), np.arange(fights)
    ours, theirs = np.where(slots < size, drawn, EMPTY)
    seeds = episode_seeds(Purpose.TRAINING, 0, fights)

    def rate(fields: Ints) -> float:
        return float(points(simulator.margins(fields, theirs, rows, rows, seeds)).mean())

    rates = [rate(np.where(slots == place, kind, ours)) for kind in range(kinds)]
    gains = np.array(rates) - rate(np.where(slots == size - 1, EMPTY, ours))
    return np.asarray(gains / max(gains[stock].max(), 1e-3))


def _described(roster: Roster, kind: int, worth: Floats, largest: Ints) -> dict[str, float]:
    def shares(unit: Unit) -> Floats:
        return np.asarray(np.array([unit.attack, unit.health]) / np.maximum(largest, 1))

    unit = roster.units[kind]
    attack, health = shares(unit)
    keywords = {name: bool(unit.keywords & keyword) for name, keyword in _KEYWORDS.items()}
    effects = {name: any(a.effect == own for a in unit.abilities) for name, own in _EFFECTS.items()}
    summons = [ability for ability in unit.abilities if ability.effect == Effect.SUMMON]
    tokens = [a.picks * shares(roster.units[roster.find(a.token, token=True)]) for a in summons]
    triggers = {ability.trigger for ability in unit.abilities}
    on_death = Trigger.DEATH in triggers
    on_friends = any(trigger >= Trigger.FRIEND_DEATH for trigger in triggers)
    # Who gains by attacking goes in front; who gains by lasting, or draws fire, behind.
    strikes = keywords["cleave"] or keywords["windfury"] or Trigger.ATTACK in triggers
    return {
        "id": kind,
        "worth": worth[0],
        "early_worth": worth[1],
        "attack": attack,
        "health": health,
        "level": unit.level / TOP_LEVEL,
        **keywords,
        **effects,
        "on_death": on_death,
        "on_friends": on_friends,
        "summoned_stats": np.sum(tokens),
        "front": attack + strikes + 0.3 * on_death - 2 * on_friends - keywords["taunt"],
    }
