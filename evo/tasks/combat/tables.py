"""A roster as the arrays that compiled code reads. Entry 0 of each stands for "none"."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.game import compiled
from evo.tasks.combat import roster as limits
from evo.tasks.combat.roster import SLOTS, TEAM, Build, Move, Roster, Species, Trait
from evo.tasks.combat.terms import Effect, Fact, Kind, Stat

# Records, typed by Numba
type Dex = Any
type Fighter = Any
type Entry = Any

ONE = 4096  # Factors are whole numbers of this many parts.
IMMUNE = -16  # in place of an exponent of 2
STRUGGLE = 1  # the move of a fighter that has no other
GUESSES = 6
DRAWN_TEAMS = 8192

_BYTE, _SHORT, _BOOSTS = np.int8, np.int16, (np.int8, (len(Stat),))


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


TYPE = record(blocks=np.int32, stronger_in=_BYTE, weaker_in=_BYTE, sheltered_in=_BYTE)
MOVE = record(
    **dict.fromkeys(("recoil", "drain", "heal", "mean_hits"), np.float32),
    **dict.fromkeys(("power", "listed_power"), _SHORT),
    **dict.fromkeys(("type", "kind", "formula", "accuracy", "priority", "uses", "keen"), _BYTE),
    **dict.fromkeys(("contact", "punch", "checks_type", "chance", "inflicts", "weather"), _BYTE),
    **dict.fromkeys(("effect", "at_foe", "moves_stats", "risky"), _BYTE),
    hits=(_BYTE, (2,)),
    boosts=_BOOSTS,
    foe_boosts=_BOOSTS,
)
FACTOR = record(of=np.int32, by=np.int32, when=np.int32, types=np.uint32)
TRAIT = record(
    perks=np.int64,
    blocks=np.int32,
    pierces=np.uint32,
    **dict.fromkeys(("absorbing_heals", "thorns"), np.float32),
    **dict.fromkeys(("absorbs", "absorbing_boosts", "weather", "inflicts", "count"), _BYTE),
    factors=(FACTOR, (limits.MAX_FACTORS,)),
)
# One record, so that a function is handed all the rules by a single pointer.
DEX = record(
    chart=(_BYTE, (limits.MAX_TYPES + 1, limits.MAX_TYPES + 1)),
    types=(TYPE, (limits.MAX_TYPES + 1,)),
    moves=(MOVE, (limits.MAX_MOVES + 2,)),
    traits=(TRAIT, (limits.MAX_TRAITS + 1,)),
)
FIGHTER = record(
    **dict.fromkeys(("species", "weight", "health", "ability", "item", "substitute"), _SHORT),
    base=(_SHORT, (6,)),
    stats=(_SHORT, (6,)),
    moves=(_SHORT, (SLOTS,)),
    uses=(_BYTE, (SLOTS,)),
    types=(_BYTE, (2,)),
    boosts=_BOOSTS,
    level=_BYTE,
    status=_BYTE,
    sleep=_BYTE,  # turns that a sleep lasts; a switch starts it again
    status_turns=_BYTE,
    shown=_BYTE,  # a bit for each move that the other side has seen, the ability and the item
    # Like the boosts and the substitute, these end with a switch.
    **dict.fromkeys(("confusion", "seeded", "charged", "shields", "veteran"), _BYTE),
    locked=_BYTE,  # the only move it may use, plus 1
    bound=_BYTE,  # turns for which it cannot switch
    resting=_BYTE,  # whether it loses its next turn
    # These end with the turn.
    **dict.fromkeys(("acted", "flinched", "shielded"), _BYTE),
)
ABILITY_SHOWN, ITEM_SHOWN = 1 << SLOTS, 2 << SLOTS
# What anybody who knows the roster can expect of a species.
HABITS = record(
    ability=_SHORT, item=_SHORT, attacks=(_SHORT, (GUESSES,)), shares=(np.float32, (GUESSES,))
)


class CombatTables(NamedTuple):
    dexes: NDArray[np.void]  # of one
    fighters: NDArray[np.void]
    teams: NDArray[np.int32]  # [team, member]: rows of `fighters`
    habits: NDArray[np.void]  # [species]
    slides_rewards: bool


@compiled
def usual_stat(base: int, level: int, stat: int) -> int:
    """With 31 IVs, 85 EVs and no nature, as in Showdown's random battles."""
    return (2 * base + 52) * level // 100 + (level + 10 if stat == Stat.HEALTH else 5)


class Catalog:
    """A roster's names, and their numbers in its tables."""

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.types, self.traits = _numbered(roster.types), _numbered(roster.traits)
        self.moves, self.species = _numbered(roster.moves, STRUGGLE + 1), _numbered(roster.species)
        fighters, teams = self._fighters_and_teams()
        dex = self._dex()
        self.tables = CombatTables(dex, fighters, teams, self._habits(dex, fighters, teams), False)

    def _dex(self) -> NDArray[np.void]:
        dexes = np.zeros(1, DEX)
        dex = dexes[0]
        for name, kind in self.roster.types.items():
            for exponent, names in ((1, kind.double), (-1, kind.half), (IMMUNE, kind.nothing)):
                dex["chart"][self.types[name], [self.types[other] for other in names]] = exponent
            skies = (kind.stronger_in, kind.weaker_in, kind.sheltered_in)
            dex["types"][self.types[name]] = (_bits(kind.blocks), *(sky or 0 for sky in skies))
        struggle = Move(type="", kind=Kind.PHYSICAL, power=50, accuracy=0, effect=Effect.STRUGGLE)
        for index, move in enumerate([struggle, *self.roster.moves.values()], STRUGGLE):
            self._write_move(dex["moves"][index], move)
        for index, trait in enumerate(self.roster.traits.values(), 1):
            self._write_trait(dex["traits"][index], trait)
        return dexes

    def _write_move(self, entry: Entry, move: Move) -> None:
        fewest, most = move.hits
        at_foe = move.inflicts or move.foe_boosts or move.effect in (Effect.DRAG, Effect.SHARE_PAIN)
        derived = {
            "type": self.types.get(move.type, 0),
            "listed_power": move.power if move.listed_power is None else move.listed_power,
            "boosts": [move.boosts.get(stat, 0) for stat in Stat],
            "foe_boosts": [move.foe_boosts.get(stat, 0) for stat in Stat],
            "mean_hits": 3.1 if move.hits == (2, 5) else (fewest + most) / 2,
            "at_foe": bool(move.kind or at_foe),
            "risky": bool(move.recoil or move.effect == Effect.CRASH),
            "moves_stats": bool(move.boosts or move.foe_boosts),
            "checks_type": bool(move.kind or move.checks_type),
        }
        for name, value in (dict(move) | derived).items():
            entry[name] = value

    def _write_trait(self, entry: Entry, trait: Trait) -> None:
        derived = {
            "perks": _bits(trait.perks),
            "blocks": _bits(trait.blocks),
            "pierces": _bits(self.types[name] for name in trait.pierces),
            "absorbs": self.types.get(trait.absorbs or "", 0),
            "absorbing_boosts": trait.absorbing_boosts or 0,
            "count": len(trait.factors),
        }
        for name, value in (dict(trait) | derived).items():
            if name != "factors":
                entry[name] = value
        for index, factor in enumerate(trait.factors):
            role = [] if Fact.DEFENDING in factor.when else [Fact.ATTACKING]
            types = _bits(self.types[name] for name in factor.types) or 2**32 - 1
            when = _bits([*role, *factor.when])
            entry["factors"][index] = (factor.of, round(factor.by * ONE), when, types)

    def _fighters_and_teams(self) -> tuple[NDArray[np.void], NDArray[np.int32]]:
        rows, spans = list[dict[str, object]](), {}
        for name, species in self.roster.species.items():
            for index, build in enumerate(species.builds):
                spans[name, index] = (len(rows), len(rows) + build.count)
                rows += self._variants(name, species, build)
        fighters = np.zeros(len(rows), FIGHTER)
        for field in rows[0]:
            fighters[field] = [row[field] for row in rows]
        rng = np.random.default_rng(0)
        teams = self.roster.teams or self._drawn_teams(rng)
        members = np.array([[spans[member] for member in team] for team in teams])
        members = np.tile(members, (-(-DRAWN_TEAMS // len(teams)), 1, 1))
        return fighters, rng.integers(members[..., 0], members[..., 1]).astype(np.int32)

    def _variants(self, name: str, species: Species, build: Build) -> Iterable[dict[str, object]]:
        usual = [usual_stat(base, species.level, stat) for stat, base in enumerate(species.base)]
        stats = build.stats or usual
        for moves, ability, item in build.variants():
            yield {
                "species": self.species[name],
                "level": species.level,
                "weight": round(10 * species.weight),
                "types": padded([self.types[kind] for kind in dict.fromkeys(species.types)], 2),
                "base": species.base,
                "stats": stats,
                "health": stats[Stat.HEALTH],
                "moves": padded([self.moves[move] for move in moves], SLOTS),
                "uses": padded([self.roster.moves[move].uses for move in moves], SLOTS),
                "ability": self.traits.get(ability, 0),
                "item": self.traits.get(item, 0),
            }

    def _drawn_teams(self, rng: np.random.Generator) -> Sequence[Sequence[tuple[str, int]]]:
        names = list(self.roster.species)
        counts = np.array([len(species.builds) for species in self.roster.species.values()])
        picks = np.array([rng.choice(len(names), TEAM, replace=False) for _ in range(DRAWN_TEAMS)])
        members = np.stack([picks, rng.integers(counts[picks])], axis=-1).tolist()
        return [[(names[pick], build) for pick, build in team] for team in members]

    def _habits(
        self, dexes: NDArray[np.void], fighters: NDArray[np.void], teams: NDArray[np.int32]
    ) -> NDArray[np.void]:
        habits, kinds = np.zeros(len(self.species) + 1, HABITS), dexes[0]["moves"]["kind"]
        members = fighters[np.sort(teams, axis=None)]
        for own in np.split(members, np.flatnonzero(np.diff(members["species"])) + 1):
            attacks = Counter(own["moves"][kinds[own["moves"]] > 0].tolist()).most_common(GUESSES)
            habits[own["species"][0]] = (
                _majority(own["ability"]),
                _majority(own["item"]),
                padded([move for move, _ in attacks], GUESSES),
                padded([count / len(own) for _, count in attacks], GUESSES),
            )
        return habits


def padded(values: Sequence[float], length: int) -> list[float]:
    return [*values, *[0] * length][:length]


def _numbered(entries: Mapping[str, object], first: int = 1) -> dict[str, int]:
    return {name: index for index, name in enumerate(entries, first)}


def _bits(terms: Iterable[int]) -> int:
    return sum(1 << int(number) for number in set(terms))


def _majority(values: NDArray[np.int16]) -> int:
    counts = np.bincount(values)
    return int(counts.argmax()) if 2 * counts.max() > len(values) else 0
