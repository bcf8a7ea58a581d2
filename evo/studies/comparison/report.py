"""The report of a comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from evo.studies.comparison.inference import MOST_FOR_BOOTSTRAP, POWER
from evo.studies.comparison.pairs import compare_pairs
from evo.studies.comparison.samples import Design, Pair, Sample
from evo.studies.reports.charts import boxplots, intervals
from evo.studies.reports.document import Block, Data, Table
from evo.studies.summary import number, summary_table

FEW_SCORES = 30

_SCOPES = {
    "policies": "This is about these policies. To compare the methods that trained them, compare "
    "groups of runs.",
    "samples": "This is about the scores in these files. It extends to methods only if each score "
    "comes from an independent run.",
    "methods": "Each training run counts once, by its mean score, so this is about the methods.",
}


def p_text(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "< 1e-300" if p < 1e-300 else f"{p:.3g}"


@dataclass(frozen=True)
class Analysis:
    samples: Sequence[Sample]
    design: Design
    pairs: list[Pair]
    notes: list[str]

    @staticmethod
    def of(samples: Sequence[Sample], design: Design) -> "Analysis":
        return Analysis(samples, design, *compare_pairs(samples, design))

    def verdict(self, pair: Pair) -> str:
        p = p_text(pair.holm_p)
        corrected = " after Holm's correction" * (len(self.pairs) > 1)
        evidence = f"{pair.test}, p {p if '<' in p else f'= {p}'}{corrected}, n = {pair.n:,}"
        if pair.winner is None:
            limit = number(pair.detectable_difference)
            reach = f" Differences under about {limit} could have been missed."
            return (
                f"There is no evidence of a difference between {pair.a} and {pair.b} ({evidence})."
                + reach * (pair.detectable_difference > 0)
            )
        loser = pair.b if pair.winner == pair.a else pair.a
        direction = "lower" if self.design.lower_is_better else "higher"
        return (
            f"{pair.winner} is better than {loser}: its mean is {direction} by "
            f"{number(abs(pair.mean_difference))} ({evidence})."
        )

    def findings(self) -> Iterator[str]:
        yield from map(self.verdict, self.pairs)
        yield f"{self.design.explanation} {_SCOPES[self.design.subject]}"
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
            f"{p.a} \N{MINUS SIGN} {p.b}": (p.mean_difference, *p.interval) for p in self.pairs
        }
        note = f"With {self._level} intervals, each for its own pair."
        yield intervals(estimates, "Mean differences", "Difference", note)

    def test_tables(self, prefix: str = "") -> Iterator[Table]:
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
                f"{self._level} interval",
                f"{t_test} p",
                f"{rank_test} p",
                "Holm p",
            ),
            [
                (
                    *(pair.a, pair.b, f"{pair.n:,}", number(pair.mean_difference)),
                    " to ".join(map(number, pair.interval)),
                    *map(p_text, (pair.t_p, pair.rank_p, pair.holm_p)),
                )
                for pair in self.pairs
            ],
            f"Two-sided. Holm p corrects the deciding test over the pairs, at the level "
            f"{self.design.alpha:g}. That is the t-test, or the rank test for wins and losses. "
            f"Intervals are percentile bootstraps (t intervals above {MOST_FOR_BOOTSTRAP:,} "
            "scores), and run narrow for small samples.",
            labels=2,
        )
        basis = "the differences" if self.design.paired else "the samples"
        yield Table(
            f"{prefix}Size of the effects",
            ("A", "B", "Cohen's d", "P(A better)", "Normality p", "Detectable"),
            [
                (
                    *(pair.a, pair.b),
                    "n/a" if pair.effect_size is None else f"{pair.effect_size:.3g}",
                    f"{pair.probability_of_improvement:.3f}",
                    p_text(pair.normality_p),
                    number(pair.detectable_difference),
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
                keys = [sample.keys] if self.design.paired and sample.keys else []
                yield from zip(repeat(sample.name), *keys, sample.scores.tolist())

        return Data("scores", ("method", *["id"] * self.design.paired, "score"), rows)

    @property
    def _level(self) -> str:
        return f"{100 * (1 - self.design.alpha):g}%"
