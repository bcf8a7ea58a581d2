"""Drive a training to its end in a run folder, and test its champion."""

from collections.abc import Callable, Generator, Sequence
from time import monotonic
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from evo.errors import InputError
from evo.listing import Listing
from evo.policies.policy import Policy
from evo.task import Scores
from evo.training.folder import RunFolder
from evo.training.league import elo_ratings
from evo.training.loop import Epoch, Training
from evo.training.result import Result
from evo.training.seeds import Purpose, episode_seeds

Callback: TypeAlias = Callable[[Epoch], object]

CHECKPOINT_SECONDS = 1.0
ELO_GAMES = 200


def epochs_of(
    training: Training, callbacks: Sequence[Callback] = ()
) -> Generator[Epoch, None, None]:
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


def on_test_seeds(policy: Policy, training: Training, listing: Listing) -> Scores:
    seeds = episode_seeds(Purpose.TEST, training.settings.seed, training.settings.test_episodes)
    return listing.arena.score(policy, seeds, training.context, training.workers)


def champion_on_test_seeds(training: Training, listing: Listing) -> Scores:
    scores = on_test_seeds(training.champion.policy, training, listing)
    if training.champion.fitness == -np.inf or not np.isfinite(scores.values).any():
        raise InputError(
            "Every candidate scored NaN or infinity on some validation seed, so none is the best. "
            "Give failures a low, finite score."
        )
    return scores


def held_out_result(training: Training, listing: Listing) -> Result:
    tally, own = training.tally, champion_on_test_seeds(training, listing)
    players = {name: listing.players[name] for name in listing.rivals}
    if training.settings.init:
        players = {"its start": training.settings.init} | players
    rivals = {name: on_test_seeds(p, training, listing).values[0] for name, p in players.items()}
    return Result(
        epochs=tally.epochs,
        steps=tally.steps,
        seconds=tally.time,
        failed=tally.failed,
        scores=tuple(score if np.isfinite(score) else None for score in own.values[0].tolist()),
        metrics=listing.arena.figures(own.metrics),
        elo=_elo(training, listing),
        remark=listing.remark,
        rivals={
            name: tuple(own.tolist()) for name, own in rivals.items() if np.isfinite(own).all()
        },
    )


def _elo(training: Training, listing: Listing) -> dict[str, float]:
    if not training.snapshots:
        return {}
    players = {f"snapshot {n}": policy for n, policy in enumerate(training.snapshots, 1)}
    players["champion"] = training.champion.policy
    players |= {name: listing.players[name] for name in listing.rivals}
    seeds = episode_seeds(Purpose.TEST, training.settings.seed, ELO_GAMES)
    return elo_ratings(listing.arena, players, seeds, training.workers)
