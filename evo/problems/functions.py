"""A function as a task."""

import numpy as np

from evo.arenas.functions import FunctionArena
from evo.arenas.scores import Context, Scores
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.families import Architecture
from evo.problems.task import Task
from evo.support.arrays import Floats, Ints


class FunctionTask(Task):
    def __init__(self, arena: FunctionArena, architecture: Architecture | None = None) -> None:
        self.arena, self.domain, self.space = arena, arena.domain, arena.domain.space

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        points = self.domain.decoded(candidates)
        return self.arena.play(self.arena.parts, points, seeds, context, workers)

    def policy(self, candidate: Floats) -> Policy:
        return self.arena.policy(self.arena.parts, self.domain.decoded(candidate).tolist())

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        policy = self.arena.renamed(policy)
        self.arena.admit(policy)
        return self.domain.encoded(policy.vector)
