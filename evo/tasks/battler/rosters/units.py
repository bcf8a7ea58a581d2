"""Units and their abilities, as data."""

from collections.abc import Iterable
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BeforeValidator, Field, JsonValue

from evo.errors import InputError, unknown
from evo.support.records import Record

BOARD, WIDEST_BOARD = 7, 12
MOST_DECIMALS = 4
MAX_STAT = 100_000
MAX_UNITS = 10_000
MAX_TRIBES = 62
EVERY_TRIBE = "All"


type Rules = Literal["random", "front", "timed"]
type Armor = Literal["subtract", "percent"]


def _plain(number: float) -> float:
    """A whole number stays one, as saved fingerprints have it."""
    number = round(float(number), MOST_DECIMALS)
    return int(number) if number.is_integer() else number


type Stat = Annotated[int | float, BeforeValidator(_plain)]


class Keyword(IntFlag):
    TAUNT = 1
    SHIELD = 2
    POISON = 4
    WINDFURY = 8
    CLEAVE = 16
    REBORN = 32


KEYWORD_SPELLINGS = {str(keyword.name).lower(): keyword for keyword in Keyword} | {
    "divineshield": Keyword.SHIELD,
    "poisonous": Keyword.POISON,
    "venomous": Keyword.POISON,
    "venom": Keyword.POISON,
}


class Trigger(IntEnum):
    START = 0
    ATTACK = 1
    HURT = 2
    DEATH = 3
    FRIEND_DEATH = 4
    FRIEND_SUMMON = 5
    FRIEND_BUFF = 6
    FRIEND_ATTACKED = 7


class Effect(IntEnum):
    SUMMON = 0
    BUFF = 1
    DAMAGE = 2
    GRANT = 3


class Target(IntEnum):
    SELF = 0
    IT = 1
    NEIGHBOURS = 2
    FRIENDS = 3
    ENEMIES = 4


class Ability(Record):
    trigger: Trigger
    about: str = ""
    """The tribe that a friend must have, or that `needs` counts."""
    needs: int = Field(0, ge=0, le=WIDEST_BOARD)
    effect: Effect
    target: Target = Target.SELF
    among: str = ""
    """The tribe that targets must have."""
    picks: int = Field(0, ge=0, le=WIDEST_BOARD)
    """How many targets are drawn at random (0 takes all), or how many tokens are summoned."""
    attack: int = Field(0, ge=-MAX_STAT, le=MAX_STAT)
    health: int = Field(0, ge=-MAX_STAT, le=MAX_STAT)
    """A buff's health, or the damage."""
    keyword: int = 0
    token: str = ""


class Unit(Record):
    name: str
    attack: Stat = Field(ge=0, le=MAX_STAT)
    health: Stat = Field(gt=0, le=MAX_STAT)
    level: int = Field(1, ge=0, le=100)
    cost: float = Field(1, ge=0, le=1e9)
    tribes: tuple[str, ...] = ()
    keywords: int = 0
    abilities: tuple[Ability, ...] = ()
    token: bool = False
    """A token cannot be drafted."""
    speed: float = Field(1, ge=0, le=1000)
    """Strikes a second."""
    armor: Stat = Field(0, ge=0, le=MAX_STAT)
    row: dict[str, JsonValue] = Field(default_factory=dict)
    """For the designer's own fight: its cells, by their headings."""

    @property
    def in_a_fight(self) -> tuple[object, ...]:
        """All that bears on who wins."""
        numbers = self.attack, self.health, self.speed, self.armor, self.keywords
        return *numbers, frozenset(self.tribes), self.abilities

    @property
    def stats(self) -> str:
        return "" if self.row else f"{self.attack:g}/{self.health:g}"

    def is_of(self, tribe: str) -> bool:
        return not {tribe, EVERY_TRIBE}.isdisjoint(self.tribes)


def name_key(name: str) -> str:
    return " ".join(
        normalize("NFC", name).casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()
    )


class Roster(Record):
    units: tuple[Unit, ...] = Field(min_length=1, max_length=MAX_UNITS)
    bonuses: tuple[Ability, ...] = ()
    """What each side gets at the start, if it has enough units of a tribe."""
    priced: bool = False
    """Whether the costs are the designer's. Otherwise they are the levels."""
    notes: tuple[str, ...] = ()
    """What was understood of the table, and what was not."""
    caveat: str = ""
    """What has to stand beside every verdict."""
    rules: Rules = "random"
    armor: Armor = "subtract"

    @cached_property
    def scale(self) -> int:
        """Fights count in whole numbers, of which so many make 1."""
        stats = {stat for unit in self.units for stat in (unit.attack, unit.health, unit.armor)}
        decimals = max(len(f"{stat:f}".rstrip("0").partition(".")[2]) for stat in stats)
        return int(10 ** (MOST_DECIMALS if self.armor == "percent" else decimals))

    @property
    def content(self) -> str:
        """For a fingerprint. It leaves out what format 1 lacks, unless that is in use."""
        late = {"speed": 1, "armor": 0, "row": {}}
        unused = {key for key in late if all(getattr(own, key) == late[key] for own in self.units)}
        left_out: dict[str, Any] = {"notes": True, "caveat": True, "units": {"__all__": unused}}
        left_out |= dict.fromkeys(("rules", "armor") * (self.rules == "random"), True)
        return self.model_dump_json(exclude=left_out)

    @cached_property
    def tribes(self) -> list[str]:
        return sorted({tribe for unit in self.units for tribe in unit.tribes} - {EVERY_TRIBE})

    @cached_property
    def draftable(self) -> list[int]:
        return [index for index, unit in enumerate(self.units) if not unit.token]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, unit in enumerate(self.units):
            indices.setdefault(name_key(unit.name), []).append(index)
        return indices

    def knows(self, name: str) -> bool:
        return name_key(name) in self._by_name

    def find(self, name: str, *, token: bool = False) -> int:
        """Where a token and a draftable unit share the name, `token` says which is meant."""
        if not self.knows(name):
            raise unknown("unit", name, [unit.name for unit in self.units])
        found = self._by_name[name_key(name)]
        found = [index for index in found if self.units[index].token == token] or found
        if any(self.units[index] != self.units[found[0]] for index in found):
            raise InputError(f"Several different tokens are named {name!r}. Rename one.")
        return found[0]

    def find_tribe(self, name: str) -> str:
        """In any letter case, singular or plural."""
        for tribe in self.tribes:
            if name_key(name) in (name_key(tribe), f"{name_key(tribe)}s"):
                return tribe
        raise unknown("tribe", name, self.tribes)

    @property
    def price(self) -> str:
        return "cost" if self.priced else "level"

    def with_extra(self, unit: Unit) -> Roster:
        """With a last unit that no ability can name."""
        extra = unit.replace(name=f"{unit.name};")
        shared = self.model_dump(include={"rules", "armor"})
        return Roster.model_construct(units=(*self.units, extra), bonuses=self.bonuses, **shared)

    def names(self, lineup: Iterable[int]) -> list[str]:
        return [self.units[index].name for index in lineup]
