"""Eight players buy, sell and arrange units, and fight until one is left."""

from typing import Literal

from pydantic import Field

from evo.authoring import CompiledArena, Context, TaskDefinition
from evo.game import Game
from evo.tasks.battler.game import observations, rules, scripts
from evo.tasks.battler.game.catalog import catalog, with_merged_units
from evo.tasks.battler.game.scenes import renderer
from evo.tasks.battler.rosters.unit_table import TableOptions

GAME = Game(
    name="battler",
    fields=rules.FIELDS,
    observations=observations.OBSERVATIONS,
    actions=rules.ACTIONS,
    decisions=observations.DECISIONS,
    seats=rules.SEATS,
    metrics=rules.METRICS,
    max_steps=rules.MOST_STEPS,
    scripts=scripts.SCRIPTS,
    reset=rules.reset,
    turn=rules.turn,
    observe=observations.observe,
    forbid=rules.forbid,
    step=rules.step,
    script=scripts.script,
)


class Options(TableOptions):
    merge: bool = Field(False, description="three copies merge into one with twice the stats")
    score: Literal["placement", "thesis"] = Field(
        "placement", description="the players outlasted, or the thesis's rewards"
    )


def define(name: str, options: Options) -> TaskDefinition:
    roster = options.roster()
    tables = catalog(roster, merge=options.merge, thesis_rewards=options.score == "thesis")
    arena = CompiledArena(GAME, options.identity(name, roster), tables)
    players = arena.scripted_players()
    greedy = players["greedy"]
    defaults = {
        "steps": 1_200_000_000,
        "fixed": {"swap": greedy},
        "validation_episodes": 1000,
        "test_episodes": 2000,
        "baseline": {"fixed": dict.fromkeys(("buy", "sell", "swap"), greedy)},
    }
    return TaskDefinition(
        arena=arena,
        defaults=defaults,
        players=players,
        rivals=("greedy", "smart", "random"),  # mcts takes too long to play after every run
        renderer=renderer(with_merged_units(roster) if options.merge else roster),
        context=Context(opponents=(greedy,)),
    )
