"""The two rollout loops: many episodes in SIMD lanes, or one episode at a time.

Episode e is candidate e // len(seeds) on seed e % len(seeds). Threads claim episodes from the
counter `queue[0]` until none is left, and write `results[e]` and `steps[e]`. Results are the
words of the state, whatever their type. When a checked game raises, `trail` says where.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evo.arrays import Flags, Ints, Singles
from evo.engine.cache import Kernel, kernel
from evo.engine.guards import RuleError
from evo.engine.parts import SCRIPT, Part, Wiring, best_action, decide_in_lanes, rate_actions
from evo.engine.simd import (
    LANES,
    as_words,
    claim,
    copy_record,
    copy_words,
    from_lane,
    stack,
    to_lane,
)
from evo.game import Game, State, Tables, compiled, uniform

DICE = np.dtype([("seed", np.uint32), ("draws", np.uint32)])
MOST_STATE_BYTES_ON_STACK = 2**16  # A thread on macOS has 512 kB.
CLAIM = 8  # episodes at a time, so that threads seldom meet at the counter


EPISODE, AGE, ACTION = range(3)
"""The entries of a trail."""
FAULTY = 2
"""Beside 0 and 1 for whether a lane's episode is over."""


@compiled
def start_episode(memory: Singles, state: State, seed: int) -> None:
    memory[:] = 0
    state.seed = seed


@compiled
def _blur(outputs: Singles, temperature: float, dice: State) -> None:
    """With Gumbel noise, the highest output is a draw from their softmax."""
    for index in range(len(outputs)):
        outputs[index] -= temperature * np.log(-np.log(uniform(dice) + 1e-9))


def _lane_rules(game: Game) -> tuple[Callable[..., int], Callable[..., int]]:
    """`observe` and `step`, with faults as results: a loop that may raise gets no vector code."""
    observe, step = game.observe, game.step

    def trusting_observe(state: State, tables: Tables, seen: Singles) -> int:
        observe(state, tables, seen)
        return 0

    def wary_observe(state: State, tables: Tables, seen: Singles) -> int:
        try:
            observe(state, tables, seen)
        except Exception:
            return FAULTY
        return 0

    def wary_step(state: State, tables: Tables, action: int) -> int:
        try:
            return 1 if step(state, tables, action) else 0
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

    def play_in_lanes(
        tables: Tables,
        wiring: Wiring,
        candidates: Singles,
        seeds: Ints,
        queue: Ints,
        teams: int,
        weights: Singles,
        units: Singles,
        results: Singles,
        steps: Ints,
        trail: Ints,
    ) -> None:
        record, states = stack(1, dtype), stack(all_words, np.float32)
        state, memory = record[0], as_words(record)
        seen, all_seen = stack(observations, np.float32), stack(all_observations, np.float32)
        chosen, over, age = stack(LANES, np.int32), stack(LANES, np.int32), stack(LANES, np.int32)
        playing, loaded = stack(LANES, np.int64), stack(LANES, np.int64)
        busy = stack(LANES, np.int64)
        over[:], playing[:], loaded[:], busy[:] = 1, -1, -1, 0
        part, members = wiring.parts[0, 0], LANES // teams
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
                    start_episode(memory, state, seeds[place])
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
                decide_in_lanes(part, wiring, weights, teams, all_seen, units, chosen)
                for lane in range(LANES):
                    from_lane(state, states, lane)
                    age[lane] += 1
                    outcome = step(state, tables, chosen[lane]) | (age[lane] >= max_steps)
                    over[lane] = (over[lane] if checked else 0) | outcome
                    ended = np.int32(ended | over[lane])
                    to_lane(state, states, lane)

    return kernel(play_in_lanes)


@lru_cache(maxsize=32)
def chooser(game: Game) -> Callable[..., int]:
    """The compiled function that gives a part's action for the seat to move."""
    observe, forbid, script, checked = game.observe, game.forbid, game.script, game.checked

    @compiled
    def choose(
        state: State,
        tables: Tables,
        wiring: Wiring,
        part: Part,
        parameters: Singles,
        seen: Singles,
        legal: Flags,
        units: Singles,
        noise: float,
        dice: State,
        is_watched: bool,
    ) -> int:
        if is_watched or part.kind != SCRIPT:
            observe(state, tables, seen)
        if part.kind == SCRIPT:
            action = script(state, tables, part.script)
            if checked:
                legal[:] = True
                forbid(state, tables, legal)
                if not legal[action]:
                    raise RuleError("script", "gave an action that forbid rules out")
            return action
        legal[:] = True
        forbid(state, tables, legal)
        rate_actions(part, wiring, parameters, seen, units, legal)
        if noise:
            _blur(units[: part.actions], noise, dice)
        return best_action(part, wiring, units, legal)

    return choose


@lru_cache(maxsize=32)
def episode_kernel(game: Game) -> Kernel:
    """For games with turns or masks, for scripts, and for networks too large to copy to lanes.

    `seating[column, seat]` is 0 for the candidate and otherwise a row of `opponents`, plus 1.
    While `diary` has room, it gets a row of step, decision, action and observations for each of
    the candidate's moves; the call returns their number. From the step `film_from` on, and while
    `film` has room, it gets the state before each step, and the last one.
    """
    reset, turn, choose, step = game.reset, game.turn, chooser(game), game.step
    dtype, max_steps, seats = game.state_dtype, game.max_steps, game.seats
    observations, actions = len(game.observations), len(game.actions)
    checked, is_small = game.checked, dtype.itemsize <= MOST_STATE_BYTES_ON_STACK
    width = np.dtype(game.result_type).itemsize // 4

    def play_one_by_one(
        tables: Tables,
        wiring: Wiring,
        candidates: Singles,
        seeds: Ints,
        queue: Ints,
        opponents: Singles,
        seating: Ints,
        noise: float,
        diary: Singles,
        film: NDArray[np.void],
        film_from: int,
        room: NDArray[np.void],
        units: Singles,
        results: Singles,
        steps: Ints,
        trail: Ints,
    ) -> int:
        record = stack(1, dtype) if is_small else room
        state, memory = record[0], as_words(record)
        seen, legal = stack(observations, np.float32), stack(actions, np.bool_)
        dice = stack(1, DICE)[0]
        episode, noted = claim(queue, 1), 0
        while episode < len(steps) and not 0 < len(diary) == noted:
            candidate, column = divmod(episode, len(seeds))
            trail[EPISODE], trail[AGE] = episode, -1
            start_episode(memory, state, seeds[column])
            reset(state, tables)
            seen[:] = 0
            dice.seed, dice.draws = ~state.seed, 0
            age, over = 0, False
            while not over and age < max_steps:
                if 0 <= age - film_from < len(film):
                    copy_record(film[age - film_from], state)
                if checked:
                    trail[AGE], trail[ACTION] = age, -1
                seat, decision = turn(state, tables)
                player = seating[column, seat]
                part = wiring.parts[player, decision]
                parameters = opponents[player - 1] if player else candidates[candidate]
                noting = not player and noted < len(diary)
                blur = 0.0 if player else noise
                action = choose(
                    state, tables, wiring, part, parameters, seen, legal, units, blur, dice, noting
                )
                if noting:
                    diary[noted, 0], diary[noted, 1], diary[noted, 2] = age, decision, action
                    for index in range(observations):
                        diary[noted, 3 + index] = seen[index]
                    noted += 1
                if checked:
                    trail[ACTION] = action
                over = step(state, tables, action)
                age += 1
            if 0 <= age - film_from < len(film):
                copy_record(film[age - film_from], state)
            own_seat = seating[column].argmin()
            for word in range(results.shape[1]):
                result, within = divmod(word, width)
                results[episode, word] = memory[(result * seats + own_seat) * width + within]
            steps[episode] = age
            episode = claim(queue, 1)
        return noted

    return kernel(play_one_by_one)
