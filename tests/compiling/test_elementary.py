"""The inline mathematics of users' rules, against NumPy's in a wider type."""

import math

import numba
import numpy as np
import pytest

from evo.compiling.elementary import LARGEST_ANGLE
from evo.engine.checks.passes import GUARDING

WIDTHS = pytest.mark.parametrize("width", [np.float32, np.float64])
TRUTHS = (np.sin, np.cos, np.tan, np.exp, np.tanh, np.sqrt, np.hypot, np.remainder)
SPECIAL = [0.0, -0.0, 1.0, -1.0, 1e-40, -1e-310, 1e4, -1e4, np.inf, -np.inf, np.nan]


def as_a_rule(function):
    return numba.njit(function, error_model="numpy", **GUARDING)


@as_a_rule
def fill(xs, ys, out):
    for i in range(len(xs)):
        x, y = xs[i], ys[i]
        out[0, i], out[1, i], out[2, i] = math.sin(x), np.cos(x), math.tan(x)
        out[3, i], out[4, i], out[5, i] = np.exp(x), math.tanh(x), math.sqrt(x)
        out[6, i], out[7, i] = math.hypot(x, y), x % y


def results(xs, ys):
    out = np.empty((len(TRUTHS), len(xs)), xs.dtype)
    fill(xs, ys, out)
    wide = xs.astype(np.longdouble), ys.astype(np.longdouble)
    with np.errstate(all="ignore"):
        for truth, found in zip(TRUTHS, out, strict=True):
            yield truth, found, truth(*wide[: truth.nin]).astype(xs.dtype)


@WIDTHS
def test_results_are_within_four_units_in_the_last_place(width):
    rng, count = np.random.default_rng(0), 20_000
    spread = rng.choice([-1, 1], count) * 10 ** rng.uniform(-30, 13.9, count)
    near_zeros = np.rint(10 ** rng.uniform(0, 13, count)) * (np.pi / 2)
    xs = np.r_[rng.uniform(-7, 7, count), rng.uniform(-760, 760, count), spread, near_zeros]
    ys = xs * rng.choice([-1, 1], len(xs)) * 10 ** rng.uniform(-6, 2, len(xs))
    for truth, found, wanted in results(xs.astype(width), ys.astype(width)):
        finite = np.isfinite(wanted)
        np.testing.assert_array_equal(found[~finite], wanted[~finite], truth.__name__)
        errors = abs(found[finite] - wanted[finite]) / np.spacing(abs(wanted[finite]))
        assert errors.max() <= (0 if truth is np.remainder else 4), truth


@WIDTHS
def test_special_values_are_numpys(width):
    xs, ys = (grid.ravel().astype(width) for grid in np.meshgrid(SPECIAL, SPECIAL))
    for truth, found, wanted in results(xs, ys):
        with np.errstate(all="ignore"):
            known = ~(abs(xs / ys.astype(float)) > 2**53) | (ys == 0) | (truth is not np.remainder)
        np.testing.assert_allclose(found[known], wanted[known], 1e-6, err_msg=truth.__name__)
        zeros = known & (wanted == 0)
        assert (np.signbit(found[zeros]) == np.signbit(wanted[zeros])).all(), truth


@WIDTHS
def test_extremes_are_right_or_nan(width):
    most, least = np.finfo(width).max, np.finfo(width).smallest_normal
    xs = np.array([2 * LARGEST_ANGLE, -most / 2, most / 2, least], width)
    for truth, found, wanted in results(xs, np.array([0.001, 3, most / 2, least], width)):
        if truth in (np.sin, np.cos, np.tan):
            wanted[:3] = np.nan
        if truth is np.remainder:
            wanted[:2] = np.nan
        np.testing.assert_allclose(found, wanted, 1e-6, err_msg=truth.__name__)


def test_a_remainder_is_exact_where_the_division_rounds_to_a_whole_number():
    xs = np.arange(-500, 500) * 0.1
    *_, (_, found, _) = results(xs, np.full(len(xs), 0.1))
    assert found.tolist() == [x % 0.1 for x in xs.tolist()]


def test_other_arguments_keep_their_meaning():
    def mixed(array, number, whole):
        return np.sin(array)[1], np.exp(number), math.cos(whole), whole % 4, whole % 2.5

    arguments = np.arange(3.0), 1 + 2j, -7
    found = as_a_rule(mixed)(*arguments)
    assert found == pytest.approx(mixed(*arguments), rel=1e-14)
    assert isinstance(found[3], int)


def test_a_helper_under_numbas_decorator_still_raises():
    with pytest.raises(ZeroDivisionError):
        numba.njit(lambda x, y: x % y, **GUARDING)(1.0, 0.0)
