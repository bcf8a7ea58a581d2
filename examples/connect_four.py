"""Connect Four: drop discs into seven columns, and be the first with four in a line.

evo evolve --task examples/connect_four.py:game --opponent self

A win scores 1, a draw 0 and a loss -1. A full column is an illegal move. A player sees bare cells,
with its own discs as 1 and the other's as -1, and no counts or threats. In `game` one scorer rates
each column by the cells in line with where the disc would land. In `whole_board` one network sees
all cells, and has to learn each line of four on its own.
"""

from dataclasses import replace

import numpy as np

import evo

ROWS, COLUMNS = 6, 7
DISCS = (1, -1)  # of each seat
DIRECTIONS = ((-1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (-1, 1), (1, -1))  # Above is no disc.
AROUND = tuple((up * far, right * far) for up, right in DIRECTIONS for far in (1, 2, 3))


@evo.compiled
def beyond(board, row, column, up, right):
    """How many discs like this one follow it in one direction."""
    disc, count = board[row, column], 0
    row, column = row + up, column + right
    while 0 <= row < ROWS and 0 <= column < COLUMNS and board[row, column] == disc:
        row, column, count = row + up, column + right, count + 1
    return count


@evo.compiled
def makes_four(board, row, column):
    longest = 0
    for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        both_ways = beyond(board, row, column, up, right) + beyond(board, row, column, -up, -right)
        longest = max(longest, 1 + both_ways)
    return longest >= 4


def reset(state, tables):
    """Every field starts at zero, which is an empty board."""


def turn(state, tables):
    return state.moves % 2, 0


def observe_landings(state, tables, out):
    own, index = DISCS[state.moves % 2], 0
    for landing in range(COLUMNS):
        for up, right in AROUND:
            row, column = state.heights[landing] + up, landing + right
            is_inside = 0 <= row < ROWS and 0 <= column < COLUMNS
            out[index] = own * state.board[row, column] if is_inside else 0
            index += 1


def observe_board(state, tables, out):
    own = DISCS[state.moves % 2]
    for row in range(ROWS):
        for column in range(COLUMNS):
            out[row * COLUMNS + column] = own * state.board[row, column]


def forbid(state, tables, legal):
    for column in range(COLUMNS):
        legal[column] = state.heights[column] < ROWS


def step(state, tables, column):
    seat, row = state.moves % 2, state.heights[column]
    state.board[row, column] = DISCS[seat]
    state.heights[column] += 1
    state.moves += 1
    if makes_four(state.board, row, column):
        state.score[seat], state.score[1 - seat] = 1, -1
        state.win_rate[seat] = 1
        return True
    return state.moves == ROWS * COLUMNS


def draw(state):
    colors = {0: "white", 1: "crimson", -1: "gold"}
    holes = [
        evo.Circle(column + 0.5, row + 0.5, 0.4, color=colors[disc])
        for (row, column), disc in np.ndenumerate(state.board)
    ]
    return [evo.Rectangle(0, 0, COLUMNS, ROWS, color="royalblue"), *holes]


LETTERS = tuple("abcdefg")
LANDINGS = tuple(f"{letter}{up:+}{right:+}" for letter in LETTERS for up, right in AROUND)
CELLS = tuple(f"{letter}{row + 1}" for row in range(ROWS) for letter in LETTERS)

game = evo.Game(
    name="connect-four",
    fields={"board": (np.int8, (ROWS, COLUMNS)), "heights": (np.int8, COLUMNS), "moves": np.int32},
    observations=dict.fromkeys(LANDINGS, evo.Scale()),
    actions=LETTERS,
    decisions={"drop": evo.Decision(LANDINGS, LETTERS, shared=True)},
    seats=2,
    metrics=("win_rate",),
    max_steps=ROWS * COLUMNS,
    reset=reset,
    turn=turn,
    observe=observe_landings,
    forbid=forbid,
    step=step,
    draw=draw,
)
whole_board = replace(
    game,
    name="connect-four-whole-board",
    observations=dict.fromkeys(CELLS, evo.Scale()),
    decisions={},
    observe=observe_board,
)
