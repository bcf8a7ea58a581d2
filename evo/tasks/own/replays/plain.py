"""The replay of a plain game, and which method draws it."""

import dis
import inspect
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from types import CodeType
from typing import Any

from evo.arenas.python_games import PlainEnvironment, PythonArena
from evo.arenas.scores import Context
from evo.policies.policy import Policy
from evo.recording.clips import Clip, Renderer
from evo.recording.pictures import drawn
from evo.support.signatures import signature_of
from evo.tasks.own.replays.clips import SCRIPTS
from evo.tasks.own.replays.python import python_clip

_RULES = ("__init__", "reset", "step", "action_masks")


def plain_renderer(kind: type) -> Renderer:
    return Renderer(SCRIPTS, partial(_render, bool(drawing_methods(kind))))


def _render(can_draw: bool, arena: PythonArena, policy: Policy, seed: int, _: Context) -> Clip:
    return python_clip(arena, policy, seed, take_picture=_picture if can_draw else None)


def _picture(environment: PlainEnvironment, step: int) -> str:
    game: Any = environment.game
    return drawn(game.draw, step)


def drawing_methods(kind: object) -> list[object]:
    """The `draw(self)` of a class and its bases. One that the rules call draws cards or lots."""
    draw = getattr(kind, "draw", None)
    if not (isinstance(kind, type) and inspect.isfunction(draw)):
        return []
    try:
        signature_of(draw).bind("self")
    except TypeError:
        return []
    reached, waiting = set(_RULES), list(_RULES)
    while waiting:
        name = waiting.pop()
        for member in _versions(kind, name):
            code = getattr(inspect.unwrap(getattr(member, "fget", member)), "__code__", None)
            if code and code.co_argcount:
                waiting += (found := set(_attributes_of(code.co_varnames[0], code)) - reached)
                reached |= found
    return [] if "draw" in reached else _versions(kind, "draw")


def _versions(kind: type, name: str) -> list[Any]:
    return [vars(base)[name] for base in kind.__mro__ if name in vars(base)]


def _attributes_of(variable: str, code: CodeType) -> Iterator[str]:
    steps = (own for own in dis.get_instructions(code) if own.opname != "EXTENDED_ARG")
    for before, instruction in pairwise(steps):
        # One instruction may load two variables.
        loaded = before.argval[-1:] if isinstance(before.argval, tuple) else (before.argval,)
        if instruction.opname == "LOAD_ATTR" and loaded == (variable,):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _attributes_of(variable, constant)
