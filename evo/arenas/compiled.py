"""The arena of a compiled game: picks a kernel, lays out its arrays and runs it on threads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evo.arenas.base import RANDOM, Arena
from evo.arenas.kernel_choice import teams_for
from evo.arenas.scores import Context, Scores
from evo.compiling.cache import compile_by
from evo.compiling.simd import LANES
from evo.engine.checks.compile_errors import explaining_compile_errors
from evo.engine.checks.faults import Fault, explained
from evo.engine.episodes import ACTION, AGE, EPISODE, scratch_for
from evo.engine.lanes import lane_kernel
from evo.engine.one_by_one import Recorder, episode_kernel
from evo.errors import InputError
from evo.game import Game, Scale, Tables
from evo.parallel.workers import Workers
from evo.policies.compiled.layout import lay_out, padded, units_needed
from evo.policies.interface import Interface
from evo.policies.parts import Part
from evo.policies.policy import Policy, TaskId
from evo.recording.trajectories import DecisionLog, Trajectory
from evo.support.arrays import Floats, Floats32, Ints, aligned

SLACK = 4  # units that teams compute past a layer's end
LOG_ROWS, LOG_VALUES = 400_000, 25_000_000


@dataclass
class _Stumble(Exception):  # noqa: N818
    error: Exception
    trail: Ints
    controls: Floats32
    """The last ones, where one episode was played."""


class CompiledArena(Arena):
    def __init__(self, game: Game, identity: TaskId | None = None, tables: Tables = None) -> None:
        """`tables` take the place of the game's own."""
        self.game, self._tables = game, game.tables if tables is None else tables
        self.id = identity or TaskId(name=game.name, version=game.version)
        self.interface = Interface.declared(game.observations, game.actions)
        self.decisions, self.seats, self.has_luck = game.decisions, game.seats, game.has_luck
        self.scripts = tuple(dict.fromkeys([*game.scripts, *[RANDOM] * game.checked]))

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
        return self._decision_log(rows)

    def trajectory(
        self, policy: Policy, seed: int, context: Context, most_steps: int | None = None
    ) -> Trajectory:
        """Of a longer episode than `most_steps`, only the end."""
        self.admit(policy)
        episode = (policy.parts, policy.vector[None], np.array([seed]), context, 1)
        steps = self._run(*episode, log_rows=1)[0].steps
        first = max(steps - (most_steps or steps), 0)
        states = np.zeros(steps - first + 1, self.game.state_dtype)
        scores, rows = self._launch(*episode, steps - first, states, first)
        seat = int(self.seating(episode[2], len(context.opponents)).argmin())
        return Trajectory(
            states,
            seat,
            rows[:, 0].astype(np.int64),
            self._decision_log(rows),
            float(scores.values[0, 0]),
            first,
        )

    def _run(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
        log_rows: int = 0,
    ) -> tuple[Scores, Floats32]:
        """The scores, and the rows of the decision log."""
        try:
            return self._launch(parts, candidates, seeds, context, jobs, log_rows, None)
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
                error, trail, controls = stumble.error, stumble.trail.tolist(), stumble.controls
            else:
                raise InputError(
                    f"{self.id.name} failed on seed {episode[2].item()}, but not when that "
                    "episode was played again. Its rules must depend on the state alone."
                )
            age = trail[AGE] if trail[AGE] >= 0 else age
        return Fault(error, episode[2].item(), trail[AGE], trail[ACTION], controls, state[0])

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
        layout = lay_out(self.interface, players, list(game.decisions), self.scripts)
        episodes = len(candidates) * len(seeds)
        results = np.zeros((episodes, len(game.results)), game.result_type)
        steps, queue = np.zeros(episodes, np.int64), np.zeros(1, np.int64)
        shared = (self.tables, layout, padded(candidates), seeds.astype(np.int64), queue)
        noted, controls = 0, np.zeros(0, np.float32)
        decision_log = np.empty(
            (log_rows, 3 + len(game.observations) + game.control_count), np.float32
        )
        out = results.view(np.float32), steps
        is_watched = log_rows or trajectory is not None

        if (teams := teams_for(game, parts, len(seeds))) and not (is_watched or context.noise):
            kernel, most_threads = lane_kernel(game), -(-episodes // LANES)

            units = (units_needed(layout) + SLACK) * LANES

            def play(trail: Ints) -> None:
                weights = aligned((candidates.shape[1] + SLACK) * teams)
                kernel(*shared, teams, weights, aligned(units), *out, trail)
        else:
            kernel, most_threads = episode_kernel(game), episodes
            opponents = padded([opponent.vector for opponent in context.opponents])
            trajectory = np.zeros(0, game.state_dtype) if trajectory is None else trajectory
            seating = self.seating(seeds, len(context.opponents))
            recorder = Recorder(decision_log, trajectory, int(trajectory_from))
            table = (opponents, seating, context.noise, context.opening, recorder)

            def play(trail: Ints) -> None:
                nonlocal noted, controls
                room, scratch = np.empty(1, game.state_dtype), scratch_for(game, layout)
                controls = scratch.controls
                noted = kernel(*shared, *table, room, scratch, *out, trail)

        def work() -> None:
            trail = np.zeros(32, np.int64)  # long enough to share no cache line with another's
            try:
                play(trail)
            except Exception as error:
                if not (game.checked and kernel.signatures):
                    raise
                queue[0] = episodes
                raise _Stumble(error, trail, controls) from None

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

    def _decision_log(self, rows: Floats32) -> DecisionLog:
        decisions, actions = rows[:, 1:3].T.astype(np.int64)
        seen, values = np.split(rows[:, 3:], [len(self.game.observations)], axis=1)
        controls = self.interface.controls
        outputs = controls.outputs_for(values) if controls else values
        return DecisionLog(decisions, seen, actions, outputs)
