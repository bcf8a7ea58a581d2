"""Sine, exponential and their kin without calls or branches, either of which stops vector code.

Each reduces its argument to a short interval and sums a Taylor series there. Results are within
4 units in the last place. Special values are NumPy's, and beyond a stated domain they are NaN.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from evo.compiling.reals import Real

LARGEST_ANGLE = 1e14
LARGEST_QUOTIENT = 2.0**53
"""Of a remainder. Beyond it, a float64 skips whole numbers."""

_HALF_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494") / 2
_LOG_2 = Fraction("0.69314718055994530941723212145817656807550013436025525412068")
# By a float's bits: the first power whose term is lost in rounding, on the reduced interval.
_ANGLE_POWERS, _EXPONENTIAL_POWERS = {32: 10, 64: 17}, {32: 8, 64: 14}


def sin(x: Real) -> Real:
    return _sine(x, 0).unless(x.equals(0), x)  # It keeps the sign of a zero.


def cos(x: Real) -> Real:
    return _sine(x, 1)


def tan(x: Real) -> Real:
    return sin(x) / cos(x)


def exp(x: Real) -> Real:
    limit = 1.5 * x.format.maxexp * math.log(2)  # well past overflow and underflow
    doublings, excess = _exponential(x.clamped(-limit, limit))
    # In two factors, since the whole power need not be a normal float.
    half = (doublings * 0.5).apply("floor")
    return (excess + 1) * half.power_of_two() * (doublings - half).power_of_two()


def tanh(x: Real) -> Real:
    doublings, excess = _exponential(abs(x).clamped(0, 20) * 2)  # From 20 on, it rounds to 1.
    power = doublings.power_of_two()
    growth = power.apply("fma", excess, power - 1)  # exp(2|x|) - 1, without cancellation
    return (growth / (growth + 2)).apply("copysign", x)


def sqrt(x: Real) -> Real:
    return x.apply("sqrt")


def hypot(x: Real, y: Real) -> Real:
    # An exact scaling keeps the squares from overflow and underflow.
    size, far = abs(x) + abs(y), 2.0 ** (x.format.maxexp * 3 // 8)
    scale = x.like(1).unless(size > far, far**-2).unless(size < 1 / far, far**2)
    a, b = x * scale, y * scale
    length = sqrt(a.apply("fma", a, b * b)) / scale
    for side in (x, y):  # An infinite one outweighs NaN.
        length = length.unless(abs(side).equals(math.inf), math.inf)
    return length


def remainder(x: Real, y: Real) -> Real:
    """Python's `x % y`, to the bit."""
    a, b = x.widened(), y.widened()
    quotient = (a / b).apply("floor")
    rest = (-quotient).apply("fma", b, a).unless(quotient.equals(0), a)
    # The division may have rounded up to a whole number.
    is_past = rest * b.like(1).apply("copysign", b) < 0
    rest = rest.unless(is_past, (-quotient + 1).apply("fma", b, a))
    return x.like(rest.apply("copysign", b).unless(abs(quotient) > LARGEST_QUOTIENT, math.nan))


def _sine(x: Real, quarter_turns: int) -> Real:
    """sin(x + quarter_turns * pi / 2). LLVM shares the work between the sin and cos of one x."""
    # In float64, so that a float32 has the same domain.
    turns, rest = _reduced(x.widened(), _HALF_PI, 2 if x.format.bits == 32 else 3)
    angle = x.like(rest).unless(abs(x) > LARGEST_ANGLE, math.nan)
    square = angle * angle
    series = [(-1) ** (n // 2) / math.factorial(n) for n in range(_ANGLE_POWERS[x.format.bits])]
    sine = (angle * square).apply("fma", _polynomial(square, series[3::2]), angle)
    cosine = _polynomial(square, series[::2])
    turns += quarter_turns
    size = sine.unless(turns.has_bit(0), cosine)
    return size.unless(turns.has_bit(1), -size)


def _exponential(x: Real) -> tuple[Real, Real]:
    """A whole n and a small e, such that exp(x) = 2**n * (1 + e)."""
    doublings, rest = _reduced(x, _LOG_2, 2)
    series = [1 / math.factorial(n) for n in range(2, _EXPONENTIAL_POWERS[x.format.bits])]
    return doublings, (rest * rest).apply("fma", _polynomial(rest, series), rest)


def _reduced(x: Real, period: Fraction, pieces: int) -> tuple[Real, Real]:
    """The nearest whole number of periods, and the rest (Cody and Waite, 1980).

    The period is taken off in pieces, each of which holds what rounding left of those before it.
    """
    count = (x * float(1 / period)).apply("rint")
    for _ in range(pieces):
        piece = float(x.format.dtype.type(float(period)))
        x, period = count.apply("fma", -piece, x), period - Fraction(piece)
    return count, x


def _polynomial(x: Real, coefficients: Sequence[float]) -> Real:
    """The constant term comes first."""
    total = x.like(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = total.apply("fma", x, coefficient)
    return total
