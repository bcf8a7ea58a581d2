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
    # Against greedy alone, all of a narrow search's first candidates come last, and none leads on.
    warm_up = {"until": 0.2, "hidden": (6,), "chains": 4, "sparring": (players["smart"], greedy)}
    defaults = {
        "steps": 1_200_000_000,
        "hidden": (6,),
        "fixed": {"swap": greedy},
        "population": 64,
        "episodes": 6,
        "step": 0.3,
        "validation_episodes": 1000,
        "test_episodes": 2000,
        "anneal": {"step": 0.08, "fall": 5, "warm_up": warm_up},
        "baseline": {
            "fixed": dict.fromkeys(("buy", "sell", "swap"), greedy),
            "chains": 4,
            "episodes": 48,
            "population": 16,
        },
    }
    return TaskDefinition(
        arena=arena,
        defaults=defaults,
        players=players,
        rivals=("greedy", "smart", "random"),  # mcts takes too long to play after every run
        renderer=renderer(with_merged_units(roster) if options.merge else roster),
        context=Context(opponents=(greedy,)),
    )
