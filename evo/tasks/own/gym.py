"""Gymnasium's environments as tasks."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from evo.errors import InputError, needing_extra
from evo.listing import Listing
from evo.policies.interface import Choice, Controls, Interface, Piece
from evo.policies.policy import TaskId
from evo.python_game import DEFAULT_MAX_STEPS, PythonArena
from evo.tasks.own.classes import PYTHON_GAME

with needing_extra("gym"):
    import gymnasium
    from gymnasium import spaces

SLOTS = 32
STEPS_TO_A_THRESHOLD = 20_000_000
CERTAINTY = 3.0
PATIENCE = 50  # With a known goal, a search that has stalled short of it is better begun anew.


def listing(name: str, options: Mapping[str, Any]) -> Listing:
    identity = TaskId.checked({"name": name, "options": dict(options)}, "option")
    make = partial(gymnasium.make, name.removeprefix("gym:"), disable_env_checker=True, **options)
    try:
        environment = make()
    except Exception as error:  # Environments refuse bad arguments in every way.
        raise InputError(f"Cannot make {name}: {type(error).__name__}: {error}") from None
    # By its spec, since a worker's registry lacks what the user's script has registered.
    assert environment.spec
    return environment_listing(partial(gymnasium.make, environment.spec), environment, identity)


def environment_listing(make: Callable[[], Any], sample: Any, identity: TaskId) -> Listing:
    spec = getattr(sample, "spec", None)
    max_steps = (spec and spec.max_episode_steps) or DEFAULT_MAX_STEPS
    # Only Gymnasium's own are known to keep to their own generator.
    is_stock = type(getattr(sample, "unwrapped", sample)).__module__.startswith("gymnasium.")
    arena = PythonArena(make, _interface(sample), identity, max_steps, SLOTS if is_stock else 1)
    defaults: dict[str, Any] = dict(PYTHON_GAME)
    if spec and spec.reward_threshold is not None:
        goal = {"target": spec.reward_threshold, "certainty": CERTAINTY, "patience": PATIENCE}
        defaults |= goal | {"steps": STEPS_TO_A_THRESHOLD}
    return Listing(arena=arena, defaults=defaults)


def _interface(environment: Any) -> Interface:
    seen, acted = environment.observation_space, environment.action_space
    pieces = tuple(_pieces(seen, ()))
    is_flat = isinstance(seen, spaces.Box) and len(seen.shape) == 1
    observations = {
        "observations": [name for piece in pieces for name in _names(piece)],
        "pieces": () if is_flat else pieces,
    }
    if isinstance(acted, spaces.Discrete):
        first = int(acted.start)
        actions = [str(number) for number in range(first, first + int(acted.n))]
        return Interface.checked(observations | {"actions": actions, "first_action": first})
    if isinstance(acted, spaces.MultiDiscrete):
        controls = Controls(shape=acted.shape, choices=_choices(acted))
        actions = _names(Piece(choices=controls.choices), "action")
    elif isinstance(acted, spaces.Box) and np.issubdtype(acted.dtype, np.floating):
        limits = zip(acted.low.ravel().tolist(), acted.high.ravel().tolist(), strict=True)
        controls = Controls(shape=acted.shape, ranges=tuple(map(_range, limits)))
        actions = _names(Piece(numbers=len(controls.ranges)), "action")
    else:
        raise InputError(
            f"Actions must be Discrete, MultiDiscrete or a Box of floats, not {acted}."
        )
    return Interface.checked(observations | {"actions": actions, "controls": controls})


def _range(limits: tuple[float, float]) -> tuple[float | None, float | None]:
    low, high = (limit if abs(limit) < 1e30 else None for limit in limits)
    return low, high


def _pieces(space: Any, path: tuple[int | str, ...]) -> Iterator[Piece]:
    if isinstance(space, spaces.Dict):
        for key in sorted(space.spaces, key=str):  # Gymnasium's own order varies by version.
            yield from _pieces(space[key], (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, member in enumerate(space.spaces):
            yield from _pieces(member, (*path, index))
    elif isinstance(space, spaces.Box | spaces.MultiBinary):
        yield Piece(path=path, numbers=int(np.prod(space.shape)))
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        yield Piece(path=path, choices=_choices(space))
    else:
        raise InputError(
            f"Observations of type {type(space).__name__} are not supported. Wrap the environment "
            "to give Box, Discrete, MultiDiscrete, MultiBinary, Tuple or Dict."
        )


def _choices(space: Any) -> tuple[Choice, ...]:
    counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
    pairs = zip(np.ravel(space.start).tolist(), np.ravel(counts).tolist(), strict=True)
    return tuple(Choice(first=first, count=count) for first, count in pairs)


def _names(piece: Piece, root: str = "obs") -> list[str]:
    stem = ".".join(map(str, (root, *piece.path)))
    flags = [
        f"{stem}[{index}]={choice.first + offset}"
        for index, choice in enumerate(piece.choices)
        for offset in range(choice.count)
    ]
    return flags + [f"{stem}[{index}]" for index in range(piece.numbers)]
