import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evo.errors import InputError
from evo.studies.comparison.inference import holm, iqm_interval, paired_tests, unpaired_tests
from evo.studies.comparison.pairs import compare_pairs
from evo.studies.comparison.report import Analysis
from evo.studies.comparison.samples import Design, Sample

both_designs = pytest.mark.parametrize("paired", [True, False])


def compare(a, b, paired, **design):
    samples = [
        Sample(n, np.array(x, float), list(map(str, range(len(x)))))
        for n, x in (("a", a), ("b", b))
    ]
    return compare_pairs(samples, Design(paired, "", "samples", **design))[0][0]


@pytest.mark.parametrize("size", [5, 30, 400])
def test_figures_equal_scipys(size):
    a, b = np.random.default_rng(size).normal([[3000], [2900]], 250, (2, size))
    pair = compare(a, b, True)
    assert pair.t_p == pytest.approx(stats.ttest_rel(a, b).pvalue, rel=1e-9)
    assert pair.rank_p == pytest.approx(stats.wilcoxon(a, b).pvalue, rel=1e-9)
    assert pair.normality_p == pytest.approx(stats.shapiro(a - b).pvalue, rel=1e-6)
    assert pair.effect_size == pytest.approx((a - b).mean() / (a - b).std(ddof=1))
    assert pair.probability_of_improvement == (a > b).mean()
    pair = compare(a, b[1:], False)
    assert pair.t_p == pytest.approx(stats.ttest_ind(a, b[1:], equal_var=False).pvalue, rel=1e-9)
    assert pair.rank_p == pytest.approx(stats.mannwhitneyu(a, b[1:]).pvalue, rel=1e-9)
    assert pair.probability_of_improvement == pytest.approx((a[:, None] > b[1:]).mean())


@both_designs
@pytest.mark.parametrize("size", [400, 30_000])
def test_intervals_and_power_agree_with_normal_theory(paired, size):
    a, b = np.random.default_rng(0).normal(0, 1, (2, size))
    pair, error = compare(a, b, paired), math.sqrt(2 / size)
    assert pair.interval == pytest.approx(
        pair.mean_difference + np.array([-1.96, 1.96]) * error, abs=0.2 * error
    )
    assert pair.detectable_difference == pytest.approx(2.80 * error, rel=0.07)


@both_designs
@pytest.mark.parametrize("a", [[1, 2, 5], [7, 7, 7], [0, 0]])
def test_identical_samples_give_p_of_one(a, paired):
    pair = compare(a, a, paired)
    assert (pair.t_p, pair.rank_p, pair.winner) == (1, 1, None)


def test_four_wins_and_26_ties_are_no_evidence():
    pair = compare([1] * 4 + [0] * 26, [0] * 30, True)
    assert (pair.rank_p, pair.test, pair.winner) == (0.125, "exact sign test", None)
    pair = compare([1] * 4 + [0.5] + [0] * 25, [0] * 30, True)
    assert (pair.holm_p, pair.winner) == (0.0625, None)


@both_designs
def test_rounding_noise_is_no_difference(paired):
    a = np.linspace(0.01, 0.9, 30)
    pair = compare(np.nextafter(a, 1), a, paired)
    assert (pair.t_p, pair.rank_p) == pytest.approx((1, 1))
    assert compare([0.1 + 0.2] * 9, [0.3] * 9, paired).t_p == 1


def test_a_constant_difference_gets_the_exact_p():
    a = np.linspace(0.1, 250, 8)
    pair = compare(a + 0.1, a, True)
    assert (pair.t_p, pair.rank_p, pair.winner) == (2**-7, 2**-7, "a")
    assert compare([1] * 4, [0] * 4, False).t_p == pytest.approx(2 / math.comb(8, 4))


def test_lower_is_better_turns_the_verdict_only():
    a, b = np.random.default_rng(0).normal([[0], [5]], 1, (2, 10))
    usual, turned = compare(a, b, True), compare(a, b, True, lower_is_better=True)
    assert (usual.winner, turned.winner, turned.probability_of_improvement) == ("b", "a", 1)
    assert usual.mean_difference == turned.mean_difference


def test_one_row_is_refused():
    with pytest.raises(InputError, match="needs 2"):
        compare([1], [2], True)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


VALUES = st.sampled_from([0, 1, -1, 0.1, 0.3, 1e-17, 1e-200, 1e100]) | st.floats(-1e6, 1e6)


@both_designs
@given(rows=st.lists(st.tuples(VALUES, VALUES), min_size=2, max_size=8))
def test_no_figure_is_ever_nan(paired, rows):
    pair = compare(*zip(*rows, strict=True), paired)
    figures = [value for value in vars(pair).values() if isinstance(value, float)]
    assert np.isfinite([*figures, *pair.interval]).all()
    assert 0 <= pair.holm_p <= 1
    assert (pair.winner is None) == (pair.interval[0] <= 0 <= pair.interval[1])


@pytest.mark.parametrize("test", [paired_tests, unpaired_tests])
@pytest.mark.parametrize("continuous", [True, False])
def test_false_alarms_come_at_the_stated_rate(test, continuous):
    draws = np.random.default_rng(1).normal(size=(2000, 2, 30))
    results = [test(*sides) for sides in (draws if continuous else 1.0 * (draws > 0))]
    for rate in np.mean([(r.t_p < 0.05, r.rank_p < 0.05) for r in results], axis=0):
        assert 0.035 * continuous <= rate <= 0.065


def test_the_means_decide_among_three_outcomes():
    pair = compare([1] * 300 + [0] * 700, [0.5] * 560 + [0] * 440, False)
    assert (pair.winner, pair.holm_p) == (None, pytest.approx(0.225, abs=5e-4))
    assert pair.rank_p < 0.05


def test_few_outcomes_get_the_exact_test_of_the_means():
    a, b = [1, 1, 1, 0.5], [0, 0.5, 0, 0.5, 0]
    truth = stats.permutation_test(
        (a, b), lambda x, y, axis: abs(x.mean(axis) - y.mean(axis)), alternative="greater"
    )
    assert compare(a, b, False).holm_p == pytest.approx(truth.pvalue)
    assert compare([0.5] * 20, [1] * 30 + [0] * 5 + [0.5] * 3000, False).winner is None


def test_exact_rank_tests_equal_scipys_and_reach_further():
    a, b = np.split(np.random.default_rng(0).normal(size=100_008), [8])
    assert unpaired_tests(a, b[:60]).rank_p == pytest.approx(stats.mannwhitneyu(a, b[:60]).pvalue)
    assert unpaired_tests(a, b).rank_p == pytest.approx(
        stats.mannwhitneyu(a, b, method="asymptotic").pvalue, abs=0.01
    )
    tied = np.array([1.0, 1, 2, -2, 3, 3])
    assert paired_tests(tied, 0 * tied).rank_p == pytest.approx(stats.wilcoxon(tied).pvalue)


def test_small_samples_get_t_intervals():
    a, b = [1, 2, 4], [0, 3, 1]
    assert compare(a, b, True).interval == pytest.approx(
        stats.ttest_rel(a, b).confidence_interval()
    )
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert compare(a, b, False).interval == pytest.approx(welch.confidence_interval())
    assert iqm_interval(np.array(a), 0.95) == pytest.approx(
        stats.ttest_1samp(a, 0).confidence_interval()
    )


@both_designs
def test_one_run_is_shown_but_not_tested(paired):
    scores = {"a": [1.0, 2, 3], "b": [11.0, 13, 12.5], "c": [80.0]}
    samples = [Sample(name, np.array(x), list("xyz")[: len(x)]) for name, x in scores.items()]
    analysis = Analysis.of(samples, Design(paired, "", "methods", unit="run"))
    tested, lone, _ = analysis.pairs
    assert (tested.winner, tested.holm_p) == ("b", tested.t_p)
    assert (lone.n, lone.mean_difference, lone.holm_p, lone.interval) == (1, -78, None, None)
    _, first, second, *_ = analysis.findings()
    assert "n = 3 runs" in first and "95% interval" in first
    assert "a scores 2 and c scores 80, but there is no test" in second
    assert len(list(analysis.blocks())) == 5
    withheld = Analysis.of(samples, Design(paired, "", "methods", withheld="Add seeds."))
    assert next(withheld.findings()).endswith("no test. Add seeds.")
    assert len(list(withheld.blocks())) == 2
