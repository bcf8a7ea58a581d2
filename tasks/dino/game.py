"""The rules and the observations, put together."""

from evo.engine.rollout import CompiledArena
from evo.game import Game
from evo.tasks.dino import observations, rules

GAME = Game(
    name="dino",
    fields=rules.FIELDS,
    observations=observations.OBSERVATIONS,
    actions=rules.ACTIONS,
    # A score of 50,000. With the whole course known in advance, the best of 300 was 30,606.
    max_steps=200_000,
    reset=rules.reset,
    observe=observations.observe,
    step=rules.step,
)
ARENA = CompiledArena(GAME)
