from itertools import combinations, product

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from evo.errors import InputError
from evo.reports.charts import bands
from evo.reports.document import Chart
from evo.studies.comparison.ranks import stratified_test
from evo.studies.comparison.samples import Design, Sample
from evo.studies.comparison.suite import SuiteAnalysis


def analyze(scores, scale=None, named=False, **design):
    """From [method, task, run]; the methods are a, b and c."""
    tasks = {}
    for name, own in zip("abc", scores, strict=False):
        for task, runs in enumerate(map(np.atleast_1d, own)):
            keys = list(map(str, range(len(runs)))) if named else None
            tasks.setdefault(f"t{task}", []).append(Sample(name, runs.astype(float), keys))
    scales = dict.fromkeys(tasks, scale) if scale else None
    return SuiteAnalysis.of(tasks, Design(False, "", "methods", unit="run", **design), scales)


def test_aggregates_equal_rliables():
    suite = analyze(np.random.default_rng(0).lognormal(-0.5, 1, (2, 5, 7)).swapaxes(1, 2), (0, 1))
    recorded = [0.5595589474322314, 0.7108797258825994, 0.6859900774018793, 0.42016237260749123]
    assert [each.value for each in suite.aggregates["a"].values()] == pytest.approx(recorded, 1e-9)
    assert all(low < value < high for value, low, high in suite.aggregates["a"].values())
    assert suite.pairs[0].probability_of_improvement == pytest.approx(0.3428571428571429)


def test_the_stratified_test_equals_counting_every_deal():
    tasks = [([3, 5, 5], [1, 5]), ([2, 9], [1, 2, 0, 4])]

    def lead(a, b):
        return np.sign(np.subtract.outer(a, b)).mean()

    def deals(a, b):
        for chosen in map(list, combinations(range(len(a + b)), len(a))):
            yield lead(np.take(a + b, chosen), np.delete(a + b, chosen))

    sums = np.abs([sum(leads) for leads in product(*(deals(*task) for task in tasks))])
    truth = np.mean(sums >= sum(lead(*task) for task in tasks) - 1e-9)
    assert stratified_test([tuple(map(np.array, t)) for t in tasks]).rank_p == pytest.approx(truth)


def test_one_large_task_gives_scipys_tests():
    a, b = np.random.default_rng(0).poisson([[5], [4]], (2, 40))
    result = stratified_test([(a, b)])
    assert result.rank_p == pytest.approx(stats.mannwhitneyu(a, b, use_continuity=False).pvalue)
    assert result.t_p == pytest.approx(stats.brunnermunzel(a, b).pvalue)


def test_one_huge_task_does_not_decide():
    scores = np.random.default_rng(0).normal([[[50]], [[25]]], 1, (2, 12, 3))
    scores[1, 0] += 5000
    suite = analyze(scores, (0, 100))
    verdict, dissent, *_ = suite.findings()
    assert suite.pairs[0].winner == "a"
    assert "11 of 12" in verdict and "p = 0.00635" in verdict
    assert "to b: Mean" in dissent


@pytest.mark.parametrize("runs", [1, 4])
def test_rescaling_a_task_changes_nothing(runs):
    scores = np.random.default_rng(0).normal([[[11]], [[10]]], 1, (2, 9, runs))
    (plain,), (scaled,) = (
        analyze(scores).pairs,
        analyze(scores * np.logspace(-9, 9, 9)[:, None]).pairs,
    )
    assert (scaled.holm_p, *scaled.interval) == pytest.approx((plain.holm_p, *plain.interval))


def test_one_model_on_all_tasks_counts_once():
    scores = np.array([[[2, 3, 4]], [[0, 1, 2.5]]]) + np.arange(20)[:, None]
    suite = analyze(scores, (0, 30), named=True)
    assert (suite.pairs[0].n, suite.pairs[0].winner) == (3, None)
    assert suite.pairs[0].t_p == pytest.approx(
        stats.ttest_ind(*scores[:, 0], equal_var=False).pvalue
    )
    assert suite.aggregates["a"]["mean"][1:] == pytest.approx(
        stats.ttest_1samp(scores[0].mean(axis=0) / 30, 0).confidence_interval(), abs=0.01
    )


def test_one_score_a_task_is_ranked():
    scores = np.random.default_rng(0).normal([[0.7], [0.5], [0.5]], 0.05, (3, 10))
    suite = analyze(scores, (0, 1))
    assert [pair.winner for pair in suite.pairs] == ["a", "a", None]
    assert suite.pairs[2].rank_p == pytest.approx(stats.wilcoxon(*scores[1:]).pvalue)
    assert f"{stats.friedmanchisquare(*scores).pvalue:.3g}" in " ".join(suite.findings())
    assert suite.aggregates["a"]["iqm"].low is None
    for block in suite.blocks():
        if isinstance(block, Chart):
            block.draw(Figure().subplots())


def test_the_figure_keeps_the_winners_sign_against_an_outlier():
    (pair,) = analyze([[0, *np.linspace(0.51, 0.52, 14)], [1, *[0.5] * 14]]).pairs
    assert (pair.winner, pair.measure) == ("a", "signed rank")
    assert 0 < pair.interval[0] < pair.mean_difference < pair.interval[1] <= 1


@pytest.mark.parametrize(
    ("scale", "lower"), [(None, True), ((0, 9), True), ((9, 0), True), ((9, 0), False)]
)
def test_low_scores_can_be_the_good_ones(scale, lower):
    suite = analyze([[[1, 2, 3]] * 4, [[4, 5, 6]] * 4], scale, lower_is_better=lower)
    assert (suite.pairs[0].winner, suite.pairs[0].mean_difference) == ("a", 1)
    assert not scale or suite.aggregates["a"]["mean"].value == pytest.approx(7 / 9)


def test_missing_tasks_and_withheld_tests_are_named():
    suite = analyze([[[1, 2]] * 3, [[3, 4, 5]] * 2], (0, 5), withheld="Add seeds.")
    assert (suite.pairs[0].holm_p, suite.aggregates["a"]["iqm"].low) == (None, None)
    text = " ".join(suite.findings())
    assert "no test. Add seeds." in text and "b has no score on t2" in text
    assert next(suite.blocks()).rows[-1][-1] == "n/a"
    assert list(suite.data().rows())[-1] == ("a", "t2", 2, 2)
    with pytest.raises(InputError, match="two different"):
        analyze([[1, 2], [3, 4]], (1, 1))


def test_bands_follow_runs_of_unequal_length():
    axes, runs = Figure().subplots(), np.array([[0, np.nan, 2, 3], [2, 3, np.nan, np.nan]])
    bands(np.arange(4.0), {"a": runs}, "", ("", ""), "").draw(axes)
    assert axes.lines[0].get_ydata().tolist() == [1, 2, 2, 3]
