import numba
import pytest
from numba.core.codegen import JITCodeLibrary

from evo.compiling.cache import kernel
from evo.compiling.marks import compiled, compiled_apart


def test_machine_code_is_made_of_the_kernel_alone(monkeypatch):
    made, finalize = [], JITCodeLibrary._finalize_specific

    def noting(library):
        made.extend(library.name for own in library._final_module.functions)
        finalize(library)

    monkeypatch.setattr(JITCodeLibrary, "_finalize_specific", noting)
    double = compiled(lambda x: 2 * x)
    quadruple = compiled_apart(lambda x: double(double(x)))

    def outermost(x):
        return quadruple(x) + 1

    assert numba.njit(outermost)(5) == 21
    assert {name.rpartition(".")[2] for name in made if "<locals>" in name} == {"outermost"}


@pytest.mark.parametrize("mark", [compiled, compiled_apart])
def test_a_helper_can_print_and_raise(mark, capsys):
    @mark
    def halve(number):
        print("halving", number)
        if number % 2:
            raise ValueError("odd")
        return number // 2

    run = kernel(lambda number: halve(number))
    assert run(8) == 4
    with pytest.raises(ValueError, match="odd"):
        run(7)
    assert capsys.readouterr().out == "halving 8\nhalving 7\n"


@numba.njit
def is_even(number):
    if number == 0:
        return True
    return is_odd(number - 1)


@numba.njit
def is_odd(number):
    if number == 0:
        return False
    return is_even(number - 1)


def test_a_helper_may_use_functions_that_call_each_other():
    helper = compiled(lambda number: is_even(number))
    assert [*map(numba.njit(lambda number: helper(number)), (6, 7))] == [True, False]
