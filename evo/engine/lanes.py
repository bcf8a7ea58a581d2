"""The kernel that plays 64 episodes side by side."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from evo.compiling.cache import Kernel, kernel
from evo.compiling.simd import (
    LANES,
    as_words,
    claim,
    copy_words,
    from_lane,
    stack,
    to_lane,
)
from evo.engine.controls import fitter, stepper
from evo.engine.episodes import EPISODE, start_episode
from evo.game import Game, State, Tables, compiled
from evo.policies.compiled.forward import decide_in_lanes, forget_in_lane
from evo.policies.compiled.layout import Layout
from evo.support.arrays import Floats32, Ints

CLAIM = 8  # episodes at a time, so that threads seldom meet at the counter
FAULTY = 2
"""Beside 0 and 1 for whether a lane's episode is over."""


def _lane_rules(game: Game) -> tuple[Callable[..., int], Callable[..., int]]:
    """`observe` and `step`, with faults as results: a loop that may raise gets no vector code."""
    observe, step = game.observe, stepper(game)

    def trusting_observe(state: State, tables: Tables, seen: Floats32) -> int:
        observe(state, tables, seen)
        return 0

    def wary_observe(state: State, tables: Tables, seen: Floats32) -> int:
        try:
            observe(state, tables, seen)
        except Exception:
            return FAULTY
        return 0

    def wary_step(state: State, tables: Tables, action: int, controls: Floats32) -> int:
        try:
            return 1 if step(state, tables, action, controls) else 0
        except Exception:
            return FAULTY

    if game.checked:
        return compiled(wary_observe), compiled(wary_step)
    return compiled(trusting_observe), step


@lru_cache(maxsize=32)
def lane_kernel(game: Game) -> Kernel:
    """Each lane holds one episode. A team of lanes shares a candidate, and is refilled as a whole.

    There are 64 teams of one lane, or for large networks 16 teams of four.

    States are stored word by word with the lane as the fastest axis. The rules work on a copy in
    a local record, which LLVM dissolves into registers; it can then vectorize the loop over lanes.
    """
    reset, (observe, step) = game.reset, _lane_rules(game)
    dtype, max_steps, checked = game.state_dtype, game.max_steps, game.checked
    words, observations = dtype.itemsize // 4, len(game.observations)
    all_words, all_observations = words * LANES, observations * LANES
    fit, count, all_controls = fitter(game), game.control_count, game.control_count * LANES

    def play_in_lanes(
        tables: Tables,
        layout: Layout,
        candidates: Floats32,
        seeds: Ints,
        queue: Ints,
        teams: int,
        weights: Floats32,
        units: Floats32,
        results: Floats32,
        steps: Ints,
        trail: Ints,
    ) -> None:
        record, states = stack(1, dtype), stack(all_words, np.float32)
        state, state_words = record[0], as_words(record)
        seen, all_seen = stack(observations, np.float32), stack(all_observations, np.float32)
        chosen, over, age = stack(LANES, np.int32), stack(LANES, np.int32), stack(LANES, np.int32)
        playing, loaded = stack(LANES, np.int64), stack(LANES, np.int64)
        busy = stack(LANES, np.int64)
        controls, squashed = stack(count, np.float32), stack(all_controls, np.float32)
        over[:], playing[:], loaded[:], busy[:] = 1, -1, -1, 0
        part, members = layout.parts[0, 0], LANES // teams
        batches = -(-len(seeds) // members)  # of one candidate's seeds, each for one team
        waiting = claimed = unfinished = 0
        while len(steps):
            for lane in range(LANES):
                if not over[lane]:
                    continue
                team = lane & (teams - 1)
                if playing[lane] >= 0:
                    if over[lane] & FAULTY:
                        trail[EPISODE] = playing[lane]
                        raise RuntimeError("The game's rules failed.")
                    for word in range(results.shape[1]):
                        results[playing[lane], word] = states[word * LANES + lane]
                    steps[playing[lane]] = age[lane]
                    unfinished, busy[team] = unfinished - 1, busy[team] - 1
                # A lane with nothing to do replays an episode, for no result.
                first, stride, candidate, column = lane, LANES, 0, len(seeds)
                if not busy[team]:
                    if waiting == claimed:
                        waiting = claim(queue, CLAIM)
                        claimed = waiting + CLAIM
                    candidate, batch = divmod(waiting, batches)
                    first, stride, column, waiting = team, teams, batch * members, waiting + 1
                    if candidate >= len(candidates):
                        candidate, column = max(loaded[team], 0), len(seeds)
                    if loaded[team] != candidate:
                        loaded[team] = candidate
                        for index in range(candidates.shape[1] - LANES):
                            weights[index * teams + team] = candidates[candidate, index]
                for member in range(first, LANES, stride):
                    counts = column < len(seeds)
                    playing[member] = candidate * len(seeds) + column if counts else -1
                    unfinished, busy[team] = unfinished + counts, busy[team] + counts
                    age[member] = over[member] = 0
                    place = min(column, len(seeds) - 1)
                    trail[EPISODE] = candidate * len(seeds) + place
                    start_episode(state_words, state, seeds[place])
                    forget_in_lane(part, units, member)
                    reset(state, tables)
                    to_lane(state, states, member)
                    column += 1
            if unfinished == 0:
                return
            ended = np.int32(0)
            while not ended:
                for lane in range(LANES):
                    from_lane(state, states, lane)
                    fault = observe(state, tables, seen)
                    if checked:
                        over[lane] = fault
                        to_lane(state, states, lane)  # It may have drawn noise, or taken notes.
                    copy_words(observations, all_seen, (lane, LANES), seen, (0, 1))
                decide_in_lanes(part, layout, weights, teams, all_seen, units, chosen, squashed)
                for lane in range(LANES):
                    from_lane(state, states, lane)
                    age[lane] += 1
                    copy_words(count, controls, (0, 1), squashed, (lane, LANES))
                    fit(controls)
                    outcome = step(state, tables, chosen[lane], controls) | (age[lane] >= max_steps)
                    over[lane] = (over[lane] if checked else 0) | outcome
                    ended = np.int32(ended | over[lane])
                    to_lane(state, states, lane)

    return kernel(play_in_lanes)
