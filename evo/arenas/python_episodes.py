"""One episode of a game that is stepped in Python, with a check on all that the game returns."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from evo.errors import InputError
from evo.policies.interface import Interface
from evo.support.arrays import Flags, Floats32
from evo.support.randomness import seed_globals
from evo.support.user_code import as_number, blame, shown

MASK = "action_mask"


class Environment(Protocol):
    """The part of Gymnasium's interface that is used."""

    def reset(self, *, seed: int) -> tuple[Any, Any]: ...
    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Any]: ...


class NotFiniteError(Exception):
    """Thrown into an episode by its player, which can test many observations at once."""


class Outcome(NamedTuple):
    score: float
    steps: int
    is_cut: bool
    last_seen: bytes

    def matches(self, other: Outcome) -> bool:
        return self[1:] == other[1:] and np.array_equal(self.score, other.score, equal_nan=True)


@dataclass(frozen=True)
class Episodes:
    task: str
    interface: Interface
    max_steps: int
    seeds_globals: bool

    def play(
        self, environment: Environment, seed: int, seen: Floats32, legal: Flags
    ) -> Generator[bool, Any, Outcome]:
        """Writes each observation to `seen` and its mask to `legal`, and waits for an action."""
        step, score, age = environment.step, 0.0, 0
        # Such an array is copied as it is, since `encode` would add a tenth to a step of CartPole.
        flat_shape = None if self.interface.pieces else seen.shape
        try:
            if self.seeds_globals:
                seed_globals(seed)
            result: Any = environment.reset(seed=seed)
            if not isinstance(result, tuple | list) or len(result) != 2 or not _is_info(result[1]):
                raise InputError(f"reset must return (observation, info), not {shown(result)}.")
            observation, info = result
            own_mask = _mask_method(environment) if self.seeds_globals else None
            is_masked = True
            while age < self.max_steps:
                if type(observation) is np.ndarray and observation.shape == flat_shape:
                    seen[...] = observation
                else:
                    self._encode(observation, seen)
                if is_masked or (info and MASK in info):
                    is_masked = self._mask(own_mask, info, legal)
                action = yield True
                age += 1
                result = step(action)
                try:
                    observation, reward, terminated, truncated, info = result
                except TypeError, ValueError:
                    raise InputError(
                        "step must return (observation, reward, terminated, truncated, info), "
                        f"not {shown(result)}."
                    ) from None
                score += reward if type(reward) is float else as_number(reward, "reward")
                if terminated or truncated:
                    _check_ending(terminated or truncated)
                    return Outcome(score, age, False, seen.tobytes())
        except NotFiniteError:
            blame(InputError(f"{_moment(age)}: {self._not_finite(seen)}"), self.task, seed)
        except InputError as error:
            blame(InputError(f"{_moment(age)}: {error}"), self.task, seed)
        except (Exception, SystemExit) as error:
            blame(error, self.task, seed)
        return Outcome(score, age, True, seen.tobytes())

    def _encode(self, observation: Any, seen: Floats32) -> None:
        try:
            self.interface.encode(observation, seen)
        except InputError as error:
            raise InputError(f"{error} Return what the game declares.") from None
        except LookupError, TypeError, ValueError:
            raise InputError(
                f"The observation {shown(observation)} is not of the form that the game declares. "
                f"Return its {len(seen)} values."
            ) from None

    def _mask(self, own_mask: Callable[[], Any] | None, info: Any, legal: Flags) -> bool:
        """Returns whether there is one."""
        mask = info.get(MASK) if info else None
        if mask is None and own_mask:
            mask = own_mask()
        controls = self.interface.controls
        is_masked = mask is not None and not (controls and controls.ranges)
        legal[:] = self.interface.legal_flags(mask) if is_masked else True
        return is_masked or own_mask is not None

    def _not_finite(self, seen: Floats32) -> str:
        index = int(np.isfinite(seen).argmin())
        fault = "missing or NaN" if np.isnan(seen[index]) else "infinite, or too large for float32"
        name = self.interface.observations[index]
        return f"The observation {name!r} is {fault}. Give a finite number."


def _check_ending(over: object) -> None:
    """These are true by accident: an uncalled method, or a value in the wrong place."""
    if callable(over) or isinstance(over, Mapping) or (isinstance(over, float) and over != 1):
        raise InputError(f"Whether the game is over must be True or False, not {shown(over)}.")


def _is_info(info: object) -> bool:
    return info is None or isinstance(info, Mapping)


def _mask_method(environment: Any) -> Callable[[], Any] | None:
    """`action_masks`, as a method or an attribute, on the environment or within its wrappers."""
    while environment is not None:
        if (masks := getattr(environment, "action_masks", None)) is not None:
            return masks if callable(masks) else partial(getattr, environment, "action_masks")
        environment = getattr(environment, "env", None)
    return None


def _moment(age: int) -> str:
    return f"At step {age}" if age else "At step 0, the reset"
