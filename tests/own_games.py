"""Small games as users write them, for the tests of replays and of the Gymnasium view."""

import random

import numpy as np

import evo
from evo.problems.families import Architecture


def untrained(task, memory=0):
    problem = evo.tasks.load(task).task(Architecture(memory=memory))
    return problem.policy(problem.space.sample(np.random.default_rng(0)))


class Walk:
    observations, actions, max_steps = ("place", "wind"), ("left", "stay", "right"), 12

    def reset(self, seed):
        self.place = self.age = 0
        return self.place, random.random()

    def action_masks(self):
        return [True, self.age % 2 == 0, True]

    def step(self, action):
        assert self.action_masks()[action]
        self.place, self.age = self.place + action - 1, self.age + 1
        return (self.place, random.random()), random.random() + self.place, False


class Glider(Walk):
    actions = {"push": evo.Range(-1, 2), "jump": evo.Button()}  # noqa: RUF012
    action_masks = None

    def step(self, action):
        assert -1 <= action[0] <= 2
        assert action[1] in (0, 1)
        self.place += float(action[0] + action[1])
        return (self.place, random.random()), self.place, False


def _reset(state, tables):
    state.places[0], state.size = evo.uniform(state), 3


def _observe(state, tables, out):
    out[0] = state.places[state.seat] - state.places[1 - state.seat]


def _step(state, tables, moves):
    for seat in range(2):
        state.places[seat] += moves[seat, 0]
        state.score[seat] += moves[seat, 0] - moves[1 - seat, 1]
        state.board[seat, evo.below(state, 5)] += 1
    return False


DUEL = evo.Game(
    name="duel",
    fields={"places": (np.float32, 2), "size": np.int32, "board": (np.int8, (2, 5))},
    observations={"lead": evo.Scale()},
    actions=Glider.actions,
    seats=2,
    simultaneous=True,
    max_steps=12,
    reset=_reset,
    observe=_observe,
    step=_step,
)
