"""The sub-choice experiments of Kientz, "Neural Networks for Auto Battlers" (2022), section 5.1."""

import itertools
import logging
import random
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from evo.authoring import Pickled, TaskDefinition, Workers, configure, epochs_of, training_for
from evo.reports.charts import curves
from evo.reports.document import Block, Data, Report, Table
from evo.support.jobs import Plan
from evo.support.records import Record
from evo.support.seeds import SPAN, Purpose
from evo.tasks.battler import choices
from evo.tasks.battler.choices import CHOICES, REMARK, ChoiceArena

SIZES = (3, 5, 7)
GRID = ((0.01, 0.1, 0.5), (0.01, 0.1, 0.5), (1, 3, 5), (3, 6, 9))
MORE_DRAWS, CHECKS = 3, 20
ES_STEPS, ES_RATE_FACTOR = 1_500_000, 10  # Its rate is in units of its step of 0.1.
PASSES_A_CHECK = 2

logger = logging.getLogger(__name__)


class Setting(NamedTuple):
    learning_rate: float
    momentum: float
    layers: int
    nodes: int


# The thesis's figures 17, 21 and 22: for each of these settings, the RMSE with 3, 5 and 7 units.
LISTED = [
    Setting(0.1, 0.1, 1, 3),
    Setting(0.1, 0.1, 3, 6),
    Setting(0.1, 0.1, 5, 9),
    Setting(0.01, 0.01, 3, 6),
    Setting(0.5, 0.5, 3, 6),
]
PUBLISHED = {
    "battler-buy": [
        (0.78, 0.65, 0.70),
        (0.65, 0.63, 0.70),
        (0.67, 0.63, 0.72),
        (0.82, 0.80, 0.89),
        (1.11, 0.81, 1.02),
    ],
    "battler-sell": [
        (0.62, 0.81, 0.70),
        (0.70, 0.65, 0.69),
        (0.73, 0.83, 0.70),
        (0.84, 0.80, 0.82),
        (1.12, 0.90, 1.01),
    ],
    "battler-swap": [
        (1.04, 1.09, 0.93),
        (1.00, 0.97, 0.92),
        (1.02, 1.07, 1.29),
        (1.00, 1.39, 0.87),
        (1.21, 1.41, 1.41),
    ],
}


class Trial(Record):
    task: str
    size: int
    setting: Setting
    method: str
    curve: tuple[float, ...] = ()
    """The validation RMSE at even shares of the training."""
    figures: dict[str, float] = Field(default_factory=dict)
    """On the test states."""


class Thesis(Plan):
    file: ClassVar[str] = "thesis.json"
    activity: ClassVar[str] = "Training"

    done: tuple[Trial, ...] = ()

    def progress(self, workers: Workers) -> Iterator[Self]:
        """Yields itself with more trials done."""
        done, planned = self.done, planned_trials()
        for (task, size), trials in itertools.groupby(
            planned[len(done) :], lambda t: (t.task, t.size)
        ):
            pickled = Pickled.of(choices.define(task, choices.Options.checked({"size": size})))
            done += tuple(workers.map(run_trial, [(pickled, trial) for trial in trials]))
            logger.info("%d of %d trials done", len(done), len(planned))
            yield self.replace(done=done)

    def report(self) -> Report:
        return thesis_report(self)


def planned_trials() -> list[Trial]:
    """The settings that the thesis lists, and a few more that are drawn from its grid."""
    others = [
        setting
        for setting in itertools.starmap(Setting, itertools.product(*GRID))
        if setting not in LISTED
    ]
    settings = LISTED + random.Random(0).sample(others, MORE_DRAWS)
    cases = itertools.product(CHOICES, SIZES, settings, ("es", "backpropagation"))
    return [Trial(task=t, size=size, setting=s, method=method) for t, size, s, method in cases]


def run_trial(pickled: Pickled[TaskDefinition], trial: Trial) -> Trial:
    definition = pickled.open()
    assert isinstance(definition.arena, ChoiceArena)
    train = _evolve if trial.method == "es" else _backpropagate
    curve, figures = train(definition, definition.arena, trial.setting)
    return trial.replace(curve=curve, figures=figures)


def _evolve(
    definition: TaskDefinition, arena: ChoiceArena, setting: Setting
) -> tuple[list[float], dict[str, float]]:
    given = {
        "steps": ES_STEPS,
        "population": 32,
        "episodes": 128,
        "hidden": (setting.nodes,) * setting.layers,
        "learning_rate": ES_RATE_FACTOR * setting.learning_rate,
        "momentum": setting.momentum,
    }
    training = training_for(configure(definition, "es", given), definition, Workers(1))
    shares, errors = zip(
        *((epoch.progress, -epoch.best) for epoch in epochs_of(training)), strict=True
    )
    curve = np.interp(np.linspace(0, 1, CHECKS + 1)[1:], shares, np.sqrt(errors))
    seeds = Purpose.TEST * SPAN + np.arange(len(arena.sets[Purpose.TEST].rates))
    scores = arena.score(training.champion.policy, seeds, definition.context, Workers(1))
    return curve.tolist(), arena.figures(scores.metrics)


def _backpropagate(
    definition: TaskDefinition, arena: ChoiceArena, setting: Setting
) -> tuple[list[float], dict[str, float]]:
    """The same scorer on the same inputs, with the best of its checks kept, as for `es`."""
    from sklearn.neural_network import MLPRegressor  # scikit-learn is slow to import.

    (decision,) = arena.decisions.values()
    columns = [arena.interface.observations.index(name) for name in decision.observations]
    centers, spreads = np.array([arena.scales[name] for name in decision.observations]).T
    rows = {
        purpose: ((own.seen[:, columns] - centers) / spreads).reshape(
            len(own.seen) * arena.units, -1
        )
        for purpose, own in arena.sets.items()
    }
    model = MLPRegressor(
        hidden_layer_sizes=(setting.nodes,) * setting.layers,
        activation="tanh",
        solver="sgd",
        learning_rate_init=setting.learning_rate,
        momentum=setting.momentum,
        nesterovs_momentum=False,
        random_state=0,
    )

    def figures(purpose: Purpose) -> dict[str, float]:
        outputs = model.predict(rows[purpose]).reshape(1, -1, arena.units)
        return arena.figures(arena.judge(outputs, purpose, np.arange(outputs.shape[1])).metrics)

    curve, best = [np.inf], dict[str, float]()
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):  # A high rate diverges.
        for _ in range(CHECKS):
            for _ in range(PASSES_A_CHECK):
                model.partial_fit(rows[Purpose.TRAINING], arena.targets(Purpose.TRAINING).ravel())
            error = figures(Purpose.VALIDATION)["rmse"]
            best = figures(Purpose.TEST) if error < curve[-1] else best
            curve.append(min(curve[-1], error))
    return (curve[1:] + curve[-1:] * CHECKS)[:CHECKS] if best else [], best


def thesis_report(thesis: Thesis) -> Report:
    rows = [(t.task, t.size, *t.setting, t.method, t.figures.get("rmse")) for t in thesis.done]
    return Report(
        "The auto-battler thesis's sub-choices, repeated",
        [
            'After Kientz, "Neural Networks for Auto Battlers" (2022). Each cell is one training.',
            REMARK,
        ],
        [_best_table(thesis), *(block for task in CHOICES for block in _task_blocks(thesis, task))],
        {"Command": "evo study battler-thesis", "Seed": "0"},
        [Data("scores", ("task", "units", *Setting._fields, "method", "rmse"), lambda: rows)],
    )


def _best_table(thesis: Thesis) -> Table:
    rows = []
    for task, (column, size) in itertools.product(CHOICES, enumerate(SIZES)):
        own = [t for t in thesis.done if (t.task, t.size) == (task, size) and t.curve]
        es, backward = (
            min((t for t in own if t.method == method), key=lambda t: t.curve[-1]).figures
            for method in ("es", "backpropagation")
        )
        published = min(row[column] for row in PUBLISHED[task])
        errors = (es["rmse"], backward["rmse"], es["constant_rmse"], published)
        lost = (es["win_rate_lost"], backward["win_rate_lost"], es["win_rate_lost_at_random"])
        rows.append(
            (task, str(size), *(f"{e:.2f}" for e in errors), *(f"{share:.1%}" for share in lost))
        )
    return Table(
        "Held-out RMSE, and the win rate lost against the best choice",
        (
            "Task",
            "Units",
            "es",
            "Backprop",
            "Constant",
            "Thesis",
            "Lost: es",
            "Lost: backprop",
            "Lost: random",
        ),
        rows,
        "Each method's setting is the one that did best on the validation states.",
    )


def _task_blocks(thesis: Thesis, task: str) -> Iterator[Block]:
    trials = {(t.setting, t.size, t.method): t for t in thesis.done if t.task == task}

    def cell(setting: Setting, column: int) -> str:
        ours = (
            trials[setting, SIZES[column], method].figures for method in ("es", "backpropagation")
        )
        texts = [f"{figures['rmse']:.2f}" if figures else "diverged" for figures in ours]
        theirs = (
            f"{PUBLISHED[task][LISTED.index(setting)][column]:.2f}" if setting in LISTED else "n/a"
        )
        return " / ".join([*texts, theirs])

    settings = dict.fromkeys(trial.setting for trial in planned_trials())
    yield Table(
        f"{task}: RMSE of es / backpropagation / the thesis",
        ("Rate", "Momentum", "Layers", "Nodes", *(f"{size} units" for size in SIZES)),
        [(*map(str, s), *(cell(s, column) for column in range(len(SIZES)))) for s in settings],
        labels=0,
    )
    lines = {
        f"{method}, {size} units": np.array(trial.curve)
        for (setting, size, method), trial in sorted(trials.items())
        if setting == LISTED[1] and trial.curve
    }
    shares, axes = np.linspace(0, 1, CHECKS + 1)[1:], ("Share of the training", "Validation RMSE")
    yield curves(shares, lines, f"{task}: learning with 3 layers of 6 nodes", axes)
