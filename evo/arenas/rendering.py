"""From the trajectory of a compiled game to the clip of its replay."""

from collections.abc import Callable
from pathlib import Path

from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.policies.parts import Network, Reader
from evo.policies.policy import Policy
from evo.recording.clips import Clip, Frames, Notes, Renderer, control_names
from evo.recording.trajectories import Trajectory
from evo.support.arrays import Ints


def renderer_for(script: Path, to_frames: Callable[[Trajectory], Frames]) -> Renderer:
    def render(arena: CompiledArena, policy: Policy, seed: int, context: Context) -> Clip:
        trajectory = arena.trajectory(policy, seed, context)
        steps, tracks, props, story, result = to_frames(trajectory)
        frames = steps.searchsorted(trajectory.steps, "right") - 1
        notes = notes_of(arena, policy, trajectory, frames)
        return Clip(trajectory.score, tracks, props, notes, story=story, result=result)

    return Renderer(script, render)


def notes_of(
    arena: CompiledArena, policy: Policy, trajectory: Trajectory, frames: Ints
) -> dict[str, Notes]:
    """`frames` has the frame of each row of the decision log."""
    interface, log, notes = arena.interface, trajectory.decision_log, {}
    places = {name: place for place, name in enumerate(interface.observations)}
    actions = interface.controls.decode(log.outputs) if interface.controls else log.actions
    for index, (name, decision) in enumerate(arena.decisions.items()):
        part, rows = policy.parts[name], log.decisions == index
        names, is_shared = decision.observations, decision.shared
        if isinstance(part, Reader):
            names, is_shared = part.observations, isinstance(part, Network) and part.shared
        seen = log.seen[rows][:, [places[own] for own in names]]
        columns = getattr(part, "actions", decision.actions) * is_shared
        notes[name] = Notes(
            names, columns, frames[rows], seen, actions[rows], control_names(interface)
        )
    return notes
