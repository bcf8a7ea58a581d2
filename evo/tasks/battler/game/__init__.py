"""Eight players buy, sell and arrange units, and fight until one is left."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from evo.authoring import COMPUTED_INPUTS, PLAIN_INPUTS, CompiledArena, Context, TaskDefinition
from evo.game import Game
from evo.tasks.battler.game import observations, plain, rules, scripts
from evo.tasks.battler.game.catalog import catalog, with_merged_units
from evo.tasks.battler.game.meanings import meanings_of
from evo.tasks.battler.game.scenes import renderer
from evo.tasks.battler.rosters.options import TableOptions

GAME = Game(
    name="battler",
    fields=rules.FIELDS,
    observations=observations.OBSERVATIONS,
    meanings=meanings_of(observations.OBSERVATIONS),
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
# A game of its own, since exported programs rely on the length and order of the designed vector.
PLAIN_GAME = replace(
    GAME,
    observations=plain.OBSERVATIONS,
    meanings=meanings_of(plain.OBSERVATIONS),
    decisions=plain.DECISIONS,
    observe=plain.observe,
)

# Where a leaf's action is illegal, a tree takes its first legal one. In the game's own order that
# would be `rearrange`, again and again until the turn's actions are spent.
TREE_ACTIONS = ("buy", "refresh", "pass", "level_up", "sell", "freeze", "rearrange")
REMEDY = "The full game has only these. If the columns do not matter, give --set ignore=COLUMNS."
NEEDS_LEVELS = (
    "The full game stocks its shops by level, and the table has no such column. "
    'Add one, or name it, as in --set map={"level":"Cost"}.'
)


TURN = (
    "Ask main until it passes. After buy or sell, ask the decision of that name for the slot. "
    "After rearrange, ask swap twice, the second time with its first answer illegal."
)


class Options(TableOptions):
    observations: Literal["designed", "plain"] = Field(
        "designed", description="designed, or plain: only what a player sees or looks up"
    )
    merge: bool = Field(False, description="three copies merge into one with twice the stats")
    score: Literal["placement", "thesis"] = Field(
        "placement", description="the players outlasted, or Kientz's rewards"
    )


def define(name: str, options: Options) -> TaskDefinition:
    roster = (table := options.table()).roster
    tables = catalog(roster, merge=options.merge, thesis_rewards=options.score == "thesis")
    is_plain = options.observations == "plain"
    arena = CompiledArena(PLAIN_GAME if is_plain else GAME, options.identity(name, roster), tables)
    players = arena.scripted_players()
    greedy = players["greedy"]
    defaults: dict[str, Any] = {
        "steps": 1_200_000_000,
        "validation_episodes": 1000,
        "test_episodes": 2000,
        "baseline": {"actions": TREE_ACTIONS},
    }
    if not is_plain:  # `greedy` goes by worth, which a plain policy has to do without.
        defaults["fixed"] = {"swap": greedy}
        defaults["baseline"]["fixed"] = dict.fromkeys(("buy", "sell", "swap"), greedy)
    return TaskDefinition(
        arena=arena,
        defaults=defaults,
        players=players,
        remark=" ".join([roster.caveat, *roster.notes]).strip() if options.units else "",
        inputs_remark=f"{COMPUTED_INPUTS} {PLAIN_INPUTS} " * (not is_plain) + TURN,
        objection=table.rules_problem(REMEDY) if "level" in table.columns else NEEDS_LEVELS,
        rivals=("greedy", "smart", "random"),  # mcts takes too long to play after every run
        renderer=renderer(with_merged_units(roster) if options.merge else roster),
        context=Context(opponents=(greedy,)),
    )
