"""Write what poke-env knows of a real battle into a state, as seat 0 sees it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from poke_env.battle import Battle, Effect, Pokemon, SideCondition

from evo.tasks.combat.game import GAME
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.showdown.roster import AILMENTS, STATS, WEATHERS, id_of
from evo.tasks.combat.state import CHOOSING, MOVE, REPLACING, SWITCH
from evo.tasks.combat.tables import ABILITY_SHOWN, ITEM_SHOWN, Catalog, Fighter, padded

_SIX = [name for name in STATS if name != "accuracy"]


def transcribe(battle: Battle, catalog: Catalog) -> NDArray[np.void]:
    record = np.zeros(1, GAME.state_dtype)
    state, request = record[0], battle.last_request
    own, other = state["sides"]
    # The request is the truth about one's own team; poke-env can be fooled by its illusions.
    for fighter, entry in zip(own["team"], request["side"]["pokemon"], strict=False):
        _write_public(fighter, battle.team[entry["ident"]], catalog)
        _write_own(fighter, entry, catalog)
    own["left"] = np.count_nonzero(own["team"]["health"])
    for active in request.get("active", ()):
        _write_options(own["team"][0], active, catalog)
    last_move = battle.active_pokemon and battle.active_pokemon.last_move
    own["wish_turns"] = bool(last_move and last_move.id == "wish")
    if foe := battle.opponent_active_pokemon:
        _write_public(other["team"][0], foe, catalog)
        _write_foe(other["team"][0], foe, catalog)
    bench = [own for own in battle.opponent_team.values() if not own.active]
    for fighter, member in zip(other["team"][1:], bench, strict=False):
        _write_public(fighter, member, catalog)
    other["left"] = TEAM - sum(member.fainted for member in battle.opponent_team.values())
    for side, hazards in ((own, battle.side_conditions), (other, battle.opponent_side_conditions)):
        side["spikes"] = hazards.get(SideCondition.SPIKES, 0)
        side["toxic_spikes"] = hazards.get(SideCondition.TOXIC_SPIKES, 0)
    for weather in battle.weather:
        state["weather"] = WEATHERS.get(id_of(weather.name), 0)
    state["phase"] = REPLACING if battle.force_switch else CHOOSING
    may_switch = battle.force_switch or (own["left"] > 1 and not battle.trapped)
    state["decision"] = SWITCH if may_switch else MOVE
    return record


def _write_public(fighter: Fighter, pokemon: Pokemon, catalog: Catalog) -> None:
    known = catalog.species
    fighter["species"] = known.get(pokemon.species) or known.get(pokemon.base_species, 0)
    fighter["level"], fighter["weight"] = pokemon.level, max(round(10 * pokemon.weight), 1)
    fighter["types"] = padded([catalog.types.get(k.name.title(), 0) for k in pokemon.types], 2)
    fighter["base"] = [pokemon.base_stats[stat] for stat in _SIX]
    fighter["status"] = AILMENTS.get(pokemon.status.name.lower(), 0) if pokemon.status else 0
    fighter["status_turns"] = min(pokemon.status_counter, 15)
    if pokemon.active:
        fighter["boosts"] = [pokemon.boosts.get(stat, 0) for stat in STATS]
        fighter["substitute"] = Effect.SUBSTITUTE in pokemon.effects
        fighter["confusion"] = Effect.CONFUSION in pokemon.effects
        fighter["seeded"] = Effect.LEECH_SEED in pokemon.effects
        fighter["charged"] = Effect.FLASH_FIRE in pokemon.effects
        fighter["shields"], fighter["veteran"] = pokemon.protect_counter, not pokemon.first_turn


def _write_own(fighter: Fighter, entry: dict[str, Any], catalog: Catalog) -> None:
    health, _, most = entry["condition"].split()[0].partition("/")
    fighter["health"] = int(health)
    fighter["stats"] = [int(most or 1), *(entry["stats"][stat] for stat in _SIX[1:])]
    fighter["substitute"] *= fighter["stats"][0] // 4
    fighter["ability"] = catalog.traits.get(entry.get("ability") or entry["baseAbility"], 0)
    fighter["item"] = catalog.traits.get(entry["item"], 0)
    fighter["moves"] = padded([_move_number(name, catalog) for name in entry["moves"]], SLOTS)
    fighter["uses"] = fighter["moves"] > 0


def _write_options(fighter: Fighter, active: dict[str, Any], catalog: Catalog) -> None:
    moves = active["moves"]
    fighter["moves"] = padded([_move_number(move["move"], catalog) for move in moves], SLOTS)
    fighter["uses"] = padded([not move.get("disabled") for move in moves], SLOTS)
    fighter["bound"] = active.get("trapped", False)


def _write_foe(fighter: Fighter, pokemon: Pokemon, catalog: Catalog) -> None:
    fighter["stats"][0], fighter["health"] = 100, round(100 * pokemon.current_hp_fraction)
    # The log does not tell a Hidden Power's type, so that is left to the guesses.
    seen = [_move_number(name, catalog) for name in pokemon.moves if name != "hiddenpower"]
    fighter["moves"], fighter["shown"] = padded(seen, SLOTS), ABILITY_SHOWN - 1
    if pokemon.ability:
        fighter["ability"] = catalog.traits.get(pokemon.ability, 0)
        fighter["shown"] |= ABILITY_SHOWN
    if pokemon.item != "unknown_item":
        fighter["item"] = catalog.traits.get(pokemon.item or "", 0)
        fighter["shown"] |= ITEM_SHOWN


def _move_number(name: str, catalog: Catalog) -> int:
    return catalog.moves.get(id_of(name).rstrip("0123456789"), 0)  # as in "Return 102"
