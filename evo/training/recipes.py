"""The searches that a race tries, and how large it can afford to make them."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple, cast

from evo.problems.families import Architecture
from evo.support.arrays import Floats
from evo.training.result import Heat
from evo.training.settings import Recipe, Settings

# With the two that an annealer adds, the most candidates fill the lanes twice.
FEWEST_CANDIDATES, MOST_CANDIDATES, MOST_TREES = 16, 126, 32
CANDIDATES_BEFORE_EPISODES = 48
TREE_EPISODES = 8  # A tree has no average over its neighbours, so one score has to be sound.
CONTEST_GAMES = 8  # Times as many against opponents, where one result tells much less.
ROOM_FOR_A_PAIR = 0.2  # Any choice is worth much more than none.
WIDEST_LAYER, DEEPEST_TREE = 32, 8

_FRESH_STEPS = {"anneal": 0.12, "climb": 0.12, "es": 0.4}
_GROWN_STEPS = {"genetic": 1.0}
"""As shares of the size of the weights."""
_OTHER_FRESH_STEP, _OTHER_GROWN_STEP = 0.5, 0.3


class _Scale(NamedTuple):
    most_arms: int
    first_epochs: int
    """About twice those before the first halving."""
    epoch: float
    """Its games, over the root of the heat's."""
    episodes: float
    """For each unit of noise."""


class _Start(NamedTuple):
    method: str
    hidden: tuple[int, ...]
    activation: str
    step: float
    """Times the method's usual one."""
    scaled: bool
    gain: float
    depth: int


class _Descent(NamedTuple):
    method: str
    grows: bool
    step: float
    """Times the method's usual one."""


_FRESH = _Scale(32, 24, 0.35, 0.25)
_GROWN = _Scale(6, 120, 1.0, 0.5)  # New units take long to be of use.
_AVERAGING = _Scale(6, 120, 2.5, 0.5)

# A small race takes only the first rows, so those differ most. A large one can afford the genetic
# algorithm, which is slow to start and the best at leaving a plateau.
_STARTS = (
    _Start("cmaes", (), "relu", 1, True, 1, 5),
    _Start("es", (), "relu", 0.4, True, 0.1, 4),
    _Start("genetic", (8,), "tanh", 2, False, 1, 6),
    _Start("es", (), "relu", 1, True, 1, 5),
    _Start("es", (8,), "relu", 1, True, 1, 3),
    _Start("genetic", (4,), "relu", 1, True, 1, 6),
    _Start("anneal", (4,), "relu", 1, True, 1, 6),
    _Start("genetic", (8,), "relu", 2, True, 1, 7),
    _Start("cmaes", (4,), "tanh", 1, False, 1, 6),
    _Start("genetic", (8,), "relu", 1, True, 1, 5),
    _Start("genetic", (4,), "relu", 2, True, 1, 6),
    _Start("genetic", (8,), "relu", 1, True, 1, 6),
    _Start("genetic", (4,), "relu", 1, True, 1, 5),
    _Start("anneal", (8,), "relu", 1, True, 1, 6),
    _Start("genetic", (8,), "relu", 1, True, 1, 7),
    _Start("genetic", (8,), "relu", 2, True, 1, 6),
)
_DESCENTS = (
    _Descent("es", False, 0.7),
    _Descent("es", True, 1),
    _Descent("genetic", True, 1),
    _Descent("anneal", True, 1),
    _Descent("cmaes", True, 0.7),
    _Descent("cmaes", False, 0.4),
)
_LEAP = _Descent("cmaes", True, 3)
"""Wide enough to leave a local optimum, which the best of a few starts often is."""
FEW_STARTS = 12
DROWNING_NOISE = 100
"""From there on no candidate can be told from its neighbours, and only averages move on."""
_AVERAGING_DESCENTS = (_Descent("cmaes", True, 1.5), _Descent("es", True, 1.5))


class Size(NamedTuple):
    arms: int
    population: int
    episodes: int
    is_averaging: bool = False


def noise_in(scores: Floats) -> float:
    """The variance of one game's luck over that of the candidates' true scores."""
    candidates, seeds = scores.shape
    if min(candidates, seeds) < 2:
        return 1.0
    own = scores - scores.mean(axis=0)
    luck = own.var(axis=1, ddof=1).mean()
    # A difference that these few games cannot show is taken to be just out of their sight.
    skill = max(own.mean(axis=1).var(ddof=1) - luck / seeds, luck / seeds / math.sqrt(candidates))
    return float(luck / skill) if luck else 1.0


def needs_averaging(settings: Settings, noise: float, *, is_fresh: bool) -> bool:
    """Then one long heat gains more than several, each of which has to find its way anew."""
    return not is_fresh and noise >= DROWNING_NOISE and "cmaes" in settings.methods


def size_for(settings: Settings, games: float, noise: float, seats: int, *, is_fresh: bool) -> Size:
    """For a heat that can afford that many `games`.

    The games of an epoch and the number of epochs both grow with the root of that.
    """
    stage, scale = settings.stages[0], _FRESH if is_fresh else _GROWN
    if is_averaging := needs_averaging(settings, noise, is_fresh=is_fresh):
        scale = _AVERAGING
    affordable = (scale if noise > 1 else _FRESH).epoch * math.sqrt(games)
    wanted, enough, most = noise * scale.episodes, CANDIDATES_BEFORE_EPISODES, MOST_CANDIDATES
    if stage.architecture.family == "tree":
        wanted, enough, most = noise and max(noise, TREE_EPISODES), FEWEST_CANDIDATES, MOST_TREES
        if seats > 1:
            affordable, wanted = affordable * CONTEST_GAMES, wanted * CONTEST_GAMES
    episodes = stage.episodes
    if "episodes" in settings.raced:
        episodes = round(max(min(wanted, affordable / enough), 1))
    pairs = round(min(max(affordable / episodes, FEWEST_CANDIDATES), most) / 2)
    population = cast(int, stage.tuning.get("population", 2 * pairs))
    if "chains" not in settings.raced:
        return Size(stage.chains, population, episodes, is_averaging)
    # Each halving gets as many games as another.
    room = games / (scale.first_epochs * population * episodes)
    counts = [n for n in range(2, scale.most_arms + 1) if n * math.log2(n) <= room]
    arms = max(counts, default=1 + (room > ROOM_FOR_A_PAIR))
    return Size(arms, population, episodes, is_averaging)


def fresh_recipes(settings: Settings, size: Size, skip: int, widening: float) -> Iterator[Recipe]:
    """Without end. A later heat skips those that were tried."""
    for start in islice(cycle(_STARTS), skip, None):
        shape = {name: value for name, value in start._asdict().items() if name in settings.raced}
        shape = {name: shape[name] for name in shape.keys() & Architecture.model_fields}
        architecture = settings.stages[0].architecture.replace(**shape)
        method = _entered(settings, start.method)
        step = _FRESH_STEPS.get(method, _OTHER_FRESH_STEP) * start.step * widening
        yield _recipe(settings, size, method, architecture, step)


def grown_recipes(
    settings: Settings,
    size: Size,
    heats: Sequence[Heat],
    parent: Architecture,
    outputs: int,
    weights_in: Callable[[Architecture], Floats],
) -> Iterator[Recipe]:
    """Without end, for searches that start from a policy of the `parent` architecture."""
    larger = _larger(settings, parent, outputs)
    descents = list(_DESCENTS)
    if sum(len(heat.entrants) for heat in heats if heat.is_fresh) <= FEW_STARTS:
        descents.insert(1, _LEAP)
    skip = sum(len(heat.entrants) - 1 for heat in heats if not heat.is_fresh)
    skip += "scaled" not in settings.raced  # The first is for trying new scales alone.
    offered = (
        cycle(_AVERAGING_DESCENTS) if size.is_averaging else islice(cycle(descents), skip, None)
    )
    for descent in offered:
        method, shape = _entered(settings, descent.method), larger if descent.grows else parent
        scale = math.sqrt((weights_in(shape) ** 2).mean()) or 1
        step = _GROWN_STEPS.get(method, _OTHER_GROWN_STEP) * descent.step * scale
        yield _recipe(settings, size, method, shape, step)


def _larger(settings: Settings, shape: Architecture, outputs: int) -> Architecture:
    if "depth" in settings.raced:
        return shape.replace(depth=min(shape.depth + 1, DEEPEST_TREE))
    if "hidden" not in settings.raced:
        return shape
    if shape.hidden:
        (width,) = shape.hidden
        return shape.replace(hidden=(max(min(width + max(width // 2, 4), WIDEST_LAYER), width),))
    # Only ReLU units pass a linear policy on at a size that a search can move; it takes two each.
    if "activation" in settings.raced or shape.activation == "relu":
        return shape.replace(hidden=(2 * (outputs + shape.memory) + 6,), activation="relu")
    return shape


def _entered(settings: Settings, method: str) -> str:
    return method if method in settings.methods else settings.methods[0]


def _recipe(
    settings: Settings, size: Size, method: str, architecture: Architecture, step: float
) -> Recipe:
    step = float(f"{min(step, 1000):.2g}")
    own = {"population": size.population} | ({"step": step} if "step" in settings.raced else {})
    tuning = own | settings.stages[0].tuning
    return Recipe(method=method, architecture=architecture, tuning=tuning, episodes=size.episodes)
