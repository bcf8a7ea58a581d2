"""What a task gives to a replay: frames made of recorded states, and a script that draws them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from evo.policies.interface import Interface
from evo.policies.policy import Policy
from evo.recording.trajectories import Trajectory
from evo.support.arrays import Ints


class Notes(NamedTuple):
    """What a player saw and chose in one kind of decision."""

    observations: tuple[str, ...]
    columns: tuple[str, ...]
    """With a shared scorer, the actions; each has an equally long stretch of the observations."""
    frames: Ints
    """In which each choice falls."""
    seen: NDArray[Any]
    actions: NDArray[Any]
    """Indices, or a column of values for each of the `controls`."""
    controls: tuple[str, ...] = ()


def control_names(interface: Interface) -> tuple[str, ...]:
    """Of the entries of an action that is an array."""
    if not (controls := interface.controls):
        return ()
    return tuple(f"action[{at}]" for at in range(len(controls.choices))) or interface.actions


class Passage(NamedTuple):
    """One frame in words, which the page shows as text."""

    heading: str
    events: Sequence[str] = ()
    """What led to this frame, in the order in which it happened."""
    standing: Sequence[str] = ()
    """What the picture shows, for a screen on which it is small."""
    choices: Mapping[str, str] = {}
    """What actions stand for just now, such as a card for a slot; nothing for an empty slot."""


@dataclass(frozen=True)
class Clip:
    """One player's game."""

    score: float
    tracks: Mapping[str, NDArray[Any]]
    """Numbers for each frame, which is their first axis."""
    props: Mapping[str, object] = field(default_factory=dict)
    """Anything else that the drawing needs, as JSON."""
    notes: Mapping[str, Notes] = field(default_factory=dict)
    first: int = 0
    """The frame at which the tracks and the pictures begin."""
    pictures: Sequence[str] = ()
    """One for each frame, if any; see pictures.py."""
    remarks: tuple[str, ...] = ()
    """What the viewer should know."""
    story: Sequence[Passage] = ()
    """One for each frame, if any."""
    result: str = ""
    """How the game ended, as the words that follow "NAME scores 5 and"."""

    @property
    def frames(self) -> int:
        return self.first + len(next(iter(self.tracks.values())))


class Renderer(NamedTuple):
    script: Path
    """Defines `scene`; evo/reports/replay/player.js says how. A folder stands for its scripts."""
    render: Callable[[Any, Policy, int, Any], Clip]
    """From the arena, a player, a seed and the opponents."""
    render_for_runs: Callable[[Any, Policy, int, Any], Clip] | None = None
    """A quicker one, for the replay that each run leaves."""


class Frames(NamedTuple):
    steps: Ints
    """The step before which each frame is taken; it may repeat."""
    tracks: Mapping[str, NDArray[Any]]
    props: Mapping[str, object]
    story: Sequence[Passage] = ()
    result: str = ""


def seated_result(trajectory: Trajectory) -> str:
    """Who won, as `Scores.wins` counts it."""
    last, rivals = trajectory.states[-1], trajectory.rivals
    wins = last["win_rate" if "win_rate" in last.dtype.names else "score"] > 0
    winners = [name for seat, name in rivals.items() if wins[seat]]
    others = " and ".join(dict.fromkeys(winners or rivals.values()))
    if wins[trajectory.seat]:
        return f"plays against {others}" if winners else f"wins against {others}"
    return f"loses to {others}" if winners else f"ends without a winner against {others}"
