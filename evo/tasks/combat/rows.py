"""Observations come in rows, one for each choice, so that one scorer can rate them all."""

from collections.abc import Iterable, Mapping

from evo.game import Decision, Scale
from evo.tasks.combat.state import ACTIONS, FIRST_MOVE

MEMBERS, MOVES = ACTIONS[:FIRST_MOVE], ACTIONS[FIRST_MOVE:]
SHARE, FLAG, SMALL = Scale(0.5, 0.3), Scale(0, 0.5), Scale(0, 0.25)

COMMON_MEANINGS = {
    "foe_health": "The share of its full health that the foe, the opposing fighter, shows: "
    "rounded up to a percent",
    "fainted": "The share of the own team that has fainted",
    "foe_fainted": "The same for the opposing team",
}
MEMBER_MEANINGS = {
    "stays": "1 for the active fighter. From here on, * is a member: stay, or switch_1 to switch_5",
    "free": "1 if the switch costs no turn, as after a faint",
}


def for_each(actions: tuple[str, ...], row: Mapping[str, Scale]) -> dict[str, Scale]:
    return {f"{action}_{name}": scale for action in actions for name, scale in row.items()}


def decision(actions: tuple[str, ...], own: Iterable[str], common: Iterable[str]) -> Decision:
    rows = [(*(f"{action}_{name}" for name in own), *common) for action in actions]
    return Decision(sum(rows, ()), actions, shared=True)


def meanings(
    common: Mapping[str, str], move: Mapping[str, str], member: Mapping[str, str]
) -> dict[str, str]:
    """The first key that fits counts, so `*_entry_harm` has to come before `*_harm`."""
    patterns = {f"move_*_{name}": text for name, text in move.items()}
    patterns |= {f"*_{name}": text for name, text in member.items()}
    return dict(common) | {key: patterns[key] for key in sorted(patterns, key=len, reverse=True)}
