"""What a run's report says of its race, and of a run that came to nothing."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from evo.reports.document import Table
from evo.reports.summary import number, rough, summarize
from evo.support.arrays import Floats
from evo.training.command import flag_words
from evo.training.result import Heat, RaceResult, Result
from evo.training.settings import BASELINE

SHOWN_ENTRANTS = 4


def warnings(result: Result, scores: Floats, objective: str) -> Iterator[str]:
    """They stand before the score."""
    if not np.isfinite(scores).all():
        return
    summary = summarize(scores, result.distinct)
    margin = summary.margin if math.isfinite(summary.margin) else 0
    if result.race and summary.mean - margin <= (untrained := result.race.untrained):
        yield (
            f"This run did not clearly learn anything: random weights score {rough(untrained)}. "
            "Try more --steps, or check that the score rewards progress and that the observations "
            "show what matters."
            + f" The objective {objective} may also hide progress."
            * (objective != "mean")
        )
    behind = []
    for name, own in result.rivals.items():
        if len(own) == len(scores):
            lead = summarize(np.subtract(own, scores), result.distinct)
            if lead.mean > (lead.margin if math.isfinite(lead.margin) else 0):
                behind.append(f"{name} ({number(float(np.mean(own)), summarize(own).margin)})")
    if behind:
        yield f"This run ends behind {' and '.join(behind)}, on the same test seeds."


def race_findings(race: RaceResult) -> Iterator[str]:
    if race.ended_early:
        yield "It ended before its budget, since nothing was left to gain. --steps spends it all."


def race_table(race: RaceResult, method: str) -> Table:
    rows = [row for index, heat in enumerate(race.heats, 1) for row in _rows(index, heat)]
    notes = [
        "The searches that lasted longest in each heat, the winner first. A score is from the last "
        "time that the search met the others, on a few training seeds; the champion's is from the "
        "validation seeds."
    ]
    if sparring := dict.fromkeys(name for heat in race.heats for name in heat.sparring):
        notes.append(f"Where nearly all games were lost, {' and '.join(sparring)} played too.")
    if race.winner:
        given = {name: own for name, own in race.winner.items() if own != method}
        notes.append(
            "To train only searches like the one that the champion began in, before any growth, "
            f"add to the command: {_flags(given)}"
        )
    columns = ("Heat", "Search", "Last met at", "Score", "Champion after")
    return Table("The race", columns, rows, " ".join(notes), labels=2)


def _rows(index: int, heat: Heat) -> Iterator[tuple[str, ...]]:
    origin = "random weights" if heat.is_fresh else "the champion"
    label, after = f"{index}: {len(heat.entrants)} from {origin}", _if_known(heat.after)
    ranked = sorted(heat.entrants, key=lambda own: (own.left_at, own.score is not None, own.score))
    for entrant in ranked[::-1][:SHOWN_ENTRANTS]:
        met = f"{entrant.left_at:.0%}" if len(ranked) > 1 else "alone"
        yield label, _flags(entrant.choices), met, _if_known(entrant.score), after
        label = after = ""


def _if_known(score: float | None) -> str:
    return "" if score is None else rough(score)


def _flags(choices: Mapping[str, Any]) -> str:
    named = {name: value for name, value in choices.items() if value != BASELINE}
    return " ".join(flag_words("baseline" if "depth" in choices else "evolve", named))
