"""Command an army under fog of war, and destroy the enemy's headquarters."""

from typing import Any, Literal

from pydantic import Field

from evo.authoring import COMPUTED_INPUTS, Context, TaskDefinition, TaskId
from evo.support.records import Record
from evo.tasks.tanks.game import TankArena, decisions
from evo.tasks.tanks.observations import BELIEFS, CONTINUOUS, STATES
from evo.tasks.tanks.orders import STRATEGIES
from evo.tasks.tanks.rewards import LEARNER_SPECS
from evo.tasks.tanks.scenes import RENDERER

DEFAULTS: dict[str, Any] = {"steps": 150_000_000, "validation_episodes": 800, "test_episodes": 2000}


class Options(Record):
    commander: Literal["layered", "flat"] = Field(
        "layered", description="layered picks a strategy and then an order, flat an order at once"
    )
    observations: Literal["continuous", "discrete"] = Field(
        "continuous", description="continuous, as numbers; or discrete, as states"
    )
    profiler: bool = Field(False, description="also see the belief in each type of opponent")


def define(name: str, options: Options) -> TaskDefinition:
    seen = CONTINUOUS if options.observations == "continuous" else tuple(STATES)
    is_flat = options.commander == "flat"
    identity = TaskId(name=name, options=options.model_dump(exclude_defaults=True))
    arena = TankArena(decisions(seen + BELIEFS * options.profiler, flat=is_flat), identity)
    players = arena.scripted_players()
    unasked = {"fixed": dict.fromkeys(STRATEGIES, players["random"])} if is_flat else {}
    return TaskDefinition(
        arena=arena,
        defaults=DEFAULTS | unasked,
        players=players,
        rivals=tuple(players),
        context=Context(opponents=tuple(players.values())),
        learner_specs=LEARNER_SPECS,
        renderer=RENDERER,
        inputs_remark=COMPUTED_INPUTS,
    )
