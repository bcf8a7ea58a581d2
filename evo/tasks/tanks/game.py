"""The rules, the observations and the scripts, put together, with the profiler fitted to them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from evo.authoring import CompiledArena, Context, TaskId
from evo.game import Decision, Game, Tables
from evo.support.arrays import Floats32
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.tanks import observations, profiler, rules, scripts, world
from evo.tasks.tanks.observations import COUNT, STATES, TYPES
from evo.tasks.tanks.orders import ORDERS, ORDERS_OF, STRATEGIES

PROFILING_GAMES = 30  # for each pair of a watching script and a type
_TELLING = ("round", "enemy_factories", "enemy_light", "enemy_heavy", "enemy_guns")


def decisions(seen: tuple[str, ...], *, flat: bool = False) -> Mapping[str, Decision]:
    """A flat commander names its orders at once, and is never asked the other four."""
    first = {"strategy": Decision(seen, ORDERS if flat else STRATEGIES)}
    return first | {name: Decision(seen, own) for name, own in ORDERS_OF.items()}


GAME = Game(
    name="tanks",
    fields=world.FIELDS,
    observations=observations.OBSERVATIONS,
    meanings=observations.MEANINGS,
    actions=rules.ACTIONS,
    decisions=decisions(observations.CONTINUOUS),
    seats=2,
    metrics=rules.METRICS,
    max_steps=4 * rules.MOST_ROUNDS,
    tables=(np.zeros((COUNT, max(STATES.values()), len(TYPES)), np.float32),),
    scripts=scripts.SCRIPTS,
    reset=rules.reset,
    turn=rules.turn,
    observe=observations.observe,
    forbid=rules.forbid,
    step=rules.step,
    script=scripts.script,
)


@cache
def fitted_profiler() -> Floats32:
    """From what each script sees of each type, on training seeds."""
    arena, samples = CompiledArena(GAME), []
    players = arena.scripted_players()
    for name in TYPES:
        context = Context(opponents=(players[name],))
        logs = [
            arena.record(watcher, episode_seeds(Purpose.TRAINING, seed, PROFILING_GAMES), context)
            for seed, watcher in enumerate(players.values())
        ]
        samples.append(
            np.vstack([decision_log.seen[:, COUNT : 2 * COUNT] for decision_log in logs])
        )
    evidence = profiler.fit(samples, list(STATES.values()))
    evidence[[name not in _TELLING for name in observations.CONTINUOUS]] = 0
    return evidence


class TankArena(CompiledArena):
    """Fits the profiler only once a game is played, since that needs the compiled rules."""

    def __init__(self, own: Mapping[str, Decision], identity: TaskId) -> None:
        super().__init__(replace(GAME, decisions=own), identity)

    @property
    def tables(self) -> Tables:
        return (fitted_profiler(),)
