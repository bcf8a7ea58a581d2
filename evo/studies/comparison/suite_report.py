"""The tables and charts of a comparison over many tasks."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from evo.reports import charts
from evo.reports.document import Block, Chart, Table
from evo.reports.summary import interval_text, margin_of, number, summarize
from evo.studies.comparison.aggregates import AGGREGATES, Estimate
from evo.studies.comparison.inference import sign_p
from evo.studies.comparison.report import figure_text, lead_text, level_text, p_text
from evo.studies.comparison.samples import Pair, Sample
from evo.studies.comparison.suite_findings import ranking, tally, unit
from evo.studies.comparison.suite_pairs import STRATIFIED, SuiteFigures


def blocks(suite: SuiteFigures) -> Iterator[Block]:
    yield _by_task(suite)
    if tested := [pair for pair in suite.pairs if pair.holm_p is not None]:
        yield from _tests(suite, tested)
    if suite.aggregates:
        yield from _aggregates(suite)
    if ranks := ranking(suite):
        note = "A bar joins methods between which the Wilcoxon tests find no difference."
        groups = _undivided(list(ranks), suite.pairs)
        yield charts.critical_differences(ranks, groups, "Critical differences", note)
    elif tested:
        yield _improvement(suite, tested)


def _by_task(suite: SuiteFigures) -> Table:
    def cell(sample: Sample) -> str:
        runs = sample.scores
        if len(runs) == 1:
            return number(float(runs[0]))
        mean, deviation = (
            number(own, summarize(runs).margin) for own in (runs.mean(), runs.std(ddof=1))
        )
        return f"{mean} ± {deviation} ({len(runs):,})"

    methods, rows = list(suite.scores.methods), []
    for task, samples in suite.scores.raw.items():
        cells = {sample.name: cell(sample) for sample in samples}
        rows.append((task, *(cells.get(method, "n/a") for method in methods)))
    note = "Raw scores. For several runs: their mean ± their deviation (their number)."
    return Table("Scores by task", ("Task", *methods), rows, note)


def _tests(suite: SuiteFigures, pairs: Sequence[Pair]) -> Iterator[Table]:
    interval = f"{level_text(suite.design)} interval"
    yield Table(
        "Tests over the tasks",
        ("A", "B", "Test", "Measure", "n", "Lead of A", interval, "Holm p"),
        [
            (
                *(pair.a, pair.b, pair.test, pair.measure, f"{pair.n:,} {unit(pair)}s"),
                *(lead_text(pair), interval_text(pair.interval), p_text(pair.holm_p)),
            )
            for pair in pairs
        ],
        "Two-sided, on the tasks that both have. An interval reaches 0 where there is no verdict.",
        labels=4,
    )
    rows = []
    for pair in pairs:
        counts = tally(suite.scores, pair.a, pair.b)
        chance = figure_text(pair.probability_of_improvement, ".2f")
        rows.append((pair.a, pair.b, *map(str, counts), p_text(sign_p(*counts)), chance))
    columns = ("A", "B", "A ahead", "B ahead", "Sign test p", "P(A better)")
    note = "By each task's mean. The sign test is not corrected and decides nothing."
    yield Table("Tasks won", columns, rows, note, labels=2)


def _aggregates(suite: SuiteFigures) -> Iterator[Block]:
    def cell(estimate: Estimate) -> str:
        value, low, high = estimate
        if low is None or high is None:
            return number(value)
        return f"{number(value, margin_of((low, high)))} ({interval_text((low, high))})"

    tasks = suite.scores.shared()
    note = (
        f"Normalized scores on {len(tasks)} tasks, with {level_text(suite.design)} stratified "
        "bootstrap intervals where every task has several runs. A smaller gap is better."
    )
    rows = [(method, *map(cell, own.values())) for method, own in suite.aggregates.items()]
    yield Table("Aggregates", ("Method", *AGGREGATES.values()), rows, note)
    for name, title in AGGREGATES.items():
        points = {method: _point(own[name]) for method, own in suite.aggregates.items()}
        yield charts.intervals(points, f"{title} over the tasks", title, reference=None)
    runs = {m: [s.scores for s in suite.scores.samples(m, tasks)] for m in suite.aggregates}
    note = "The share of runs above each level. A curve that lies higher is better."
    yield charts.profiles(runs, "Performance profiles", "Normalized score", note)


def _point(estimate: Estimate) -> tuple[float, float, float]:
    value, low, high = estimate
    return (value, value, value) if low is None or high is None else (value, low, high)


def _improvement(suite: SuiteFigures, pairs: Sequence[Pair]) -> Chart:
    points = {}
    for pair in pairs:
        assert pair.interval is not None and pair.probability_of_improvement is not None
        low, high = ((1 + end) / 2 if pair.test == STRATIFIED else None for end in pair.interval)
        points[pair.a + charts.OVER + pair.b] = _point(
            Estimate(pair.probability_of_improvement, low, high)
        )
    note = (
        "That a run of the first beats a run of the second on one of these tasks, with "
        f"{level_text(suite.design)} intervals where runs are independent across tasks."
    )
    return charts.intervals(
        points, "Probability of improvement", "Probability", note, reference=0.5
    )


def _undivided(order: Sequence[str], pairs: Sequence[Pair]) -> list[Sequence[str]]:
    """The longest stretches of neighbours with no verdict among them."""
    divided = {frozenset((pair.a, pair.b)) for pair in pairs if pair.winner}
    groups, reached = [], 0
    for start in range(len(order)):
        end = len(order)
        while divided.intersection(map(frozenset, combinations(order[start:end], 2))):
            end -= 1
        if end > max(reached, start + 1):
            groups.append(order[start:end])
            reached = end
    return groups
