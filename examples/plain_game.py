"""A game in plain Python: catch falling balls with a paddle.

evo evolve --task examples/plain_game.py:Catch --target 5
"""

import random


class Catch:
    observations = ("paddle", "ball", "height")
    actions = ("left", "stay", "right")

    def __init__(self, width=7):
        self.width = width

    def reset(self, seed):
        self.rng = random.Random(seed)
        self.paddle, self.balls_left = self.width // 2, 5
        self.drop()
        return self.paddle, self.ball, self.height

    def step(self, action):
        self.paddle = min(max(self.paddle + action - 1, 0), self.width - 1)
        self.height -= 1
        caught = self.height == 0 and self.paddle == self.ball
        if self.height == 0:
            self.balls_left -= 1
            self.drop()
        return (self.paddle, self.ball, self.height), float(caught), self.balls_left == 0

    def drop(self):
        self.ball, self.height = self.rng.randrange(self.width), self.width
