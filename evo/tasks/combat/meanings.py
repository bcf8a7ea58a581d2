"""What the designed and the naive observations mean.

Harm and healing are shares of the full health of whoever they befall.
"""

from evo.tasks.combat import rows

_THREAT = (
    "the expected harm of the foe's best attack, shown or usual for its species, as a share of "
    "full health (an attack counts up to 1.2) * the share of turns in which the foe can act"
)
_SPARE_TURNS = (
    "the attacks that it gets in before it faints, less those that it needs; up to 8 each"
)

_COMMON = rows.COMMON_MEANINGS | {
    "health": "Of the active fighter, when it picks a move: the share of its full health",
    "threat": f"Likewise: {_THREAT}",
    "spare_turns": f"Likewise: {_SPARE_TURNS}",
    "faster": "Likewise: 1 if its speed, with stages, paralysis and traits, exceeds the foe's",
}
_MOVE = {
    "power": "The move's listed power / 100",
    "multiplier": "The chart's multiplier of its type on the foe's types, from 0 to 4",
    "harm": "Its chance to hit * its mean damage, as a share of the foe's full health, up to "
    "what the foe has left",
    "progress": "That as a share of what the foe has left; 1 for a sleeper's sleep talk",
    "knockout": "The chance that it hits and fells the foe, without a critical hit",
    "first_knockout": "That chance if it acts first, by priority or speed; else 0",
    "last_word": "Its harm, if it acts first and the threat is at least the user's health; else 0",
    "miss": "Its chance to miss",
    "cost": "The share of the user's full health lost to recoil, a crash, a sacrifice, or the "
    "threat during a recharge",
    "heal": "The share of full health that it restores or drains, up to what is missing by then; "
    "a wish counts 0.4, and rest half",
    "net_heal": "If heal exceeds 0.2: heal + the user's drift - the foe's - threat, at least 0",
    "attack_gain": "Its chance * the share, up to 1.5, by which it raises the attacking stat "
    "that most of the user's power rests on",
    "safe_gain": "A positive attack_gain * the attacks that the user gets in afterwards, "
    "up to 3, / 3",
    "speed_gain": "Its chance to make the user the faster one; negative for the slower one",
    "defense_gain": "Like attack_gain, for the two defenses, each weighted by the chance that the "
    "foe's best attack meets it",
    "sleep": "The chance that it puts to sleep or freezes a foe that survives it",
    "burn": "That chance for a burn * the attacks still needed, up to 4, / 4 * (0.3 + the "
    "physical part of the threat)",
    "paralysis": "That chance for paralysis, halved if the user is faster already",
    "poison": "That chance for poison or a seed * the attacks still needed, up to 4, / 4",
    "flinch": "That chance for a flinch, if it acts first",
    "hazard": "The free share of 3 layers of spikes, or 1 for the first toxic spikes, * the "
    "share of the foe's bench that is left",
    "pivot": "The chance that it lands and lets the user switch out",
    "stall": "For a first protection in a row: the user's drift, up to its missing health, - the "
    "foe's drift, + 0.4 if a wish is due",
    "substitute": "1 if it can make a substitute, and the threat is below 0.25 or it acts first "
    "against a foe with negative drift",
    "conditional": "1 if it fails unless the foe attacks, or locks its user in",
}
_MEMBER = rows.MEMBER_MEANINGS | {
    "health": "That member's share of its full health",
    "entry_harm": "The share of it lost to spikes and, unless the switch is free, expected from "
    "the attack meant for the active fighter",
    "falls_on_entry": "The chance that this attack fells it",
    "harm": "The expected harm of its best attack, as a share of the foe's full health (up to "
    "1.2) * the share of turns that its status lets it act",
    "threat": f"Against that member: {_THREAT}",
    "faster": "1 if it outspeeds the foe, or can expect to fell it with a priority attack",
    "wins": "1 if it wins the duel in which, after entry_harm, both repeat their best attack",
    "dealt": "The share of its full health that the foe loses in that duel",
    "taken": "The share of its full health that the member loses in it, with entry_harm",
    "spare_turns": f"In that duel: {_SPARE_TURNS}",
    "boosts": "The sum of its stat stages",
    "drift": "The share of full health that weather, item, status and a seed add to it each turn",
    "can_heal": "1 if it has a healing move, and threat - drift is below 0.4",
    "can_boost": "1 if it has a move that raises an attacking stat, and gets in over 2 attacks",
    "can_cripple": "1 if it has a move that gives this foe an ailment, and gets to act",
    "regenerates": "The share of full health that the active fighter regains by leaving",
}
MEANINGS = rows.meanings(_COMMON, _MOVE, _MEMBER)
