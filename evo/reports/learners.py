"""The report of an online learner, and the chart of its win rate from game to game."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from evo.arenas.scores import Scores
from evo.policies.policy import Policy
from evo.reports.document import Chart, Data, Report
from evo.reports.summary import figures_text, summarize
from evo.support.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLOCK, MOST_BLOCKS = 25, 100  # The paper counts the wins in each 25 games.


def trends(wins: Mapping[str, Floats], title: str) -> Chart:
    """For each [run, game] array, the win rate in each block of games and a line fitted to it."""

    def draw(axes: Axes) -> None:
        for name, own in wins.items():
            count = min(-(-own.shape[1] // BLOCK), MOST_BLOCKS)
            blocks = np.array_split(own, count, axis=1)
            ends, rates = np.cumsum([b.shape[1] for b in blocks]), [b.mean() for b in blocks]
            (dots,) = axes.plot(ends, rates, "o", markersize=4, label=name)
            if count > 1:
                line = np.polynomial.Polynomial.fit(ends, rates, 1)
                axes.plot(ends, line(ends), color=dots.get_color())
        axes.set(xlabel="Games played", ylabel="Win rate", ylim=(-0.03, 1.03))
        axes.legend()

    return Chart(title, draw, "While learning and exploring, with a least-squares line.", 2.6)


def learning_report(policy: Policy, played: Scores, test: Scores, command: str) -> Report:
    metrics = {name: float(values.mean()) for name, values in test.metrics.items()}
    rows = enumerate(zip(played.values[0].tolist(), played.wins[0].tolist(), strict=True), 1)
    history = [(game, *results) for game, results in rows]
    return Report(
        f"{policy.task.name}: online learning",
        [
            f"In new games, the learned player scores {summarize(test.values[0])}.",
            f"Policy: {policy}. Learning took {len(history):,} games and {played.steps:,} steps.",
            *([f"Held-out {figures_text(metrics)}."] if metrics else []),
        ],
        [trends({"this learner": played.wins}, "Win rate from game to game")],
        {"Command": command},
        [Data("games", ("game", "score", "win"), lambda: history)],
        {"Watch it play": "replay.html", "The policy": "policy.json"},
    )
