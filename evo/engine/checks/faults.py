"""Find the line at which a checked game failed, by running the failed step again in Python."""

import sys
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evo.engine.checks.compile_errors import is_users, quoted_rule
from evo.engine.checks.emulation import as_python
from evo.engine.checks.guards import RuleError, needed_observations
from evo.engine.checks.passes import MAX_ROUNDS, EndlessLoopError
from evo.engine.checks.snapshot import python_copy
from evo.errors import InputError
from evo.game import Game, State, Tables
from evo.support.arrays import Floats32
from evo.support.user_code import quoted_line


class Fault(NamedTuple):
    error: Exception
    """As compiled code raised it."""
    seed: int
    age: int
    """The steps that went well; -1 in `reset`."""
    action: int
    """-1 if none had been chosen."""
    controls: Floats32
    state: np.void
    """Before the step."""


def explained(game: Game, tables: Tables, fault: Fault) -> InputError:
    steps = fault.age // (game.seats if game.simultaneous else 1)
    when = "in reset" if fault.age < 0 else f"in step {steps + 1:,}"
    cause = _cause(game, as_python(tables), fault)
    return InputError(f"{cause} This happened {when} of the episode with seed {fault.seed}.")


def _cause(game: Game, tables: Tables, fault: Fault) -> str:
    if isinstance(fault.error, EndlessLoopError):
        return f"{quoted_line(*fault.error.args)} The loop did not end in {MAX_ROUNDS:,} rounds."
    rules, state = python_copy(game), as_python(fault.state)
    seen = np.zeros(len(game.observations), np.float32).view(_Watched)
    seen.writers = np.full(len(seen), None)
    try:
        with np.errstate(all="ignore"):
            _step_again(game, rules, state, tables, seen, fault)
    except RuleError as error:
        if error.args[0] == "observe":
            return _about_observations(game, seen, rules["turn"](state, tables)[1])
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        for frame in reversed([frame for frame in frames if is_users(frame.filename)]):
            line = quoted_line(frame.filename, frame.lineno or 0)
            return f"{line} {_named(error if type(error) is type(fault.error) else fault.error)}"
    if isinstance(fault.error, RuleError):
        return f"{quoted_rule(game, fault.error.args[0])} {fault.error.args[1]}."
    rule = "reset" if fault.age < 0 else "observe" if fault.action < 0 else "step"
    return f"{quoted_rule(game, rule)}, or what it calls, raised {_named(fault.error)}"


def _step_again(
    game: Game,
    rules: Mapping[str, Callable[..., Any]],
    state: State,
    tables: Tables,
    seen: _Watched,
    fault: Fault,
) -> None:
    if fault.age < 0:
        state.seed = fault.seed
        rules["reset"](state, tables)
    rules["turn"](state, tables)
    rules["observe"](state, tables, seen)
    rules["forbid"](state, tables, np.ones(len(game.actions), np.bool_))
    if fault.action >= 0:
        rules["step"](state, tables, fault.controls if game.control_count else fault.action)
    room = [np.zeros_like(fault.controls)] * bool(game.control_count)
    for script in range(len(game.scripts)):
        rules["script"](state, tables, script, *room)


def _named(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".rstrip(": .") + "."


def _about_observations(game: Game, seen: _Watched, decision: int) -> str:
    index = np.flatnonzero(needed_observations(game)[decision] & ~np.isfinite(seen))[0]
    name = list(game.observations)[index]
    if seen.writers[index] is None:
        return f"{quoted_rule(game, 'observe')} left {name!r} unwritten."
    value = "NaN" if np.isnan(seen[index]) else "infinite"
    return f"{seen.writers[index]} The observation {name!r} is {value}."


class _Watched(np.ndarray[Any, Any]):
    """Observations that know which of the user's lines wrote each."""

    writers: Any = None

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if isinstance(part, _Watched) and self.writers is not None:
            part.writers = self.writers[index]
        return part

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        for frame, line in traceback.walk_stack(sys._getframe(1)):
            if frame.f_code is _step_again.__code__ or self.writers is None:
                return
            if is_users(frame.f_code.co_filename):
                self.writers[index] = quoted_line(frame.f_code.co_filename, line)
                return
