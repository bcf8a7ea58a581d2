"""A roster: the types, moves, abilities, items and species of a battle, as a file holds them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from itertools import combinations, product
from math import comb
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from evo.errors import InputError, look_up
from evo.support.records import Record, read_toml
from evo.tasks.combat.terms import (
    Ailment,
    Effect,
    Fact,
    Formula,
    Kind,
    Perk,
    Quantity,
    Stat,
    Weather,
)

BUILT_IN = Path(__file__).with_name("roster.toml")

TEAM, SLOTS = 6, 4
MAX_TYPES, MAX_MOVES, MAX_TRAITS, MAX_FACTORS = 31, 1000, 500, 3
MAX_SPECIES, MAX_VARIANTS, MAX_TEAMS = 5000, 100_000, 100_000
MAX_MEGABYTES = 20


def _spelled(terms: type[IntEnum]) -> BeforeValidator:
    names = {term.name.lower(): term for term in terms}

    def read(word: object) -> object:
        if isinstance(word, terms):
            return word
        return look_up(terms.__name__.lower(), str(word).lower().replace(" ", "_"), names)

    return BeforeValidator(read)


_AS_WORD = PlainSerializer(lambda term: term.name.lower(), return_type=str)
type _Ailment = Annotated[Ailment, _spelled(Ailment), _AS_WORD]
type _Weather = Annotated[Weather, _spelled(Weather), _AS_WORD]
type _Stat = Annotated[Stat, _spelled(Stat), _AS_WORD]
type _Boosts = dict[_Stat, Annotated[int, Field(ge=-6, le=6)]]
type _Share = Annotated[float, Field(ge=0, le=1)]
type _Hits = Annotated[int, Field(ge=1, le=10)]
type _Stats = Annotated[
    tuple[Annotated[int, Field(ge=1, le=999)], ...], Field(min_length=6, max_length=6)
]


class Type(Record):
    double: tuple[str, ...] = ()
    half: tuple[str, ...] = ()
    nothing: tuple[str, ...] = ()
    """The types that its moves do double, half and no damage to."""
    blocks: tuple[_Ailment, ...] = ()
    stronger_in: _Weather | None = None
    weaker_in: _Weather | None = None
    sheltered_in: _Weather | None = None


class Move(Record):
    type: str
    kind: Annotated[Kind, _spelled(Kind), _AS_WORD] = Kind.STATUS
    power: int = Field(0, ge=0, le=300)
    listed_power: int | None = Field(None, ge=0, le=300)
    """What the scripts take its power to be, if not `power`."""
    formula: Annotated[Formula, _spelled(Formula), _AS_WORD] = Formula.PLAIN
    accuracy: int = Field(100, ge=0, le=100)
    """0 never misses."""
    priority: int = Field(0, ge=-7, le=7)
    uses: int = Field(24, ge=1, le=100)
    hits: tuple[_Hits, _Hits] = (1, 1)
    keen: bool = False
    contact: bool = False
    punch: bool = False
    checks_type: bool = False
    recoil: _Share = 0
    drain: _Share = 0
    heal: _Share = 0
    chance: int = Field(0, ge=0, le=100)
    """If above 0, the next three are a secondary effect, which comes with this chance."""
    inflicts: _Ailment = Ailment.NONE
    boosts: _Boosts = Field(default_factory=dict)
    foe_boosts: _Boosts = Field(default_factory=dict)
    weather: _Weather = Weather.CLEAR
    effect: Annotated[Effect, _spelled(Effect), _AS_WORD] = Effect.NONE

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.power and self.kind == Kind.STATUS:
            raise ValueError("a move with a power needs the kind physical or special")
        if self.hits[0] > self.hits[1]:
            raise ValueError("hits are the fewest and then the most")
        return self


class Factor(Record):
    of: Annotated[Quantity, _spelled(Quantity), _AS_WORD]
    by: float = Field(gt=0, le=4)
    when: tuple[Annotated[Fact, _spelled(Fact), _AS_WORD], ...] = ()
    types: tuple[str, ...] = ()


class Trait(Record):
    """An ability or an item."""

    factors: tuple[Factor, ...] = Field((), max_length=MAX_FACTORS)
    perks: tuple[Annotated[Perk, _spelled(Perk), _AS_WORD], ...] = ()
    blocks: tuple[_Ailment, ...] = ()
    absorbs: str | None = None
    absorbing_heals: _Share = 0
    absorbing_boosts: _Stat | None = None
    pierces: tuple[str, ...] = ()
    thorns: _Share = 0
    weather: _Weather = Weather.CLEAR
    inflicts: _Ailment = Ailment.NONE


class Build(Record):
    """A way to equip a species. Four of the moves are drawn, and one ability and one item."""

    moves: tuple[str, ...] = Field(min_length=1, max_length=12)
    abilities: tuple[str, ...] = ()
    items: tuple[str, ...] = ()
    stats: _Stats | None = None
    """In place of those that follow from the level and the base stats."""

    @property
    def count(self) -> int:
        draws = comb(len(self.moves), min(len(self.moves), SLOTS))
        return draws * max(len(self.abilities), 1) * max(len(self.items), 1)

    def variants(self) -> Iterator[tuple[tuple[str, ...], str, str]]:
        draws = combinations(self.moves, min(len(self.moves), SLOTS))
        return product(draws, self.abilities or ("",), self.items or ("",))


class Species(Record):
    types: tuple[str, ...] = Field(min_length=1, max_length=2)
    base: _Stats
    level: int = Field(80, ge=1, le=100)
    weight: float = Field(50, ge=0.1, le=3000)
    builds: tuple[Build, ...] = Field(min_length=1)


class Roster(Record):
    types: dict[str, Type] = Field(max_length=MAX_TYPES)
    moves: dict[str, Move] = Field(max_length=MAX_MOVES)
    traits: dict[str, Trait] = Field(max_length=MAX_TRAITS)
    species: dict[str, Species] = Field(min_length=TEAM, max_length=MAX_SPECIES)
    teams: tuple[
        Annotated[tuple[tuple[str, int], ...], Field(min_length=TEAM, max_length=TEAM)], ...
    ] = Field((), max_length=MAX_TEAMS)
    """Each member is a species and the index of its build. By default, teams are drawn."""

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        builds = [build for species in self.species.values() for build in species.builds]
        if sum(build.count for build in builds) > MAX_VARIANTS:
            raise ValueError(f"its builds allow over {MAX_VARIANTS:,} fighters; list fewer moves")
        for name, kind in self.types.items():
            _check(name, "type", (*kind.double, *kind.half, *kind.nothing), self.types)
        for name, move in self.moves.items():
            _check(name, "type", [move.type], self.types)
        for name, trait in self.traits.items():
            boosted = [kind for factor in trait.factors for kind in factor.types]
            absorbed = filter(None, [trait.absorbs])
            _check(name, "type", (*absorbed, *trait.pierces, *boosted), self.types)
        for name, species in self.species.items():
            _check(name, "type", species.types, self.types)
            for build in species.builds:
                _check(name, "move", build.moves, self.moves)
                _check(name, "trait", (*build.abilities, *build.items), self.traits)
        for name, index in (member for team in self.teams for member in team):
            if not 0 <= index < len(look_up("species in a team:", name, self.species).builds):
                raise ValueError(f"{name} has no build {index}; they count from 0")
        return self


def _check(owner: str, kind: str, names: Iterable[str], known: dict[str, Any]) -> None:
    for name in names:
        look_up(f"{kind} in {owner}:", name, known)


def read_roster(path: str | Path) -> Roster:
    """A file without types of its own also gets the built-in types, moves and traits."""
    own = read_toml(path, MAX_MEGABYTES)
    if "types" not in own:
        for section in ("types", "moves", "traits"):
            added = own.get(section, {})
            own[section] = _built_in()[section] | added if isinstance(added, dict) else added
    try:
        return Roster.checked(own, "roster entry")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@cache
def _built_in() -> dict[str, Any]:
    return read_toml(BUILT_IN)
