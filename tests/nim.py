"""A toy game with two seats, two kinds of decision, masks, tables, a metric and scripts.

The first seat says who begins. Then they take one to three stones in turn, and the last wins.
"""

import numpy as np

from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context
from evo.game import Decision, Game, Scale, below, compiled
from evo.policies.parts import Script
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition

BEGIN, WAIT = 3, 4
PERFECT = 1
SEEN = tuple(f"remainder_{remainder}" for remainder in range(4))


@compiled
def reset(state, tables):
    piles = tables[0]
    state.stones = piles[below(state, len(piles))]


@compiled
def turn(state, tables):
    return state.seat, state.started


@compiled
def observe(state, tables, out):
    for remainder in range(4):
        out[remainder] = state.stones % 4 == remainder


@compiled
def forbid(state, tables, legal):
    for action in range(5):
        legal[action] = action < min(state.stones, 3) if state.started else action >= BEGIN


@compiled
def step(state, tables, action):
    if not state.started:
        state.started, state.seat = 1, action == WAIT
        return False
    state.stones -= action + 1
    state.moves[state.seat] += 1
    state.score[state.seat] = state.stones == 0
    state.seat = 1 - state.seat
    return state.stones <= 0


@compiled
def script(state, tables, which):
    if not state.started:
        return WAIT if which == PERFECT and state.stones % 4 == 0 else BEGIN
    if which == PERFECT:
        return max(state.stones % 4, 1) - 1
    return below(state, min(state.stones, 3))


GAME = Game(
    name="nim",
    fields={"stones": np.int32, "seat": np.int32, "started": np.int32},
    observations=dict.fromkeys(SEEN, Scale()),
    actions=("one", "two", "three", "begin", "wait"),
    decisions={
        "order": Decision(SEEN, ("begin", "wait")),
        "take": Decision(SEEN, ("one", "two", "three")),
    },
    seats=2,
    metrics=("moves",),
    tables=(np.arange(9, 21),),
    max_steps=100,
    scripts=("random", "perfect"),
    reset=reset,
    turn=turn,
    observe=observe,
    forbid=forbid,
    step=step,
    script=script,
)
ARENA = CompiledArena(GAME)
PLAYERS = {
    name: Policy(
        task=ARENA.id, parts=dict.fromkeys(GAME.decisions, Script(name=name)), parameters=()
    )
    for name in GAME.scripts
}
DEFINITION = TaskDefinition(arena=ARENA, context=Context(opponents=(PLAYERS["perfect"],)))
