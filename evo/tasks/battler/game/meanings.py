"""What each observation of either set is."""

from collections.abc import Collection
from fnmatch import filter as matching

_AHEAD = "less the highest of the other offers, or the lowest of the other units on the field"
_MEANINGS = {
    "round": "Combats fought so far, from 0",
    "gold": "Resources in hand",
    "can_buy": "1 with 3 resources or more, or with 2 and a full field, where a sale adds 1",
    "level": "The shop's level, 1 to 6",
    "level_cost": "Resources that the next level costs now; 0 at level 6",
    "health": "The player's health points, 40 at the start",
    "last_result": "The last combat: 1 won, -1 lost, 0 tied or none yet",
    "units": "Units on the field, 0 to 7",
    "is_full": "1 with 7 units on the field",
    "upgrade": "The highest `value` in the shop (0 if it is empty) less `weakest`",
    "weakest": "The lowest `value` on the field; 0 if it is empty",
    "disorder": "1 unless the field is sorted by falling `front`",
    "alive": "Players still in the game, this one included",
    "rival_health": "The living rivals' mean health points",
    "lead": "The field's total `worth`, less the living rivals' mean total at the last combat",
    "rival_stats": "The living rivals' mean `field_stats` at the last combat; 0 before the first",
    "field_stats": "The sum of the observations `attack` and `health` over the field",
    "field_min_stats": "The lowest `attack` + `health` of a unit on the field; 0 if it is empty",
    "field_min_level": "The lowest `level` of a unit on the field, in sixths; 0 if it is empty",
    "shop_max_stats": "The highest `attack` + `health` of a unit in the shop; 0 if it is empty",
    "shop_max_level": "The highest `level` of a unit in the shop, in sixths; 0 if it is empty",
    "*.id": "The unit's number in the table, from 0, plus the number of units if it is merged. "
    "Slots count from 0 at the left, and all the values of an empty one are 0.",
    "*.worth": "The simulated win rate that the unit adds as one of 7 random units, from shops "
    "of every level, as a share of what the best unit for sale adds",
    "*.early_worth": "As `worth`, for fields of 1 to 3 units from shops of levels 1 and 2",
    "*.attack": "The unit's attack, as a share of the highest among the table's units for sale",
    "*.health": "The unit's health, as a share of the highest among the table's units for sale",
    "*.level": "The unit's level, divided by 6",
    **{
        f"*.{keyword}": f"1 if the unit has the keyword {keyword}"
        for keyword in ("taunt", "shield", "poison", "windfury", "cleave", "reborn")
    },
    "*.summon": "1 if an ability of the unit summons tokens",
    "*.buff": "1 if an ability of the unit changes attack or health",
    "*.damage": "1 if an ability of the unit deals damage",
    "*.grant": "1 if an ability of the unit grants a keyword",
    "*.on_death": "1 if the unit's death triggers an ability of its own",
    "*.on_friends": "1 if a friend's death or summoning triggers an ability of the unit",
    "*.summoned_stats": "The sum of `attack` and `health` over the tokens that its abilities name, "
    "each times the number summoned",
    "*.front": "How far forward `greedy` puts the unit: `attack` + 0.3 `on_death` - `taunt` "
    "- 2 `on_friends`, plus 1 if it has cleave, windfury or an ability on attack",
    "*.value": "`greedy`'s rating: `worth` + 0.02 `kin`, plus 0.04 `copies` if copies merge",
    "*.kin": "Units on the field that share a tribe with this one, not counting itself",
    "*.copies": "Units on the field with this one's `id`, not counting itself",
    "*.place": "The slot, from -1 for the first unit of its row to 1 for the last; -1 if alone",
    "*.misplacement": "The slot's number, less the units in its row with a higher `front`",
    **{
        f"*.{name}_edge": f"`{name}` {_AHEAD}; 0 if alone"
        for name in ("value", "worth", "early_worth", "attack", "health")
    },
}


def meanings_of(observations: Collection[str]) -> dict[str, str]:
    return {key: text for key, text in _MEANINGS.items() if matching(observations, key)}
