"""What a task gives to a replay: frames cut from recorded states, and a script that draws them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from evo.arrays import Ints
from evo.policies.policy import Policy
from evo.task import Context


class Notes(NamedTuple):
    """What a player saw and chose in one kind of decision."""

    observations: tuple[str, ...]
    columns: tuple[str, ...]
    """With a shared scorer, the actions; each has an equally long stretch of the observations."""
    frames: Ints
    """In which each choice falls."""
    seen: NDArray[Any]
    actions: Ints


@dataclass(frozen=True)
class Take:
    """One player's game."""

    score: float
    tracks: Mapping[str, NDArray[Any]]
    """Numbers for each frame, which is their first axis."""
    props: Mapping[str, object] = field(default_factory=dict)
    """Anything else that the drawing needs, as JSON."""
    notes: Mapping[str, Notes] = field(default_factory=dict)

    @property
    def frames(self) -> int:
        return len(next(iter(self.tracks.values())))


class Stage(NamedTuple):
    script: Path
    """Defines `scene`; evo/studies/replay/player.js says how."""
    shoot: Callable[[Any, Policy, int, Context], Take]
    """From the arena, a player, a seed and the opponents."""
