"""The rules and the observations, put together."""

from evo.authoring import CompiledArena
from evo.game import Game
from evo.tasks.dino import observations, rules

GAME = Game(
    name="dino",
    fields=rules.FIELDS,
    observations=observations.OBSERVATIONS,
    meanings=observations.MEANINGS,
    actions=rules.ACTIONS,
    max_steps=rules.MOST_FRAMES,
    reset=rules.reset,
    observe=observations.observe,
    step=rules.step,
)
ARENA = CompiledArena(GAME)
