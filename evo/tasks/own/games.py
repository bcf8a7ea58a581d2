"""Users' compiled games as tasks."""

from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.engine.checks.snapshot import checked_copy, read_only
from evo.game import Game
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.tasks.own.defaults import COMPILED_GAME, WITH_SEATS, WITHOUT_LUCK
from evo.tasks.own.replays.compiled import compiled_renderer
from evo.training.settings import SELF


def game_definition(game: Game, identity: TaskId) -> TaskDefinition:
    identity = identity.replace(version=game.version)
    arena = CompiledArena(checked_copy(game), identity, read_only(game.tables))
    players = arena.scripted_players()
    renderer = compiled_renderer(game.draw)
    if game.seats == 1:
        defaults = COMPILED_GAME if arena.has_luck else WITHOUT_LUCK
        return TaskDefinition(
            arena=arena, defaults=defaults, players=players, noisy=arena.has_luck, renderer=renderer
        )
    return TaskDefinition(
        arena=arena,
        defaults=WITH_SEATS if game.scripts else {**WITH_SEATS, "opponent": SELF},
        players=players,
        renderer=renderer,
        method="es",
        rivals=tuple(players),
        context=Context(opponents=tuple(players.values())),
    )
