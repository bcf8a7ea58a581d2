"""Gymnasium's environments as tasks."""

import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from evo.arenas.python_games import PythonArena
from evo.errors import InputError
from evo.policies.interface import Choice, Controls, Interface, NumberType, Piece
from evo.policies.parts import MAX_PARAMETERS
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.support.extras import needing_extra
from evo.support.fingerprint import fingerprint
from evo.support.randomness import borrowed_globals
from evo.support.user_code import exit_as_failure, shown
from evo.tasks.own.defaults import LIMIT_OPTION, PYTHON_GAME
from evo.tasks.own.replays.environments import environment_renderer

with needing_extra("gym"):
    import gymnasium
    from gymnasium import spaces
    from gymnasium.envs.registration import load_env_creator

SLOTS = 32
STEPS_TO_A_THRESHOLD = 20_000_000
STEPS_WHERE_CHEAP = 8_000_000
CERTAINTY = 3.0
_CHEAP_KINDS = ("gymnasium.envs.classic_control", "gymnasium.envs.toy_text")
_COSMETIC = ("render_mode", "disable_env_checker")


def define(name: str, options: Mapping[str, Any]) -> TaskDefinition:
    identity = TaskId.checked({"name": name, "options": dict(options)}, "option")
    make: Callable[..., Any] = partial(gymnasium.make, disable_env_checker=True, **options)
    if ":" in (environment_id := name.removeprefix("gym:")) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    with borrowed_globals(), exit_as_failure(name):
        try:
            sample = make(environment_id)
        except Exception as error:  # Environments refuse bad arguments in every way.
            reason = " ".join(str(error).split())
            raise InputError(f"Cannot make {name}: {type(error).__name__}: {reason}") from None
    # A worker's registry lacks what the user's script has registered, so it gets the entry. The
    # sample's own spec will not do: it lists the entry point's wrappers, which cannot be rebuilt.
    assert sample.unwrapped.spec
    entry = gymnasium.spec(sample.unwrapped.spec.id)
    if ":" in environment_id:  # The user's own, which may be edited.
        point = entry.entry_point
        creator = load_env_creator(point) if isinstance(point, str) else point
        source = fingerprint(creator, entry.kwargs, entry.max_episode_steps)
        identity = identity.replace(source=source)
    maker = None if entry.additional_wrappers else entry.entry_point
    arena = environment_arena(partial(make, entry), sample, identity, None, maker)
    is_cheap = isinstance(maker, str) and maker.startswith(_CHEAP_KINDS)
    defaults = PYTHON_GAME | ({"steps": STEPS_WHERE_CHEAP} if is_cheap else {})
    plain = TaskDefinition(arena=arena, defaults=defaults, renderer=environment_renderer(sample))
    if entry.reward_threshold is None:
        return plain
    registered = {**entry.kwargs, LIMIT_OPTION: entry.max_episode_steps}
    changed = [
        key
        for key, value in options.items()
        if key not in _COSMETIC and repr(value) != repr(registered.get(key))
    ]
    if changed:
        remark = (
            f"The reward threshold of {entry.reward_threshold:g} was no target, since it holds for "
            f"another {changed[0]}. --target sets one."
        )
        return replace(plain, remark=remark)
    goal = {"target": entry.reward_threshold, "certainty": CERTAINTY}
    return replace(plain, defaults=PYTHON_GAME | goal | {"steps": STEPS_TO_A_THRESHOLD})


def environment_arena(
    make: Callable[[], Any], sample: Any, identity: TaskId, max_steps: int | None, maker: object
) -> PythonArena:
    """`maker` is the class or the entry point that `make` calls."""
    if isinstance(sample, gymnasium.vector.VectorEnv):
        raise InputError("A vector environment is not supported. Give a single one.")
    max_steps = max_steps or getattr(getattr(sample, "spec", None), LIMIT_OPTION, None)
    # Only Gymnasium's own are known to keep to their own generator, and to reset in full.
    module = maker if isinstance(maker, str) else getattr(maker, "__module__", "")
    slots = SLOTS if module.startswith("gymnasium.") else 1
    return PythonArena(make, _interface(sample), identity, max_steps, slots)


def _interface(environment: Any) -> Interface:
    seen, acted = environment.observation_space, getattr(environment, "action_space", None)
    pieces = tuple(piece for piece in _pieces(seen, ()) if piece.width)
    _check_count("observations", sum(piece.width for piece in pieces))
    is_flat = isinstance(seen, spaces.Box) and len(seen.shape) == 1
    observations = {
        "observations": [name for piece in pieces for name in _names(piece)],
        "pieces": () if is_flat else pieces,
    }
    if isinstance(acted, spaces.Discrete):
        _check_count("actions", int(acted.n))
        first = int(acted.start)
        actions = [str(number) for number in range(first, first + int(acted.n))]
        return Interface.checked(observations | {"actions": actions, "first_action": first})
    if isinstance(acted, spaces.MultiDiscrete):
        _check_count("actions", int(acted.nvec.sum()))
        controls = Controls(shape=acted.shape, choices=_choices(acted), dtype=_dtype(acted))
        actions = _names(Piece(choices=controls.choices), "action")
    elif isinstance(acted, spaces.Box) and np.issubdtype(acted.dtype, np.floating):
        _check_count("actions", acted.low.size)
        limits = zip(acted.low.ravel().tolist(), acted.high.ravel().tolist(), strict=True)
        controls = Controls(
            shape=acted.shape, ranges=tuple(map(_range, limits)), dtype=_dtype(acted)
        )
        actions = _names(Piece(numbers=len(controls.ranges)), "action")
    else:
        raise InputError(
            f"Actions of type {type(acted).__name__} ({getattr(acted, 'dtype', None) or 'mixed'}) "
            "are not supported. Wrap the environment to take Gymnasium's Discrete, MultiDiscrete "
            "or Box of floats."
        )
    return Interface.checked(observations | {"actions": actions, "controls": controls})


def _check_count(what: str, count: int) -> None:
    if not 1 <= count <= MAX_PARAMETERS:
        raise InputError(
            f"The environment has {count:,} {what}, and a policy takes 1 to {MAX_PARAMETERS:,}. "
            "Wrap it to give such a number."
        )


def _dtype(space: Any) -> Any:
    return space.dtype.name if space.dtype.name in get_args(NumberType.__value__) else None


def _range(limits: tuple[float, float]) -> tuple[float | None, float | None]:
    low, high = (limit if abs(limit) < 1e30 else None for limit in limits)
    return low, high


def _pieces(space: Any, path: tuple[int | str, ...]) -> Iterator[Piece]:
    if isinstance(space, spaces.Dict):
        for key in sorted(space.spaces, key=str):  # Gymnasium's own order varies by version.
            if not isinstance(key, int | str):
                raise InputError(f"The observation key {shown(key)} must be text or a number.")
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
