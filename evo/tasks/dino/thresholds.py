"""The paper's baseline: four (speed, distance) limits, tuned by what it calls gradient ascent."""

import numpy as np

from evo.authoring import Architecture, Arena, Context, Discrete, Policy, Scores, Task, Workers
from evo.errors import InputError
from evo.support.arrays import Floats, Ints
from evo.tasks.dino.players import threshold_tree

COURSE_LIMITS = ((15, 250), (18, 350), (20, 450), (1000, 550))
LARGEST_MOVES = (10, 100)
LOWEST_SPEED, LONGEST_DISTANCE = 15, 1000


class _Limits(Discrete):
    def __init__(self) -> None:
        self.size = np.size(COURSE_LIMITS)

    def sample(self, rng: np.random.Generator) -> Floats:
        return np.ravel(COURSE_LIMITS).astype(np.float64)

    def neighbours(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Each limit moved up and down by a random amount, as far as that is allowed."""
        moves = np.diag(rng.integers(1, np.resize(LARGEST_MOVES, self.size), endpoint=True))
        moved: Floats = np.vstack([candidate + moves, candidate - moves])
        speeds, distances = moved[:, ::2], moved[:, 1::2]
        allowed = (speeds >= LOWEST_SPEED) & (distances <= LONGEST_DISTANCE)
        return np.compress(allowed.all(axis=1), moved, axis=0)


class ThresholdTask(Task):
    def __init__(self, arena: Arena, architecture: Architecture) -> None:
        self.arena, self.space = arena, _Limits()

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        policies = [self.policy(candidate) for candidate in candidates]
        vectors = np.array([policy.vector for policy in policies])
        return self.arena.play(policies[0].parts, vectors, seeds, context, workers)

    def policy(self, candidate: Floats) -> Policy:
        tree = threshold_tree(candidate.reshape(-1, 2).tolist())
        return self.arena.policy(tree.parts, tree.parameters)

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        raise InputError("The paper's tree always starts from the course's limits. Drop --init.")
