"""Simultaneous moves, as turns in which the seats choose before any move is made."""

from dataclasses import replace
from typing import Any

import numpy as np

from evo.engine.checks.guards import is_over
from evo.game import Game, State, Tables

FIELDS = ("seat", "pending_moves")


def _turn(state: State, tables: Tables) -> tuple[int, int]:
    return state.seat, 0


def in_turns(game: Game) -> Game:
    step, seats, count = game.step, game.seats, game.control_count

    def collect(state: State, tables: Tables, action: Any) -> bool:
        if count:
            for index in range(count):
                state.pending_moves[state.seat, index] = action[index]
        else:
            state.pending_moves[state.seat] = action
        state.seat = state.seat + 1 if state.seat + 1 < seats else 0
        if state.seat:
            return False
        over = is_over(step(state, tables, state.pending_moves))
        state.seat = 0
        return over

    moves = (np.float32, (seats, count)) if count else (np.int64, (seats,))
    fields = {**game.fields, **dict(zip(FIELDS, (np.int32, moves), strict=True))}
    return replace(game, fields=fields, turn=_turn, step=collect, max_steps=game.max_steps * seats)
