import math

import numba
import pytest

from evo.engine.checks.passes import GUARDING

ROUNDS, MASSES = 4, (1.0, 2.5, 3.0)


def loops(x, bounds):
    for i in range(ROUNDS - 1):
        for j in range(i):
            x += math.sin(x + j)
    for i, mass in enumerate(MASSES):
        if x > 2:
            continue
        x += i * mass
    for i in range(len(MASSES)):
        x = math.cos(x) * MASSES[i]
        if x < -2:
            break
    for i in range(bounds[0], ROUNDS):
        x += i
    for i in range(*bounds):
        x *= i
    for _ in range(0):
        x = 0.0
    return x


def test_loops_of_every_shape_keep_their_meaning_and_llvm_stays_silent(capfd):
    compiled = numba.njit(loops, **GUARDING)
    for x in (-3.0, 0.5, 3.0):
        assert compiled(x, (1, 3)) == pytest.approx(loops(x, (1, 3)), rel=1e-12)
    assert capfd.readouterr().err == ""
