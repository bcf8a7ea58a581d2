"""A batch of a compiled game's episodes, laid out for a kernel and run on threads or on a card."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from evo.arenas.kernel_choice import teams_for
from evo.arenas.scores import Context, Scores
from evo.card.arguments import Fixed, Held, Output, Own, Rows
from evo.card.launching import launch
from evo.compiling.cache import Kernel, compile_by
from evo.compiling.simd import LANES
from evo.engine.checks.compile_errors import explaining_compile_errors
from evo.engine.episodes import scratch_for
from evo.engine.lanes import lane_kernel
from evo.engine.one_by_one import MOST_STATE_BYTES_ON_STACK, Recorder, episode_kernel
from evo.errors import InputError
from evo.game import Game, Tables
from evo.parallel.workers import Workers
from evo.policies.compiled.layout import Layout, padded, units_needed
from evo.policies.parts import Part
from evo.support.arrays import Floats, Floats32, Ints, aligned

SLACK = 4  # units that teams compute past a layer's end
TRAIL = 32  # long enough to share no cache line with another thread's
MOST_PARAMETERS_HELD = 140  # A card's thread has 255 registers.


@dataclass
class EpisodeError(Exception):
    """A user's rules raised."""

    error: Exception
    trail: Ints
    controls: Floats32
    """The last ones, where one episode was played."""


@dataclass(frozen=True)
class Batch:
    """Each candidate is to play each seed."""

    game: Game
    name: str
    tables: Tables
    parts: Mapping[str, Part]
    layout: Layout
    candidates: Floats
    seeds: Ints
    seating: Ints
    context: Context

    @property
    def episodes(self) -> int:
        return len(self.candidates) * len(self.seeds)

    def on_threads(self, jobs: int, recorder: Recorder | None = None) -> tuple[Scores, int]:
        """The scores, and the number of decisions that were recorded."""
        game, layout, episodes, context = self.game, self.layout, self.episodes, self.context
        out, queue = self._blank_results(), np.zeros(1, np.int64)
        shared = (self.tables, layout, padded(self.candidates), self.seeds, queue)
        noted, controls = 0, np.zeros(0, np.float32)

        teams = teams_for(game, self.parts, len(self.seeds))
        if teams and not (recorder or context.noise):
            kernel, most_threads = lane_kernel(game), -(-episodes // LANES)
            units = (units_needed(layout) + SLACK) * LANES

            def play(trail: Ints) -> None:
                weights = aligned((self.candidates.shape[1] + SLACK) * teams)
                kernel(*shared, teams, weights, aligned(units), *out, trail)
        else:
            kernel, most_threads = episode_kernel(game), episodes
            table = (self._opponents(), self.seating, context.noise, context.opening)
            watch = recorder or Recorder.of(game)

            def play(trail: Ints) -> None:
                nonlocal noted, controls
                room, scratch = np.empty(1, game.state_dtype), scratch_for(game, layout)
                controls = scratch.controls
                noted = kernel(*shared, *table, watch, room, scratch, *out, trail)

        def work() -> None:
            trail = np.zeros(TRAIL, np.int64)
            try:
                play(trail)
            except Exception as error:
                if not (game.checked and kernel.signatures):
                    raise
                queue[0] = episodes
                raise EpisodeError(error, trail, controls) from None

        if not kernel.signatures:
            queue[0] = episodes
            with explaining_compile_errors(game):
                compile_by(work, self.name)
            queue[0] = 0
        try:
            Workers(jobs).on_threads(work, most_threads)
        finally:
            queue[0] = episodes  # After Ctrl-C, the threads take no more.
        return self._scores(*out), noted

    def on_card(self, recorder: Recorder | None = None) -> Scores | None:
        """None if the rules raised."""
        game, context, (results, steps) = self.game, self.context, self._blank_results()
        if (size := game.state_dtype.itemsize) > MOST_STATE_BYTES_ON_STACK:
            raise InputError(
                f"The state of {self.name} takes {size:,} bytes, and a card takes up to "
                f"{MOST_STATE_BYTES_ON_STACK:,}. Use --device cpu."
            )
        watch, scratch = recorder or Recorder.of(game), scratch_for(game, self.layout)
        logs: dict[str, Any] = {
            name: Output(getattr(watch, name)) for name in ("decisions", "states", "outputs")
        }
        players: tuple[object, ...]
        chance: tuple[object, ...]
        if game.seats == 1:
            rows = Held if self.candidates.shape[1] <= MOST_PARAMETERS_HELD else Rows
            players, chance = (Fixed(self.layout), rows(self.candidates)), (Fixed(0.0), Fixed(0))
        else:  # Opponents change from epoch to epoch, and these games take long to compile.
            players = self.layout, self.candidates.astype(np.float32, order="C")
            chance = context.noise, context.opening
            scratch = scratch._replace(units=aligned(1 << len(scratch.units).bit_length()))
        arguments = (
            *(self.tables, *players, self.seeds, Output(np.zeros(1, np.int64))),
            *(self._opponents(), self.seating, *chance, watch._replace(**logs)),
            *(Own(np.empty(0, game.state_dtype)), Own(scratch), Output(results), Output(steps)),
            Own(np.zeros(TRAIL, np.int64)),
        )
        is_sound = launch(_recipe(game), arguments, self.episodes, self.name)
        return self._scores(results, steps) if is_sound else None

    def _opponents(self) -> Floats32:
        return padded([opponent.vector for opponent in self.context.opponents])

    def _blank_results(self) -> tuple[Floats32, Ints]:
        results = np.zeros((self.episodes, len(self.game.results)), self.game.result_type)
        return results.view(np.float32), np.zeros(self.episodes, np.int64)

    def _scores(self, results: Floats32, steps: Ints) -> Scores:
        shape = (len(self.game.results), len(self.candidates), len(self.seeds))
        by_result = results.view(self.game.result_type).T.reshape(shape).astype(np.float64, "C")
        metrics = dict(zip(self.game.metrics, by_result[1:], strict=True))
        return Scores(by_result[0], int(steps.sum()), metrics)


@lru_cache(maxsize=32)
def _recipe(game: Game) -> Callable[[], Kernel]:
    return partial(episode_kernel, game)
