"""Whom a race trains against, so that it has a slope to climb and gives no opponent up."""

from collections.abc import Sequence

import numpy as np

from evo.arenas.scores import Context
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.support.arrays import Floats, Ints
from evo.training.settings import Settings

FLAT_SHARE = 0.9


def partners(
    scores: Floats, definition: TaskDefinition, context: Context, settings: Settings
) -> tuple[str, ...]:
    """The game's other players, if nearly all of these games were lost alike.

    Opponents that the user chose stay alone unless all were.
    """
    lost = np.sum(scores == scores.min(initial=np.inf))
    is_flat = lost >= scores.size * (1 if settings.opponents else FLAT_SHARE)
    others = definition.rivals if is_flat and context.opponents and not settings.self_play else ()
    return tuple(name for name in others if definition.players[name] not in context.opponents)


def mixed(
    opponents: Sequence[Policy], partners: Sequence[Policy], laggard: int | None
) -> tuple[Policy, ...]:
    """The opponents keep most of the games, and the hardest of them has half of theirs."""
    if laggard is not None:
        others = [opponent for index, opponent in enumerate(opponents) if index != laggard]
        opponents = [player for other in others for player in (opponents[laggard], other)]
    return tuple(player for partner in partners for player in (*opponents, partner)) or tuple(
        opponents
    )


def laggard(scores: Floats, seating: Ints) -> int | None:
    """The opponent against which these scores are lowest, if they have a choice of several."""
    rivals = [rival for rival in np.unique(seating) if rival]
    means = [scores[(seating == rival).any(axis=1)].mean() for rival in rivals]
    return int(rivals[np.argmin(means)]) - 1 if len(set(means)) > 1 else None
