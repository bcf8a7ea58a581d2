"""A search as an Optuna study: for TPE, pruning, importances, and Optuna's own tools."""

import errno
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from optuna import distributions
from optuna.trial import FrozenTrial, TrialState, create_trial
from sqlalchemy.exc import OperationalError

from evo.optimizers.dimensions import Range
from evo.studies.search.records import Search, Trial
from evo.studies.search.space import Dimension
from evo.support.records import write_atomically

STARTUP_TRIALS = 8
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}


def _label(choice: Any) -> Any:
    """Optuna stores only plain values."""
    return json.dumps(choice) if isinstance(choice, list) else choice


def _distribution(dimension: Dimension) -> distributions.BaseDistribution:
    if not isinstance(dimension, Range):
        return distributions.CategoricalDistribution([_label(choice) for choice in dimension])
    if dimension.is_whole:
        return distributions.IntDistribution(int(dimension.low), int(dimension.high), dimension.log)
    return distributions.FloatDistribution(dimension.low, dimension.high, dimension.log)


def _frozen(search: Search, trial: Trial) -> FrozenTrial:
    return create_trial(
        state=_STATES[trial.state],
        value=trial.scores[-1] if trial.state != "failed" else None,
        params={name: _label(value) for name, value in trial.settings.items()},
        distributions={name: _distribution(entry) for name, entry in search.space.items()},
        intermediate_values=dict(enumerate(trial.scores)),
    )


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def _study(search: Search, **keywords: Any) -> optuna.Study:
    with _quiet():
        study = optuna.create_study(study_name="evo", direction="maximize", **keywords)
        study.add_trials(_frozen(search, trial) for trial in search.done)
    return study


class Batch:
    """TPE's next trials. The study is built anew from the finished ones, so a resume is exact."""

    def __init__(self, search: Search, count: int) -> None:
        # A seed for each batch: with one for all, each would repeat the first.
        seed = int(np.random.default_rng([search.seed, len(search.done)]).integers(2**32))
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=STARTUP_TRIALS)
        study = _study(search, sampler=sampler, pruner=optuna.pruners.MedianPruner(4))
        space = {name: _distribution(entry) for name, entry in search.space.items()}
        self._trials = [study.ask(space) for _ in range(count)]
        self.points = [
            {name: _choice(search.space[name], value) for name, value in trial.params.items()}
            for trial in self._trials
        ]

    def prunes(self, index: int, rung: int, score: float) -> bool:
        self._trials[index].report(score, rung)
        return self._trials[index].should_prune()


def _choice(dimension: Dimension, label: Any) -> Any:
    if isinstance(dimension, Range):
        return (
            label
            if dimension.is_whole
            else min(max(float(f"{label:.4g}"), dimension.low), dimension.high)
        )
    return next(choice for choice in dimension if _label(choice) == label)


def importances(search: Search) -> dict[str, float]:
    """By fANOVA over the complete trials; empty if their scores do not differ."""
    scores = {trial.scores[-1] for trial in search.done if trial.state == "complete"}
    if len(scores) < 2:
        return {}
    evaluator = optuna.importance.FanovaImportanceEvaluator(seed=0)
    try:
        return optuna.importance.get_param_importances(_study(search), evaluator=evaluator)
    except RuntimeError, ValueError:  # Its forest sees no variance, or an infinite one.
        return {}


def export(search: Search, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / path.name
        try:
            storage = optuna.storages.RDBStorage(f"sqlite:///{draft}")
            _study(search, storage=storage)
        except (OperationalError, optuna.exceptions.StorageInternalError) as error:
            raise OSError(
                errno.EIO, "SQLite cannot write, so the disk may be full", folder
            ) from error
        storage.remove_session()
        storage.engine.dispose()
        write_atomically(path, draft.read_bytes())
