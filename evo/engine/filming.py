"""Cut a compiled game's film into the frames of a replay."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from evo.arrays import Ints
from evo.engine.rollout import CompiledArena, Film
from evo.policies.parts import Network, Reader
from evo.policies.policy import Policy
from evo.staging import Notes, Stage, Take
from evo.task import Context


class Cut(NamedTuple):
    steps: Ints
    """The step before which each frame is taken; it may repeat."""
    tracks: Mapping[str, NDArray[Any]]
    props: Mapping[str, object]


def duel_result(film: Film) -> str:
    wins = film.states["win_rate"][-1]
    return "Victory" if wins[film.seat] else "Defeat" if wins.any() else "Undecided"


def stage_for(script: Path, cut: Callable[[Film], Cut]) -> Stage:
    def shoot(arena: CompiledArena, policy: Policy, seed: int, context: Context) -> Take:
        film = arena.film(policy, seed, context)
        steps, tracks, props = cut(film)
        frames, notes = steps.searchsorted(film.steps, "right") - 1, {}
        for index, (name, decision) in enumerate(arena.decisions.items()):
            part, rows = policy.parts[name], film.diary.decisions == index
            names, is_shared = decision.observations, decision.shared
            if isinstance(part, Reader):
                names, is_shared = part.observations, isinstance(part, Network) and part.shared
            seen = film.diary.seen[rows][:, list(map(arena.interface.observations.index, names))]
            columns = getattr(part, "actions", decision.actions) * is_shared
            notes[name] = Notes(names, columns, frames[rows], seen, film.diary.actions[rows])
        return Take(float(film.scores.values[0, 0]), tracks, props, notes)

    return Stage(script, shoot)
