import math

import pytest

from evo import schedules
from evo.schedules import NOMINAL_STEPS, SCHEDULES


def test_closed_forms():
    assert schedules.boltzmann(math.e**2 - math.e, 10) == pytest.approx(5)
    assert schedules.exponential(100, 10, rate=math.log(2) / 100) == pytest.approx(5)
    assert [schedules.geometric(k, 8, alpha=0.5, plateau=2) for k in range(5)] == [8, 8, 4, 4, 2]
    assert schedules.hyperbolic(1000, 200, rate=0.003) == pytest.approx(50)


@pytest.mark.parametrize("name", SCHEDULES)
def test_fitted_schedules_fall_from_one_by_the_given_factor(name):
    schedule = SCHEDULES[name].schedule(30)
    temperatures = [schedule(k) for k in range(NOMINAL_STEPS + 1)]
    assert temperatures == sorted(temperatures, reverse=True)
    assert temperatures[0] == 1
    assert 1 / temperatures[-1] == pytest.approx(6.91 if name == "boltzmann" else 30, rel=0.01)
