"""Drive a training to its end in a run folder, and test its champion."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from time import monotonic
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evo.arenas.base import RANDOM
from evo.arenas.functions import FunctionArena
from evo.arenas.scores import Context, Scores
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.problems.functions import FunctionTask
from evo.support.seeds import Purpose, episode_seeds
from evo.training.folder import RunFolder
from evo.training.function_loop import FunctionTraining
from evo.training.league import elo_ratings
from evo.training.loop import Training
from evo.training.objectives import succeeded
from evo.training.race import Race
from evo.training.result import Result, Showing, in_json
from evo.training.settings import Settings
from evo.training.tally import Epoch

type Callback = Callable[[Epoch], object]

CHECKPOINT_SECONDS = 1.0
ELO_GAMES = 200


def training_for(
    settings: Settings,
    definition: TaskDefinition,
    workers: Workers,
    callables: Mapping[str, Callable[..., Any]] | None = None,
) -> Training:
    kind = Race if settings.raced else Training
    if isinstance(definition.arena, FunctionArena):
        kind = FunctionTraining
    return kind(settings, definition, workers, callables)


def epochs_of(training: Training, callbacks: Sequence[Callback] = ()) -> Generator[Epoch]:
    training.prepare()
    # BLAS threads would fight the rollouts for cores, and their number changes the rounding.
    with threadpool_limits(1):
        while not training.finished:
            epoch = training.advance()
            for callback in callbacks:
                callback(epoch)
            yield epoch


def train_to_end(training: Training, folder: RunFolder, callbacks: Sequence[Callback]) -> None:
    unsaved: list[Epoch] = []
    folder.save(training, unsaved)
    saved_at = monotonic()
    try:
        for epoch in epochs_of(training, callbacks):
            unsaved.append(epoch)
            if monotonic() - saved_at > CHECKPOINT_SECONDS:
                folder.save(training, unsaved)
                unsaved, saved_at = [], monotonic()
    except BaseException:
        # The optimizers may be in mid-epoch, so the last checkpoint stays. A champion is whole.
        training.champion.policy.save(folder.policy)
        raise
    folder.save(training, unsaved)


def champion_on_test_seeds(training: Training) -> Scores:
    """With NaN for each episode that failed."""
    scores = training.test()
    is_sound = succeeded(scores.values, infinity_wins=isinstance(training.task, FunctionTask))
    values = np.where(is_sound, scores.values, np.nan)
    if training.champion.fitness == -np.inf or np.isnan(values).all():
        raise InputError(
            "Every candidate scored NaN or infinity on some validation seed, so none is the best. "
            "Give failures a low, finite score."
        )
    return scores._replace(values=values)


def held_out_result(training: Training, definition: TaskDefinition) -> Result:
    tally, own = training.tally, champion_on_test_seeds(training)
    players = {name: definition.players[name] for name in definition.rivals}
    # A function's budget has no calls to spare for a comparison.
    if training.settings.init and not isinstance(training.task, FunctionTask):
        players = {"its start": training.settings.init} | players
    rivals = {name: training.on_test_seeds(player).values[0] for name, player in players.items()}
    seeds = episode_seeds(Purpose.TEST, training.settings.seed, own.values.size)
    played = training.champion.policy, seeds, training.context, own.values[0]
    league = training.league
    has_showings = league.snapshots or (definition.is_editable and definition.arena.seats > 1)
    return Result(
        distinct=definition.arena.distinct_episodes(*played),
        meanings=definition.arena.meanings_by_observation() if definition.is_editable else {},
        epochs=tally.epochs,
        steps=tally.steps,
        seconds=tally.time,
        failed=tally.failed,
        parameters=training.champion.policy.named_parameters,
        scores=tuple(None if np.isnan(s) else in_json(s) for s in own.values[0].tolist()),
        metrics=definition.arena.figures(own.metrics),
        opponents=training.context.opponent_names,
        elo=_elo(training, definition),
        against=dict(_showings(training, definition)) if has_showings else {},
        opening=league.opening if has_showings else 0,
        race=training.outcome() if isinstance(training, Race) else None,
        remark=" ".join([definition.remark, *sorted(own.caveats)]).strip(),
        rivals={
            name: tuple(own.tolist()) for name, own in rivals.items() if np.isfinite(own).all()
        },
    )


def _elo(training: Training, definition: TaskDefinition) -> dict[str, float]:
    league = training.league
    if not league.snapshots:
        return {}
    players = {f"snapshot {n}": policy for n, policy in enumerate(league.snapshots, 1)}
    players["champion"] = training.champion.policy
    players |= {name: definition.players[name] for name in definition.rivals}
    seeds = episode_seeds(Purpose.TEST, training.settings.seed, ELO_GAMES)
    return elo_ratings(definition.arena, players, seeds, league.opening, training.workers)


def _showings(training: Training, definition: TaskDefinition) -> Iterator[tuple[str, Showing]]:
    contexts, snapshots, opening = {}, training.league.snapshots, training.league.opening
    for name in definition.rivals:
        contexts[name] = Context(opponents=(definition.players[name],))
        if opening and name != RANDOM:
            contexts[f"{name}, with varied openings"] = contexts[name].replace(opening=opening)
    if snapshots:
        contexts["past selves"] = Context(opponents=tuple(snapshots), opening=opening)
    seeds = episode_seeds(Purpose.TEST, training.settings.seed, training.settings.test_episodes)
    for name, context in contexts.items():
        scores = definition.arena.score(training.champion.policy, seeds, context, training.workers)
        if np.isfinite(values := scores.values[0]).all():
            error = values.std() / len(values) ** 0.5
            yield name, Showing(score=values.mean(), error=error, win_rate=scores.win_rate)
