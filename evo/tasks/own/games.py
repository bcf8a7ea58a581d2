"""Users' compiled games as tasks."""

from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.engine.checks.snapshot import checked_copy, read_only
from evo.game import Game
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.tasks.own.defaults import defaults_for
from evo.tasks.own.replays.compiled import compiled_renderer
from evo.training.settings import SELF


def game_definition(game: Game, identity: TaskId) -> TaskDefinition:
    identity = identity.replace(version=game.version)
    arena = CompiledArena(checked_copy(game), identity, read_only(game.tables))
    arena.meanings = game.meanings
    players = arena.scripted_players()
    renderer = compiled_renderer(game.draw)
    defaults = defaults_for(arena.game)
    if game.seats == 1:
        return TaskDefinition(
            arena=arena,
            defaults=defaults,
            players=players,
            rivals=tuple(players),
            noisy=arena.has_luck,
            renderer=renderer,
        )
    return TaskDefinition(
        arena=arena,
        defaults=defaults if game.scripts else defaults | {"opponent": SELF},
        players=players,
        renderer=renderer,
        rivals=tuple(players),
        context=Context(opponents=tuple(players.values())),
    )
