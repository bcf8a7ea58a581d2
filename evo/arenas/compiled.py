"""The arena of a compiled game."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from evo.arenas.agreement import check_agreement
from evo.arenas.base import RANDOM, Arena
from evo.arenas.batch import Batch, EpisodeError
from evo.arenas.scores import Context, Scores, opponent_name
from evo.engine.checks.faults import Fault, explained
from evo.engine.episodes import ACTION, AGE, EPISODE
from evo.engine.one_by_one import Recorder
from evo.errors import InputError
from evo.game import Game, Scale, Tables
from evo.policies.compiled.layout import lay_out
from evo.policies.interface import Interface
from evo.policies.parts import Part
from evo.policies.policy import Policy, TaskId
from evo.recording.trajectories import DecisionLog, Trajectory
from evo.support.arrays import Floats, Floats32, Ints

LOG_ROWS, LOG_VALUES = 400_000, 25_000_000
CHECKED_EPISODES = 3


class CompiledArena(Arena):
    def __init__(self, game: Game, identity: TaskId | None = None, tables: Tables = None) -> None:
        """`tables` take the place of the game's own."""
        self.game, self._tables = game, game.tables if tables is None else tables
        self.id = identity or TaskId(name=game.name, version=game.version)
        self.interface = Interface.declared(game.observations, game.actions)
        self.decisions, self.seats, self.has_luck = game.decisions, game.seats, game.has_luck
        self.scripts = tuple(dict.fromkeys([*game.scripts, *[RANDOM] * game.checked]))
        self.meanings = game.meanings
        self._checked_on_card: set[bytes] = set()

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
        with self._explaining(batch := self._batch(parts, candidates, seeds, context)):
            return batch.on_threads(jobs)[0]

    def play_on_card(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        batch = self._batch(parts, candidates, seeds, context)
        if (shape := batch.layout.parts[0].tobytes()) not in self._checked_on_card:
            for index in np.linspace(0, batch.episodes - 1, CHECKED_EPISODES).astype(int):
                with self._explaining(episode := _episode_of(batch, index)):
                    check_agreement(episode)
            self._checked_on_card.add(shape)
        # Only the CPU can say where rules fail.
        return batch.on_card() or self.play_here(parts, candidates, seeds, context, 1)

    def record(self, policy: Policy, seeds: Ints, context: Context) -> DecisionLog:
        self.admit(policy)
        recorder = Recorder.of(self.game, min(LOG_VALUES // len(self.game.observations), LOG_ROWS))
        with self._explaining(
            batch := self._batch(policy.parts, policy.vector[None], seeds, context)
        ):
            return self._decision_log(recorder.decisions[: batch.on_threads(1, recorder)[1]])

    def trajectory(
        self, policy: Policy, seed: int, context: Context, most_steps: int | None = None
    ) -> Trajectory:
        """Of a longer episode than `most_steps`, only the end."""
        self.admit(policy)
        episode = self._batch(policy.parts, policy.vector[None], np.array([seed]), context)
        with self._explaining(episode):
            steps = episode.on_threads(1, Recorder.of(self.game))[0].steps
        first = max(steps - (most_steps or steps), 0)
        recorder = Recorder.of(self.game, steps - first, steps - first + 1, first)
        scores, noted = episode.on_threads(1, recorder)
        rows, seated = recorder.decisions[:noted], episode.seating[0].tolist()
        names = ["", *map(opponent_name, context.opponents)]
        return Trajectory(
            recorder.states,
            seated.index(0),
            rows[:, 0].astype(np.int64),
            self._decision_log(rows),
            float(scores.values[0, 0]),
            {seat: names[player] for seat, player in enumerate(seated) if player},
            first,
        )

    def _batch(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Batch:
        game, players = self.game, [parts, *(opponent.parts for opponent in context.opponents)]
        layout = lay_out(self.interface, players, list(game.decisions), self.scripts)
        episodes = candidates, seeds.astype(np.int64), self.seating(seeds, len(context.opponents))
        return Batch(game, self.id.name, self.tables, parts, layout, *episodes, context)

    @contextmanager
    def _explaining(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except EpisodeError as failure:
            fault = self._fault(_episode_of(batch, failure.trail[EPISODE]))
            raise explained(self.game, self.tables, fault) from None

    def _fault(self, episode: Batch) -> Fault:
        """Play a failing episode alone: to learn its step, and then for the state before it."""
        recorder, seed = Recorder.of(self.game, 0, 1, self.game.max_steps), episode.seeds.item()
        for _ in range(2):
            try:
                episode.on_threads(1, recorder)
            except EpisodeError as failure:
                error, trail, controls = failure.error, failure.trail.tolist(), failure.controls
            else:
                raise InputError(
                    f"{self.id.name} failed on seed {seed}, but not when that "
                    "episode was played again. Its rules must depend on the state alone."
                )
            if trail[AGE] >= 0:
                recorder = recorder._replace(first_step=trail[AGE])
        return Fault(error, seed, trail[AGE], trail[ACTION], controls, recorder.states[0])

    def _decision_log(self, rows: Floats32) -> DecisionLog:
        decisions, actions = rows[:, 1:3].T.astype(np.int64)
        seen, values = np.split(rows[:, 3:], [len(self.game.observations)], axis=1)
        controls = self.interface.controls
        outputs = controls.outputs_for(values) if controls else values
        return DecisionLog(decisions, seen, actions, outputs)


def _episode_of(batch: Batch, index: int) -> Batch:
    row, column = divmod(index, len(batch.seeds))
    seeds, seating = batch.seeds[[column]], batch.seating[[column]]
    return replace(batch, candidates=batch.candidates[[row]], seeds=seeds, seating=seating)
