"""The report of a comparison."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from evo.reports.charts import MINUS, boxplots, intervals
from evo.reports.document import Block, Data, Table
from evo.reports.summary import interval_text, margin_of, number, rough, summary_table
from evo.studies.comparison.inference import POWER
from evo.studies.comparison.pairs import compare_pairs
from evo.studies.comparison.samples import Design, Pair, Sample, listed

FEW_SCORES = 30

_SCOPES = {
    "policies": "This is about these policies. To compare the methods that trained them, compare "
    "groups of runs.",
    "samples": "This is about the scores in these files. It extends to methods only if each score "
    "comes from an independent run.",
    "methods": "Each training run counts once, so this is about the methods.",
}


def p_text(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "< 1e-300" if p < 1e-300 else f"{p:.3g}"


def p_clause(p: float | None) -> str:
    text = p_text(p)
    return f"p {text}" if "<" in text else f"p = {text}"


def figure_text(value: float | None, form: str = "") -> str:
    if value is None:
        return "n/a"
    return format(value, form) if form else rough(value)


def lead_text(pair: Pair, sign: float = 1) -> str:
    return number(math.copysign(1, sign) * pair.mean_difference, margin_of(pair.interval))


def level_text(design: Design) -> str:
    return f"{100 * (1 - design.alpha):g}%"


def evidence_text(pair: Pair, pairs: Sequence[Pair], unit: str) -> str:
    corrected = " after Holm's correction" * (sum(each.holm_p is not None for each in pairs) > 1)
    return f"{pair.test}, {p_clause(pair.holm_p)}{corrected}, n = {pair.n:,} {unit}s"


def difference_text(pair: Pair, design: Design, sign: float = 1) -> str:
    """The difference with its interval. A negative `sign` makes it b minus a."""
    assert pair.interval is not None
    low, high = sorted(math.copysign(1, sign) * end for end in pair.interval)
    return f"{lead_text(pair, sign)}, {level_text(design)} interval {interval_text((low, high))}"


def overall(pairs: Sequence[Pair]) -> Iterator[str]:
    """The answer in one sentence, where there are several pairs."""
    if len(pairs) < 2 or all(pair.holm_p is None for pair in pairs):
        return
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b)))
    beaten = {pair.a if pair.winner == pair.b else pair.b for pair in pairs if pair.winner}
    wins = Counter(pair.winner for pair in pairs)
    if best := [name for name in names if wins[name] == len(names) - 1]:
        yield f"{best[0]} is the best of the {len(names)}: it is better than each of the others."
    elif not beaten:
        yield f"None of the {len(names)} is shown to be better than another."
    else:
        unbeaten = listed([name for name in names if name not in beaten]) or "none"
        yield f"None of the {len(names)} is shown to be the best. Beaten by no other: {unbeaten}."


@dataclass(frozen=True)
class Analysis:
    samples: Sequence[Sample]
    design: Design
    pairs: list[Pair]
    notes: list[str]

    @staticmethod
    def of(samples: Sequence[Sample], design: Design) -> Analysis:
        return Analysis(samples, design, *compare_pairs(samples, design))

    def verdict(self, pair: Pair) -> str:
        if pair.holm_p is None:
            return self._untested(pair)
        evidence = evidence_text(pair, self.pairs, self.design.unit)
        if pair.winner is None:
            limit = pair.detectable_difference
            reach = (
                f" Differences under about {rough(limit)} could have been missed." if limit else ""
            )
            higher = pair.a if pair.mean_difference >= 0 else pair.b
            return (
                f"There is no evidence of a difference between {pair.a} and {pair.b}: the mean of "
                f"{higher} is higher by {difference_text(pair, self.design, pair.mean_difference)} "
                f"({evidence}).{reach}"
            )
        loser = pair.b if pair.winner == pair.a else pair.a
        direction = "lower" if self.design.lower_is_better else "higher"
        return (
            f"{pair.winner} is better than {loser}: its mean is {direction} by "
            f"{difference_text(pair, self.design, pair.mean_difference)} ({evidence})."
        )

    def _untested(self, pair: Pair) -> str:
        sides = [sample for sample in self.samples if sample.name in (pair.a, pair.b)]
        values = " and ".join(f"{s.name} scores {number(float(s.scores.mean()))}" for s in sides)
        lone = " and ".join(side.name for side in sides if len(side.scores) < 2)
        missing = self.design.withheld or (
            f"One run of {lone} cannot show how much runs vary: give 2 or more of each method, "
            "with different seeds."
        )
        return f"{values}, but there is no test. {missing}"

    def findings(self) -> Iterator[str]:
        yield from overall(self.pairs)
        yield from map(self.verdict, self.pairs)
        scope = _SCOPES[self.design.subject] if self._tested else ""
        if context := f"{self.design.explanation} {scope}".strip():
            yield context
        yield from self.notes
        for pair in self.pairs:
            suspect = pair.normality_p is not None and pair.normality_p < self.design.alpha
            if suspect and pair.n < FEW_SCORES and "t-test" in pair.test:
                yield (
                    f"The scores of {pair.a} and {pair.b} are few and do not look normal, so read "
                    f"the t-test with care; the rank test gives p = {p_text(pair.rank_p)}."
                )

    def blocks(self) -> Iterator[Block]:
        scores = {sample.name: sample.scores for sample in self.samples}
        yield summary_table("Scores", scores)
        yield from self.test_tables()
        yield boxplots(scores, "Spread of the scores")
        estimates = {
            p.a + MINUS + p.b: (p.mean_difference, *p.interval) for p in self.pairs if p.interval
        }
        if estimates:
            note = f"With {level_text(self.design)} intervals."
            yield intervals(estimates, "Mean differences", "Difference", note)

    def test_tables(self, prefix: str = "") -> Iterator[Table]:
        """There are none where no pair is tested."""
        if not self._tested:
            return
        t_test, rank_test = (
            ("Paired t", "Wilcoxon") if self.design.paired else ("Welch", "Mann-Whitney")
        )
        yield Table(
            f"{prefix}Tests",
            (
                "A",
                "B",
                "n",
                "A - B",
                f"{level_text(self.design)} interval",
                f"{t_test} p",
                f"{rank_test} p",
                "Holm p",
            ),
            [
                (
                    *(pair.a, pair.b, f"{pair.n:,}", lead_text(pair)),
                    interval_text(pair.interval),
                    *map(p_text, (pair.t_p, pair.rank_p, pair.holm_p)),
                )
                for pair in self.pairs
            ],
            f"Two-sided. Holm p corrects the deciding test over the pairs, at the level "
            f"{self.design.alpha:g}. That is the t-test, or an exact test for wins and losses. "
            "An interval reaches 0 where there is no verdict.",
            labels=2,
        )
        basis = "the differences" if self.design.paired else "the samples"
        yield Table(
            f"{prefix}Size of the effects",
            ("A", "B", "Cohen's d", "P(A better)", "Normality p", "Detectable"),
            [
                (
                    *(pair.a, pair.b),
                    figure_text(pair.effect_size, ".2f"),
                    figure_text(pair.probability_of_improvement, ".2f"),
                    p_text(pair.normality_p),
                    figure_text(pair.detectable_difference),
                )
                for pair in self.pairs
            ],
            f"Cohen's d and Shapiro-Wilk's normality test are on {basis}. A tie counts half in "
            f"P(A better). Detectable is the true difference that is found with {POWER:.0%} power.",
            labels=2,
        )

    def data(self) -> Data:
        def rows() -> Iterator[tuple[object, ...]]:
            for sample in self.samples:
                keys = [sample.keys or repeat("")] * self.design.paired
                yield from zip(repeat(sample.name), *keys, sample.scores.tolist())

        return Data("scores", ("method", *["id"] * self.design.paired, "score"), rows)

    @property
    def _tested(self) -> bool:
        return any(pair.holm_p is not None for pair in self.pairs)
