"""What a comparison over many tasks says in words."""

from collections.abc import Iterator

import numpy as np

from evo.reports.summary import number
from evo.studies.comparison import inference, suite_pairs
from evo.studies.comparison.aggregates import AGGREGATES
from evo.studies.comparison.ranks import friedman_p, mean_ranks
from evo.studies.comparison.report import difference_text, evidence_text, overall, p_clause
from evo.studies.comparison.samples import Pair, listed
from evo.studies.comparison.suite_pairs import SuiteFigures
from evo.studies.comparison.suite_scores import SuiteScores

_BASES = {
    suite_pairs.SHARE: "The verdict rests on how often a run of one method beats a run of the "
    "other on the same task, which is free of the tasks' scales.",
    suite_pairs.RELATIVE: "The verdict rests on the difference on each task relative to the size "
    "of its scores, which is free of the tasks' scales.",
    "score": "All scores lie within 0 to 1, so the tasks are taken to share a scale.",
    "signed rank": "The differences vary too much in size for their mean to show the lead, so it "
    "is given in ranks, from -1 to 1.",
}


def findings(suite: SuiteFigures) -> Iterator[str]:
    scores = suite.scores
    yield from overall(suite.pairs)
    yield from (_verdict(suite, pair) for pair in suite.pairs)
    for pair in suite.pairs:
        yield from _dissent(suite, pair)
    measures = [pair.measure for pair in suite.pairs if pair.holm_p is not None]
    context = [suite.design.explanation, *(_BASES.get(name) for name in dict.fromkeys(measures))]
    if suite_pairs.STANDARDIZED in measures:
        context.append(
            "Runs of one name may not be independent across the tasks (agreement of their ranks, "
            f"{p_clause(scores.concordance_p)}), so each counts once, by its mean standardized "
            "score, which is free of the tasks' scales."
        )
    if measures:
        context.append("This is about these tasks, and says nothing of others.")
    if not scores.normalized:
        context.append("For the IQM and other aggregates, give the scales with --normalize.")
    if any(context):
        yield " ".join(filter(None, context))
    if ranks := ranking(suite):
        order = ", ".join(f"{method} {rank:.2f}" for method, rank in ranks.items())
        p = friedman_p(scores.means(list(ranks), scores.shared())) if len(ranks) > 2 else None
        test = "" if p is None else f" (Friedman's test, {p_clause(p)})"
        yield f"Mean ranks, where 1 is best: {order}{test}."
    for method, own in scores.methods.items():
        if lacking := [task for task in scores.raw if task not in own]:
            yield (
                f"{method} has no score on {listed(lacking)}: left out of its pairs, and of every "
                "method's aggregates and mean rank."
            )
    if scores.turned:
        yield f"Lower is better, so low counts as 1 and high as 0 on {listed(scores.turned)}."


def ranking(suite: SuiteFigures) -> dict[str, float]:
    """The mean ranks, best first, where tasks are the unit of every test."""
    methods, tasks = list(suite.scores.methods), suite.scores.shared()
    if len(tasks) < 2 or any(pair.test != suite_pairs.OVER_TASKS for pair in suite.pairs):
        return {}
    ranks = mean_ranks(suite.scores.means(methods, tasks)).tolist()
    return dict(sorted(zip(methods, ranks, strict=True), key=lambda item: item[1]))


def tally(scores: SuiteScores, first: str, second: str) -> tuple[int, int]:
    """On how many tasks each has the better mean."""
    a, b = scores.means((first, second), scores.shared(first, second))
    change = inference.rounded(a - b, np.maximum(np.abs(a), np.abs(b)))
    return int((change > 0).sum()), int((change < 0).sum())


def unit(pair: Pair) -> str:
    return "task" if pair.test == suite_pairs.OVER_TASKS else "run"


def _verdict(suite: SuiteFigures, pair: Pair) -> str:
    first, second = (pair.a, pair.b) if pair.mean_difference >= 0 else (pair.b, pair.a)
    ahead, behind = tally(suite.scores, first, second)
    tasks = len(suite.scores.shared(first, second))
    count = f"{first} is ahead in {ahead} of {tasks} tasks and {second} in {behind}"
    if pair.holm_p is None:
        missing = suite.design.withheld or "Give both more tasks in common, or more runs."
        return f"{count}, but there is no test. {missing}"
    claim = (
        f"{first} is better than {second} on these tasks: it"
        if pair.winner
        else f"There is no evidence of a difference between {pair.a} and {pair.b}: {first}"
    )
    share = f" Its runs beat the other's {(1 + abs(pair.mean_difference)) / 2:.0%} of the time."
    return (
        f"{claim} leads in {pair.measure} by "
        f"{difference_text(pair, suite.design, pair.mean_difference)} "
        f"({evidence_text(pair, suite.pairs, unit(pair))})."
        f"{share * (pair.measure == suite_pairs.SHARE)} "
        f"{count} (sign test, {p_clause(inference.sign_p(ahead, behind))})."
    )


def _dissent(suite: SuiteFigures, pair: Pair) -> Iterator[str]:
    if not (pair.winner and suite.aggregates):
        return
    loser = pair.b if pair.winner == pair.a else pair.a
    against = []
    for name, title in AGGREGATES.items():
        won, lost = (suite.aggregates[method][name].value for method in (pair.winner, loser))
        if (won > lost) if name == "optimality_gap" else (won < lost):
            against.append(f"{title} {number(lost)} against {number(won)}")
    if against:
        yield (
            f"Not every aggregate agrees that {pair.winner} is better. These point the other way, "
            f"to {loser}: {'; '.join(against)}. They weigh how large the leads are."
        )
