"""Drive a training to its end in a run folder, and test its champion."""

from collections.abc import Callable, Sequence
from time import monotonic
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from evo.listing import Listing
from evo.training.folder import Result, RunFolder
from evo.training.loop import Epoch, Training
from evo.training.seeds import Purpose, episode_seeds

Callback: TypeAlias = Callable[[Epoch], object]

CHECKPOINT_SECONDS = 1.0


def train_to_end(training: Training, folder: RunFolder, callbacks: Sequence[Callback]) -> None:
    unsaved: list[Epoch] = []
    saved_at = monotonic()
    training.prepare()
    try:
        # BLAS threads would fight the rollouts for cores, and their number changes the rounding.
        with threadpool_limits(1):
            while not training.finished:
                unsaved.append(training.advance())
                for callback in callbacks:
                    callback(unsaved[-1])
                if monotonic() - saved_at > CHECKPOINT_SECONDS:
                    folder.save(training, unsaved)
                    unsaved, saved_at = [], monotonic()
    except BaseException:
        # The optimizers may be in mid-epoch, so the last checkpoint stays. A champion is whole.
        training.champion.policy.save(folder.policy)
        raise
    folder.save(training, unsaved)


def held_out_result(training: Training, listing: Listing) -> Result:
    settings, tally = training.settings, training.tally
    seeds = episode_seeds(Purpose.TEST, settings.seed, settings.test_episodes)
    own, *rivals = (
        listing.arena.score(policy, seeds, listing.context, training.workers)
        for policy in (training.champion.policy, *listing.players.values())
    )
    return Result(
        epochs=tally.epochs,
        steps=tally.steps,
        seconds=tally.time,
        failed=tally.failed,
        scores=tuple(score if np.isfinite(score) else None for score in own.values[0].tolist()),
        metrics={name: float(values.mean()) for name, values in own.metrics.items()},
        rivals={
            name: tuple(scores.values[0].tolist())
            for name, scores in zip(listing.players, rivals, strict=True)
        },
    )
