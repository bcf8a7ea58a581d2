"""Solve CartPole with a 4-16-2 network in one library, through its usual interface.

python solve_cartpole.py LIBRARY SEED prints the seconds of training, without imports and compiling.
Solved means a mean of 475 over 20 fresh episodes. Populations are 32, each playing one episode,
except where a batch costs the same.
"""

import json
import random
import sys
from time import perf_counter

import numpy as np

GOAL, CHECKS, HIDDEN, POPULATION = 475, 20, 16, 32
WEIGHTS = 5 * HIDDEN + (HIDDEN + 1) * 2


def with_evo(seed: int) -> float:
    import evo

    settings = {"target": GOAL, "validation_episodes": CHECKS, "test_episodes": CHECKS}
    return evo.evolve("cartpole", seed=seed, **settings).result.seconds


def with_evosax(seed: int) -> float:
    import jax
    from evosax.algorithms import CMA_ES
    from evosax.problems import MLP, GymnaxProblem

    network = MLP((HIDDEN, 2), output_fn=lambda outputs, key: outputs.argmax())
    training, checking = (GymnaxProblem("CartPole-v1", network, 500, n, False) for n in (2, CHECKS))
    key = jax.random.key(seed)
    strategy, world = CMA_ES(POPULATION, training.sample(key)), training.init(key)
    settings = strategy.default_params

    @jax.jit
    def generation(key, state):
        asking, playing, checks = jax.random.split(key, 3)
        population, state = strategy.ask(asking, state, settings)
        fitness = training.eval(playing, population, world)[0]
        state = strategy.tell(key, population, -fitness, state, settings)[0]
        leader = jax.tree.map(lambda x: x[fitness.argmax()][None], population)
        return state, checking.eval(checks, leader, world)[0][0]

    state = strategy.init(key, training.sample(key), settings)
    jax.block_until_ready(generation(key, generation(key, state)[0]))  # compiles
    started, score = perf_counter(), 0
    while score < GOAL:
        key = jax.random.split(key)[0]
        state, score = generation(key, state)
    return perf_counter() - started


def with_evotorch(seed: int) -> float:
    import torch
    from evotorch.algorithms import SNES
    from evotorch.neuroevolution import GymNE

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    network = f"Linear(obs_length, {HIDDEN}) >> Tanh() >> Linear({HIDDEN}, act_length)"
    problem = GymNE("CartPole-v1", network)
    searcher, started = SNES(problem, stdev_init=0.5, popsize=POPULATION), perf_counter()
    while True:
        searcher.step()
        leader = searcher.status["pop_best"]
        promising = float(leader.evals[0]) >= GOAL
        if (
            promising
            and problem.run(leader.values.clone(), num_episodes=CHECKS)["cumulative_reward"] >= GOAL
        ):
            return perf_counter() - started


def with_deap(seed: int) -> float:
    import gymnasium
    from deap import algorithms, base, creator, tools

    random.seed(seed)
    environment = gymnasium.make("CartPole-v1", disable_env_checker=True)

    def play(genes: list[float]) -> float:
        first, second = np.split(np.array(genes), [5 * HIDDEN])
        first, second = first.reshape(5, HIDDEN), second.reshape(-1, 2)
        seen, score, ends = environment.reset(seed=random.getrandbits(30))[0], 0.0, ()
        while not any(ends):
            outputs = np.tanh(seen @ first[:-1] + first[-1]) @ second[:-1] + second[-1]
            seen, reward, *ends, _ = environment.step(int(outputs.argmax()))
            score += reward
        return score

    creator.create("Score", base.Fitness, weights=(1,))
    creator.create("Individual", list, fitness=creator.Score)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda genes: (play(genes),))
    toolbox.register("mate", tools.cxBlend, alpha=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.5, indpb=0.1)
    toolbox.register("select", tools.selTournament, tournsize=3)
    draws = np.random.default_rng(seed).normal(0, 0.5, (POPULATION, WEIGHTS))
    population, started = [creator.Individual(row) for row in draws.tolist()], perf_counter()
    while True:
        population = algorithms.eaSimple(population, toolbox, 0.7, 0.5, 1, verbose=False)[0]
        leader = tools.selBest(population, 1)[0]
        if leader.fitness.values[0] >= GOAL <= np.mean([play(leader) for _ in range(CHECKS)]):
            return perf_counter() - started


if __name__ == "__main__":
    print(json.dumps(globals()[f"with_{sys.argv[1]}"](int(sys.argv[2]))))
