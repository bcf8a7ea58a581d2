"""The notation of abilities, which fits a spreadsheet cell: `death: summon 2 Cub; buff ...`."""

import re
from typing import Any

from evo.errors import InputError, look_up, unknown
from evo.tasks.battler.rosters.units import (
    KEYWORD_SPELLINGS,
    Ability,
    Effect,
    Roster,
    Target,
    Trigger,
)

MAX_ABILITIES = 10
MAX_LENGTH = 1000

_TRIGGERS = {trigger.name.lower().replace("_", " "): trigger for trigger in Trigger}
_EFFECTS = {effect.name.lower(): effect for effect in Effect}
_TARGETS = {"self": Target.SELF, "it": Target.IT}
_TARGETS |= dict.fromkeys(("neighbours", "neighbors"), Target.NEIGHBOURS)
_SIDES = dict.fromkeys(("friend", "friends", "friendly"), Target.FRIENDS)
_SIDES |= dict.fromkeys(("enemy", "enemies"), Target.ENEMIES)
_FORMS = {
    Effect.SUMMON: (r"(?:(?P<picks>[1-9]\d*) )?(?P<token>.+)", "summon 2 Cub"),
    Effect.BUFF: (r"(?P<who>.+) (?P<attack>[-+]?\d+) ?/ ?(?P<health>[-+]?\d+)", "buff self +1/+2"),
    Effect.DAMAGE: (r"(?P<who>.+) (?P<health>\d+)", "damage random enemy 3"),
    Effect.GRANT: (r"(?P<who>.+?) (?:divine )?(?P<keyword>\S+)", "grant neighbours shield"),
}


def parse_abilities(text: str, roster: Roster) -> tuple[Ability, ...]:
    """`roster` gives the tribes and tokens. A clause without a trigger keeps the one before."""
    clauses = [" ".join(clause.split()) for clause in re.split(r"[;\n]", text) if clause.strip()]
    if len(text) > MAX_LENGTH or len(clauses) > MAX_ABILITIES:
        raise InputError(f"A unit may have {MAX_ABILITIES} abilities in {MAX_LENGTH} characters.")
    abilities, when = [], None
    for clause in clauses:
        head, colon, rest = clause.partition(":")
        if colon and head.partition(" ")[0].casefold() not in _EFFECTS:
            when, clause = _trigger(head.strip().casefold(), roster), rest.strip()
        if when is None:
            raise InputError(f"{clause[:40]!r} needs a trigger, as in 'death: summon Cub'.")
        ability = Ability.checked(when | _effect(clause, roster), "ability")
        if ability.target == Target.IT and ability.trigger not in _WITH_ANOTHER:
            raise InputError("'it' has no meaning after start, with, death or friend death.")
        abilities.append(ability)
    return tuple(abilities)


_WITH_ANOTHER = (
    Trigger.ATTACK,
    Trigger.HURT,
    Trigger.FRIEND_SUMMON,
    Trigger.FRIEND_BUFF,
    Trigger.FRIEND_ATTACKED,
)


def _trigger(text: str, roster: Roster) -> dict[str, Any]:
    text = text.removeprefix("on ").removesuffix(" of fight").replace("buffed", "buff")
    if counted := re.fullmatch(r"with (\d+) (.+)", text):
        return {
            "trigger": Trigger.START,
            "needs": counted[1],
            "about": roster.find_tribe(counted[2]),
        }
    if text in _TRIGGERS:
        return {"trigger": _TRIGGERS[text]}
    if tribal := re.fullmatch(r"friend (.+) (death|summon|buff|attacked)", text):
        return {"trigger": _TRIGGERS[f"friend {tribal[2]}"], "about": roster.find_tribe(tribal[1])}
    raise unknown("trigger", text[:40], [*_TRIGGERS, "with N TRIBE"])


def _effect(text: str, roster: Roster) -> dict[str, Any]:
    verb, _, rest = text.partition(" ")
    effect = look_up("effect", verb.casefold()[:40], _EFFECTS)
    pattern, example = _FORMS[effect]
    if not (match := re.fullmatch(pattern, rest, re.IGNORECASE)):
        raise InputError(f"Cannot read {text[:60]!r}. Write it as in {example!r}.")
    values: dict[str, Any] = match.groupdict() | {"effect": effect}
    if effect == Effect.SUMMON:
        roster.find(values["token"], token=True)
        return values | {"picks": values["picks"] or 1}
    if effect == Effect.GRANT:
        values["keyword"] = look_up("keyword", values["keyword"].casefold(), KEYWORD_SPELLINGS)
    return _target(values.pop("who").casefold(), roster) | values


def _target(text: str, roster: Roster) -> dict[str, Any]:
    if text in _TARGETS:
        return {"target": _TARGETS[text]}
    group = re.fullmatch(r"(?:all|(?:(?P<picks>[1-9]\d*) )?(?P<random>random)) (?P<rest>.+)", text)
    if not group:
        raise unknown("target", text[:40], [*_TARGETS, "all friends", "random enemy", "all TRIBE"])
    words = group["rest"].split()
    target = _SIDES[words.pop(0)] if words[0] in _SIDES else Target.FRIENDS
    among = roster.find_tribe(" ".join(words)) if words else ""
    return {
        "target": target,
        "among": among,
        "picks": (group["picks"] or 1) if group["random"] else 0,
    }
