import inspect

import evo

TASKS = """
from typing import TYPE_CHECKING
import numpy as np
import evo
if TYPE_CHECKING:
    from elsewhere import Thing

def height(x: Thing) -> Thing:
    return -float(x[0] ** 2)

class Coin:
    observations, actions, max_steps = ("side",), ("heads", "tails"), 1
    last: Thing
    def __init__(self, thing: Thing = None): pass
    def reset(self, seed: Thing): return (seed % 2,)
    def step(self, action: Thing) -> Thing: return (0,), action, True
    def draw(self) -> Thing: return "coin"

def reset(state: Thing, tables: Thing): state.side = evo.uniform(state)
def observe(state: Thing, tables: Thing, out: Thing): out[0] = state.side
def step(state: Thing, tables: Thing, action: Thing) -> Thing:
    state.score += action
    return True

GAME = evo.Game(
    name="coin", fields={"side": np.float32}, observations={"side": evo.Scale()},
    actions=("heads", "tails"), max_steps=1, reset=reset, observe=observe, step=step,
)
FUNCTION = evo.function(bounds=[(-1, 1)])(height)
"""


def test_tasks_may_be_annotated_with_names_that_only_a_type_checker_imports(
    tmp_path, command, no_charts
):
    (tmp_path / "typed.py").write_text(TASKS)
    for name, best in {"Coin": 1, "GAME": 1, "FUNCTION": 0}.items():
        result = command.json(f"evolve --task typed.py:{name} --chains 1 --epochs 10")
        assert best - 0.01 < result["test"]["mean"] <= best


def test_tools_can_read_every_public_signature():
    functions = [own for name in evo.__all__ if inspect.isfunction(own := getattr(evo, name))]
    assert len([*map(inspect.signature, [*functions, evo.Comparison, evo.StudyResult])]) > 20
