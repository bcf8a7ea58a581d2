"""The rules, the observations and the scripts, put together."""

from dataclasses import replace

from evo.game import Game
from evo.tasks.combat import meanings, observations, plain, rules, scripts, state

GAME = Game(
    name="combat",
    fields=state.FIELDS,
    observations=observations.OBSERVATIONS,
    meanings=meanings.MEANINGS,
    actions=state.ACTIONS,
    decisions=observations.DECISIONS["designed"],
    seats=2,
    metrics=("win_rate",),
    max_steps=rules.MOST_STEPS,
    scripts=scripts.SCRIPTS,
    reset=rules.reset,
    turn=rules.turn,
    observe=observations.observe,
    forbid=rules.forbid,
    step=rules.step,
    script=scripts.script,
)
GAMES = {name: replace(GAME, decisions=own) for name, own in observations.DECISIONS.items()}
# A game of its own, so that the others keep their vector of observations and their speed.
GAMES["plain"] = replace(
    GAME,
    observations=plain.OBSERVATIONS,
    meanings=plain.MEANINGS,
    decisions=plain.DECISIONS,
    observe=plain.observe,
)
