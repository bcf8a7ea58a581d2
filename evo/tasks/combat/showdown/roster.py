"""Showdown's random teams as a roster, built on first use and kept in the user's cache."""

import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from evo.errors import InputError
from evo.support.fingerprint import fingerprint
from evo.support.records import read_toml
from evo.tasks.combat.roster import Roster
from evo.tasks.combat.showdown.node import Bridge, cache_folder, installed_version
from evo.tasks.combat.tables import Catalog
from evo.tasks.combat.terms import Ailment, Stat, Weather

TEAMS = 4000
STATS = dict(zip(("hp", "atk", "def", "spa", "spd", "spe", "accuracy"), Stat, strict=True))
AILMENTS = {
    "brn": Ailment.BURN,
    "frz": Ailment.FREEZE,
    "par": Ailment.PARALYSIS,
    "psn": Ailment.POISON,
    "tox": Ailment.TOXIC,
    "slp": Ailment.SLEEP,
    "confusion": Ailment.CONFUSION,
    "flinch": Ailment.FLINCH,
    "sandstorm": Ailment.SAND,
    "hail": Ailment.HAIL,
}
WEATHERS = dict(zip(("", "raindance", "sunnyday", "sandstorm", "hail"), Weather, strict=True))
_MULTIPLIERS = {"double": 1, "half": 2, "nothing": 3}  # Showdown's codes
_NO_EFFECT = 3

logger = logging.getLogger(__name__)


def id_of(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


@cache
def showdown_catalog() -> Catalog:
    mechanics = read_toml(Path(__file__).with_name("mechanics.toml"))
    name = f"showdown-{installed_version()}-{fingerprint(mechanics, _roster)}.json"
    with suppress(InputError):  # missing or damaged
        return Catalog(Roster.load(cache_folder() / name))
    logger.info("Drawing %d teams from Showdown; this is needed only once.", TEAMS)
    with Bridge() as bridge:
        roster = _roster(bridge.call("roster", count=TEAMS), mechanics)
    with suppress(OSError):  # Without a cache it only takes longer.
        cache_folder().mkdir(parents=True, exist_ok=True)
        roster.save(cache_folder() / name)
    return Catalog(roster)


def _roster(dex: dict[str, Any], mechanics: dict[str, Any]) -> Roster:
    species = {name: _species(entry) for name, entry in dex["species"].items()}
    traits, teams = dict(mechanics["traits"]), list[list[tuple[str, int]]]()
    for team in dex["teams"]:
        teams.append([])
        for member in team:
            own, item = species[member["species"]], id_of(member["item"])
            if item.endswith("plate"):  # It gives its type to its holder.
                traits[item] = {"factors": [{"of": "power", "by": 1.2, "types": own["types"]}]}
            build = {
                "moves": member["moves"],
                "abilities": [id_of(member["ability"])],
                "items": [item] if item else [],
                "stats": [member["stats"][stat] for stat in STATS if stat in member["stats"]],
            }
            for name in (*build["abilities"], *build["items"]):
                traits.setdefault(name, {})
            own["level"] = member["level"]
            teams[-1].append((member["species"], len(own["builds"])))
            own["builds"].append(build)
    moves = {
        name: _move(entry) | mechanics["moves"].get(name, {})
        for name, entry in dex["moves"].items()
    }
    types = _types(dex["types"], mechanics["types"])
    return Roster.checked(
        {"types": types, "moves": moves, "traits": traits, "species": species, "teams": teams}
    )


def _types(entries: list[Any], mechanics: dict[str, Any]) -> dict[str, Any]:
    taken = {entry["name"]: entry["damageTaken"] for entry in entries if not entry["isNonstandard"]}
    types: dict[str, Any] = {}
    for name, own in taken.items():
        added = mechanics.get(name, {})
        blocks = [ailment for key, ailment in AILMENTS.items() if own.get(key) == _NO_EFFECT]
        blocks = [
            ailment for ailment in blocks if ailment != Ailment.TOXIC
        ]  # Steel absorbs no spikes.
        types[name] = added | {"blocks": [*blocks, *added.get("blocks", ())]}
        for word, code in _MULTIPLIERS.items():
            types[name][word] = [other for other in taken if taken[other].get(name) == code]
    return types


def _species(entry: dict[str, Any]) -> dict[str, Any]:
    base = [entry["baseStats"][stat] for stat in STATS if stat in entry["baseStats"]]
    return {"types": entry["types"], "base": base, "weight": entry["weightkg"], "builds": []}


def _move(entry: dict[str, Any]) -> dict[str, Any]:
    secondary = (entry.get("secondaries") or [{}])[0]
    effects = secondary or entry
    is_own = entry["target"] == "self"
    boosts = effects.get("boosts") if is_own else (effects.get("self") or {}).get("boosts")
    hits = entry.get("multihit") or 1
    effects_by_key = {
        "selfSwitch": "pivot",
        "forceSwitch": "drag",
        "selfdestruct": "explode",
        "hasCrashDamage": "crash",
    }
    shares = {
        key: entry[key][0] / entry[key][1] for key in ("recoil", "drain", "heal") if entry.get(key)
    }
    return shares | {
        "type": entry["type"],
        "kind": entry["category"],
        "power": entry["basePower"],
        "listed_power": entry["basePower"],
        "accuracy": 0 if entry["accuracy"] is True else entry["accuracy"],
        "priority": entry["priority"],
        "uses": entry["pp"] * 8 // 5,
        "hits": hits if isinstance(hits, list) else (hits, hits),
        "keen": entry["critRatio"] > 1,
        "contact": "contact" in entry["flags"],
        "punch": "punch" in entry["flags"],
        "checks_type": not entry["ignoreImmunity"],
        "chance": secondary.get("chance", 0),
        "inflicts": AILMENTS.get(
            effects.get("status") or effects.get("volatileStatus", ""), "none"
        ),
        "boosts": _boosts(boosts),
        "foe_boosts": _boosts(None if is_own else effects.get("boosts")),
        "weather": WEATHERS[id_of(entry.get("weather") or "")],
        "effect": next((own for key, own in effects_by_key.items() if entry.get(key)), "none"),
    }


def _boosts(stages: dict[str, int] | None) -> dict[Stat, int]:
    return {STATS[stat]: own for stat, own in (stages or {}).items() if stat in STATS}
