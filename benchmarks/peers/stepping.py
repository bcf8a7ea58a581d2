"""Steps a second on all cores, as JSON, of the peers that step Gymnasium, and of Gymnasium alone.

python stepping.py evotorch|deap HIDDEN
python stepping.py bare ID
"""

import json
import os
import sys
from itertools import cycle, pairwise
from time import perf_counter

import gymnasium
import numpy as np
from joblib import Parallel, delayed

CORES, SECONDS = len(os.sched_getaffinity(0)), 3


def bare(name: str) -> tuple[int, float]:
    """Random actions that are drawn beforehand."""
    environment, steps = gymnasium.make(name, disable_env_checker=True), 0
    environment.reset(seed=0)
    actions = [int(environment.action_space.sample()) for _ in range(1000)]
    started = perf_counter()
    while perf_counter() - started < SECONDS:
        for action in actions:
            _, _, terminated, truncated, _ = environment.step(action)
            if terminated or truncated:
                environment.reset()
        steps += len(actions)
    return steps, perf_counter() - started


def deap(hidden: str) -> tuple[int, float]:
    """The evaluation that DEAP's users write. Its own operators are left out, in its favour."""
    environment, rng = (
        gymnasium.make("CartPole-v1", disable_env_checker=True),
        np.random.default_rng(0),
    )
    sizes = (4, *map(int, hidden.split(",")), 2)
    networks = [
        [(rng.normal(size=own), np.zeros(own[1])) for own in pairwise(sizes)] for _ in range(256)
    ]
    steps, started = 0, perf_counter()
    for *layers, (last, last_biases) in cycle(networks):
        seen, ends = environment.reset()[0], ()
        while not any(ends):
            for weights, biases in layers:
                seen = np.tanh(seen @ weights + biases)
            seen, _, *ends, _ = environment.step(int((seen @ last + last_biases).argmax()))
            steps += 1
        if perf_counter() - started > SECONDS:
            break
    return steps, perf_counter() - started


def evotorch(hidden: str) -> tuple[int, float]:
    """Its vectorized problem, which runs the whole population in one batch of networks."""
    import torch
    from evotorch.algorithms import SNES
    from evotorch.neuroevolution import VecGymNE

    torch.set_num_threads(1)
    sizes = (4, *map(int, hidden.split(",")), 2)
    network = " >> Tanh() >> ".join(f"Linear({a}, {b})" for a, b in pairwise(sizes))
    problem = VecGymNE("CartPole-v1", network, num_episodes=2)
    searcher = SNES(problem, stdev_init=0.5, popsize=256)
    searcher.step()
    before, started = problem.interaction_count, perf_counter()
    while perf_counter() - started < SECONDS:
        searcher.step()
    return int(problem.interaction_count - before), perf_counter() - started


if __name__ == "__main__":
    # Each core works on its own, so none waits for another.
    shares = Parallel(CORES)(delayed(globals()[sys.argv[1]])(sys.argv[2]) for _ in range(CORES))
    print(json.dumps({"steps": sum(steps / seconds for steps, seconds in shares), "seconds": 1}))
