"""The arena of a compiled game: picks a kernel, lays out its arrays and runs it on threads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evo.arenas.base import Arena
from evo.arenas.kernel_choice import teams_for
from evo.arenas.scores import Context, Scores
from evo.compiling.cache import compile_by
from evo.compiling.simd import LANES
from evo.engine.checks.compile_errors import explaining_compile_errors
from evo.engine.checks.faults import Fault, explained
from evo.engine.episodes import ACTION, AGE, EPISODE
from evo.engine.lanes import lane_kernel
from evo.engine.one_by_one import Recorder, episode_kernel
from evo.errors import InputError
from evo.game import Game, Scale, Tables
from evo.parallel.workers import Workers
from evo.policies.compiled.layout import lay_out, padded, units_needed
from evo.policies.interface import Interface
from evo.policies.parts import Network, Part, Reader
from evo.policies.policy import Policy, TaskId
from evo.recording.clips import Clip, Frames, Notes, Renderer
from evo.recording.trajectories import DecisionLog, Trajectory
from evo.support.arrays import Floats, Floats32, Ints

SLACK = 4  # units that teams compute past a layer's end
LOG_ROWS, LOG_VALUES = 400_000, 25_000_000


@dataclass
class _Stumble(Exception):  # noqa: N818
    error: Exception
    trail: Ints


class CompiledArena(Arena):
    def __init__(self, game: Game, identity: TaskId | None = None, tables: Tables = None) -> None:
        """`tables` take the place of the game's own."""
        self.game, self._tables = game, game.tables if tables is None else tables
        self.id = identity or TaskId(name=game.name, version=game.version)
        self.interface = Interface(observations=tuple(game.observations), actions=game.actions)
        self.decisions, self.scripts, self.seats = game.decisions, game.scripts, game.seats

    @property
    def tables(self) -> Tables:
        return self._tables

    @property
    def scales(self) -> Mapping[str, Scale]:
        return self.game.observations

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        blank = np.zeros((1, sum(part.size for part in parts.values())))
        self.play_here(parts, blank, np.zeros(0, np.int64), context, 1)

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        return self._run(parts, candidates, seeds, context, jobs)[0]

    def record(self, policy: Policy, seeds: Ints, context: Context) -> DecisionLog:
        self.admit(policy)
        room = min(LOG_VALUES // len(self.game.observations), LOG_ROWS)
        rows = self._run(policy.parts, policy.vector[None], seeds, context, 1, room)[1]
        return _decision_log(rows)

    def trajectory(self, policy: Policy, seed: int, context: Context) -> Trajectory:
        self.admit(policy)
        episode = (policy.parts, policy.vector[None], np.array([seed]), context, 1)
        steps = self._run(*episode, log_rows=1)[0].steps
        states = np.zeros(steps + 1, self.game.state_dtype)
        scores, rows = self._run(*episode, steps, states)
        seat = int(self.seating(episode[2], len(context.opponents)).argmin())
        return Trajectory(
            states,
            seat,
            rows[:, 0].astype(np.int64),
            _decision_log(rows),
            float(scores.values[0, 0]),
        )

    def _run(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
        log_rows: int = 0,
        trajectory: NDArray[np.void] | None = None,
    ) -> tuple[Scores, Floats32]:
        """The scores, and the rows of the decision log."""
        try:
            return self._launch(parts, candidates, seeds, context, jobs, log_rows, trajectory)
        except _Stumble as stumble:
            candidate, column = divmod(stumble.trail[EPISODE], len(seeds))
            episode = (parts, candidates[[candidate]], seeds[[column]], context)
        raise explained(self.game, self.tables, self._fault(episode))

    def _fault(self, episode: tuple[Mapping[str, Part], Floats, Ints, Context]) -> Fault:
        """Play a failing episode alone: to learn its step, and then for the state before it."""
        state, age = np.zeros(1, self.game.state_dtype), self.game.max_steps
        for _ in range(2):
            try:
                self._launch(*episode, 1, 0, state, age)
            except _Stumble as stumble:
                error, trail = stumble.error, stumble.trail.tolist()
            else:
                raise InputError(
                    f"{self.id.name} failed on seed {episode[2].item()}, but not when that "
                    "episode was played again. Its rules must depend on the state alone."
                )
            age = trail[AGE] if trail[AGE] >= 0 else age
        return Fault(error, episode[2].item(), trail[AGE], trail[ACTION], state[0])

    def _launch(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
        log_rows: int,
        trajectory: NDArray[np.void] | None,
        trajectory_from: int = 0,
    ) -> tuple[Scores, Floats32]:
        game, players = self.game, [parts, *(opponent.parts for opponent in context.opponents)]
        layout = lay_out(self.interface, players, list(game.decisions), game.scripts)
        episodes = len(candidates) * len(seeds)
        results = np.zeros((episodes, len(game.results)), game.result_type)
        steps, queue = np.zeros(episodes, np.int64), np.zeros(1, np.int64)
        shared = (self.tables, layout, padded(candidates), seeds.astype(np.int64), queue)
        units, noted = units_needed(layout), 0
        decision_log = np.empty((log_rows, 3 + len(game.observations)), np.float32)
        out = results.view(np.float32), steps
        is_watched = log_rows or trajectory is not None

        if (teams := self._teams(parts, len(seeds))) and not (is_watched or context.noise):
            kernel, most_threads = lane_kernel(game), -(-episodes // LANES)

            def play(trail: Ints) -> None:
                weights = _aligned((candidates.shape[1] + SLACK) * teams)
                kernel(*shared, teams, weights, _aligned((units + SLACK) * LANES), *out, trail)
        else:
            kernel, most_threads = episode_kernel(game), episodes
            opponents = padded([opponent.vector for opponent in context.opponents])
            trajectory = np.zeros(0, game.state_dtype) if trajectory is None else trajectory
            seating = self.seating(seeds, len(context.opponents))
            recorder = Recorder(decision_log, trajectory, int(trajectory_from))
            table = (opponents, seating, context.noise, recorder)

            def play(trail: Ints) -> None:
                nonlocal noted
                room = np.empty(1, game.state_dtype)
                noted = kernel(*shared, *table, room, _aligned(units + LANES), *out, trail)

        def work() -> None:
            trail = np.zeros(32, np.int64)  # long enough to share no cache line with another's
            try:
                play(trail)
            except Exception as error:
                if not (game.checked and kernel.signatures):
                    raise
                queue[0] = episodes
                raise _Stumble(error, trail) from None

        if not kernel.signatures:
            queue[0] = episodes
            with explaining_compile_errors(game):
                compile_by(work, self.id.name)
            queue[0] = 0
        try:
            Workers(jobs).on_threads(work, most_threads)
        finally:
            queue[0] = episodes  # After Ctrl-C, the threads take no more.
        shape = (len(game.results), len(candidates), len(seeds))
        by_result = results.T.reshape(shape).astype(np.float64, order="C")
        metrics = dict(zip(game.metrics, by_result[1:], strict=True))
        return Scores(by_result[0], int(steps.sum()), metrics), decision_log[:noted]

    def _teams(self, parts: Mapping[str, Part], seeds: int) -> int:
        """How many candidates play side by side in lanes; 0 if lanes do not suit."""
        return teams_for(self.game, parts, seeds)


def _decision_log(rows: Floats32) -> DecisionLog:
    decisions, actions = rows[:, 1:3].T.astype(np.int64)
    return DecisionLog(decisions, rows[:, 3:], actions, rows[:, :0])


def _aligned(size: int) -> Floats32:
    """Memory that starts on a cache line: a vector load across two costs double."""
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size]


def renderer_for(script: Path, to_frames: Callable[[Trajectory], Frames]) -> Renderer:
    def render(arena: CompiledArena, policy: Policy, seed: int, context: Context) -> Clip:
        trajectory = arena.trajectory(policy, seed, context)
        steps, tracks, props = to_frames(trajectory)
        frames, notes = steps.searchsorted(trajectory.steps, "right") - 1, {}
        for index, (name, decision) in enumerate(arena.decisions.items()):
            part, rows = policy.parts[name], trajectory.decision_log.decisions == index
            names, is_shared = decision.observations, decision.shared
            if isinstance(part, Reader):
                names, is_shared = part.observations, isinstance(part, Network) and part.shared
            seen = trajectory.decision_log.seen[rows][
                :, list(map(arena.interface.observations.index, names))
            ]
            columns = getattr(part, "actions", decision.actions) * is_shared
            notes[name] = Notes(
                names, columns, frames[rows], seen, trajectory.decision_log.actions[rows]
            )
        return Clip(trajectory.score, tracks, props, notes)

    return Renderer(script, render)
