"""What a run's report says of its race, and of a run that came to nothing."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from evo.reports.document import Table
from evo.reports.summary import number, summarize
from evo.support.arrays import Floats
from evo.training.command import flag_words
from evo.training.result import Heat, RaceResult, Result

SHOWN_ENTRANTS = 4


def warnings(result: Result, scores: Floats) -> Iterator[str]:
    """They stand before the score."""
    if not np.isfinite(scores).all():
        return
    summary = summarize(scores, result.distinct)
    margin = summary.margin if math.isfinite(summary.margin) else 0
    if result.race and summary.mean - margin <= (untrained := result.race.untrained):
        yield (
            f"This run did not clearly learn anything: random weights score {number(untrained)}. "
            "Try more --steps, or check that the score rewards progress and that the observations "
            "show what matters."
        )
    behind = []
    for name, own in result.rivals.items():
        if len(own) == len(scores):
            lead = summarize(np.subtract(own, scores), result.distinct)
            if lead.mean > (lead.margin if math.isfinite(lead.margin) else 0):
                behind.append(f"{name} ({number(float(np.mean(own)))})")
    if behind:
        yield f"This run ends behind {' and '.join(behind)}, on the same test seeds."


def race_findings(race: RaceResult) -> Iterator[str]:
    if race.ended_early:
        yield "It ended before its budget, since nothing was left to gain. --steps spends it all."


def race_table(race: RaceResult) -> Table:
    rows = [row for index, heat in enumerate(race.heats, 1) for row in _rows(index, heat)]
    note = (
        "The last searches to be dropped from each heat, with their scores when they last met. "
        f"These flags train only searches like the one that the champion comes from: "
        f"{_flags(race.winner)}"
    )
    if sparring := dict.fromkeys(name for heat in race.heats for name in heat.sparring):
        note += f". Where nearly all games ended alike, {' and '.join(sparring)} played too."
    return Table("The race", ("Heat", "Search", "Score", "Champion after"), rows, note, labels=2)


def _rows(index: int, heat: Heat) -> Iterator[tuple[str, ...]]:
    origin = "random weights" if heat.is_fresh else "the champion"
    label = f"{index}: {len(heat.entrants)} from {origin}"
    after = "" if heat.after is None else number(heat.after)
    ranked = sorted(heat.entrants, key=lambda own: (own.left_at, own.score is not None, own.score))
    for entrant in ranked[::-1][:SHOWN_ENTRANTS]:
        yield (
            label,
            _flags(entrant.choices),
            "" if entrant.score is None else number(entrant.score),
            after,
        )
        label = after = ""


def _flags(choices: Mapping[str, Any]) -> str:
    is_tree = choices["method"] == "baseline"
    named = {name: value for name, value in choices.items() if name != "method" or not is_tree}
    return " ".join(flag_words("baseline" if is_tree else "evolve", named))
