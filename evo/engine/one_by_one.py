"""The kernel that plays one episode at a time, and can record it."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.compiling.cache import Kernel, kernel
from evo.compiling.simd import (
    as_words,
    claim,
    copy_record,
    stack,
)
from evo.engine.episodes import (
    ACTION,
    AGE,
    EPISODE,
    LOGGED,
    Scratch,
    chooser,
    episode_loop,
    random_chooser,
    seat_players,
    start_episode,
)
from evo.game import Game, State, Tables, below, compiled
from evo.policies.compiled.layout import Layout, PartRecord
from evo.support.arrays import Floats32, Ints

MOST_STATE_BYTES_ON_STACK = 2**16  # A thread on macOS has 512 kB.


class Recorder(NamedTuple):
    """Each array is filled from `first_step` on, while it has room."""

    decisions: Floats32
    """Step, decision, action, observations and controls, for each of the candidate's moves."""
    states: NDArray[np.void]
    """The state before each step, and the last one."""
    first_step: int
    outputs: Floats32
    """The policy's, for each row of `decisions`, with 0 for illegal actions."""
    guide: NDArray[np.void]
    """States from another device. Each takes the place of the one that is kept at its step."""

    @classmethod
    def of(cls, game: Game, decisions: int = 0, states: int = 0, first_step: int = 0) -> Recorder:
        rows = np.zeros((decisions, 3 + len(game.observations) + game.control_count), np.float32)
        kept, guide = (np.zeros(count, game.state_dtype) for count in (states, 0))
        return cls(rows, kept, first_step, np.zeros((0, len(game.actions)), np.float32), guide)


@compiled
def _keep_state(recorder: Recorder, state: State, age: int) -> None:
    if 0 <= age - recorder.first_step < len(recorder.states):
        copy_record(recorder.states[age - recorder.first_step], state)
        if age < len(recorder.guide):
            copy_record(state, recorder.guide[age])


@compiled
def _keep_outputs(row: Floats32, part: PartRecord, layout: Layout, scratch: Scratch) -> None:
    for index in range(part.actions):
        row[index] = (
            scratch.units[index] if scratch.legal[layout.actions[part.first_action + index]] else 0
        )


@lru_cache(maxsize=32)
def episode_kernel(game: Game) -> Kernel:
    """For games with turns or masks, for scripts, and for networks too large to copy to lanes.

    `seating[column, seat]` is 0 for the candidate and otherwise a row of `opponents`, plus 1.
    Up to `opening` first moves are made at random. The call returns the number of decisions that
    it has recorded.
    """
    reset, turn, choose, at_random = game.reset, game.turn, chooser(game), random_chooser(game)
    dtype, seats = game.state_dtype, game.seats
    observations, count = len(game.observations), game.control_count
    checked, is_small = game.checked, dtype.itemsize <= MOST_STATE_BYTES_ON_STACK
    width = np.dtype(game.result_type).itemsize // 4
    result_words = width * len(game.results)

    @compiled
    def decide(state: State, tables: Tables, age: int, players: Any) -> int:
        layout, candidate, opponents, seating, noise, opening, scratch, recorder, trail = players
        _keep_state(recorder, state, age)
        if checked:
            trail[AGE], trail[ACTION] = age, -1
        seat, decision = turn(state, tables)
        # A constant, where it can be one, lets a card's compiler see the network's sizes.
        player = seating[seat] if seats > 1 else 0
        part = layout.parts[player, decision]
        parameters, blur = (opponents[player - 1], 0.0) if player else (candidate, noise)
        is_due = age >= max(opening, recorder.first_step)
        is_logged = not player and is_due and trail[LOGGED] < len(recorder.decisions)
        if age < opening:
            action = at_random(state, tables, decision, scratch)
        else:
            action = choose(
                state, tables, seat, decision, layout, part, parameters, scratch, blur, is_logged
            )
        if is_logged:
            row = recorder.decisions[trail[LOGGED]]
            row[0], row[1], row[2] = age, decision, action
            for index in range(observations):
                row[3 + index] = scratch.seen[index]
            for index in range(count):
                row[3 + observations + index] = scratch.controls[index]
            if trail[LOGGED] < len(recorder.outputs):
                _keep_outputs(recorder.outputs[trail[LOGGED]], part, layout, scratch)
            trail[LOGGED] += 1
        if checked:
            trail[ACTION] = action
        return action

    play_on = episode_loop(game, decide)

    def play_one_by_one(
        tables: Tables,
        layout: Layout,
        candidates: Floats32,
        seeds: Ints,
        queue: Ints,
        opponents: Floats32,
        seating: Ints,
        noise: float,
        opening: int,
        recorder: Recorder,
        room: NDArray[np.void],
        scratch: Scratch,
        results: Floats32,
        steps: Ints,
        trail: Ints,
    ) -> int:
        record = stack(1, dtype) if is_small else room
        state, words = record[0], as_words(record)
        episode = claim(queue, 1)
        while episode < len(steps) and not 0 < len(recorder.decisions) == trail[LOGGED]:
            candidate, column = divmod(episode, len(seeds))
            trail[EPISODE], trail[AGE] = episode, -1
            start_episode(words, state, seeds[column])
            reset(state, tables)
            seat_players(scratch, state.seed)
            random_moves = below(scratch.dice[0], opening + 1) if opening else 0
            own, seated = candidates[candidate], seating[column]
            players = layout, own, opponents, seated, noise, random_moves, scratch, recorder, trail
            steps[episode] = age = play_on(state, tables, 0, players, scratch.controls)[0]
            _keep_state(recorder, state, age)
            own_seat = seated.argmin() if seats > 1 else 0
            for word in range(result_words):
                result, within = divmod(word, width)
                results[episode, word] = words[(result * seats + own_seat) * width + within]
            episode = claim(queue, 1)
        return int(trail[LOGGED])

    return kernel(play_one_by_one)
