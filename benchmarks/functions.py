"""Evaluations to reach a target on test functions, beside other libraries. Needs `peers`.

Every optimizer gets the same box, budget and seeds, and a run succeeds at the first evaluated point
whose noise-free value is below the target. The peers run at each of several step sizes, and the
best is shown. evo runs with its defaults.
"""

import random
import statistics
import sys
from collections.abc import Callable
from functools import partial

import cma
import numpy as np
import simanneal
from deap import algorithms, base, creator, tools
from joblib import Parallel, delayed
from scipy.optimize import dual_annealing

import evo

SIZE, LIMIT, BUDGET, NOISE = 5, 5.0, 20_000, 0.1
FUNCTIONS = {
    "sphere": (lambda x: x @ x, 1e-3),
    "Rosenbrock": (lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(), 0.1),
    "Rastrigin": (lambda x: (10 + x * x - 10 * np.cos(2 * np.pi * x)).sum(), 1.5),
}


class Finished(BaseException):
    pass


class Problem:
    """The optimum is moved off the box's center, which would favour some methods."""

    def __init__(self, name: str, noisy: bool, seed: int) -> None:
        self.function, self.target = FUNCTIONS[name]
        self.rng, self.noise = np.random.default_rng([seed, 1]), NOISE * noisy
        self.shift = self.rng.uniform(-2, 2, SIZE)
        self.start = self.rng.uniform(-LIMIT, LIMIT, SIZE)
        self.seed, self.evaluations, self.best = seed, 0, np.inf

    def __call__(self, x: np.ndarray) -> float:
        value = self.function(np.clip(x, -LIMIT, LIMIT) - self.shift)
        self.evaluations, self.best = self.evaluations + 1, min(self.best, value)
        if self.best < self.target or self.evaluations == BUDGET:
            raise Finished
        # Fresh noise for each call: common random numbers would cancel it for evo alone.
        return float(value * np.exp(self.noise * self.rng.standard_normal()))


def with_evo(method: str, problem: Problem) -> None:
    box = {"bounds": (-LIMIT, LIMIT), "start": problem.start}
    evo.minimize(problem, method=method, steps=BUDGET, seed=problem.seed, jobs=1, **box)


def with_simanneal(step: float, hottest: float, problem: Problem) -> None:
    class Annealer(simanneal.Annealer):
        Tmax, Tmin, steps, updates, copy_strategy = hottest, 1e-4, BUDGET, 0, "method"

        def move(self) -> None:
            self.state[random.randrange(SIZE)] += random.gauss(0, step)
            np.clip(self.state, -LIMIT, LIMIT, out=self.state)

        def energy(self) -> float:
            return problem(self.state)

    Annealer(problem.start).anneal()


def with_deap(step: float, problem: Problem) -> None:
    if not hasattr(creator, "Individual"):
        creator.create("Cost", base.Fitness, weights=(-1,))
        creator.create("Individual", list, fitness=creator.Cost)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda genes: (problem(np.array(genes)),))
    toolbox.register("mate", tools.cxBlend, alpha=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=step, indpb=1 / SIZE)
    toolbox.register("select", tools.selTournament, tournsize=3)
    population = [creator.Individual(problem.rng.uniform(-LIMIT, LIMIT, SIZE)) for _ in range(50)]
    algorithms.eaSimple(population, toolbox, cxpb=0.5, mutpb=0.2, ngen=BUDGET, verbose=False)


def with_pycma(problem: Problem) -> None:
    options = {"bounds": [-LIMIT, LIMIT], "seed": problem.seed, "verbose": -9, "verb_log": 0}
    cma.fmin2(problem, lambda: problem.rng.uniform(-LIMIT, LIMIT, SIZE), 2.5, options, restarts=20)


def with_scipy(problem: Problem) -> None:
    dual_annealing(problem, [(-LIMIT, LIMIT)] * SIZE, maxiter=BUDGET, rng=problem.seed)


STEPS = (0.1, 0.3, 1.0)
SOLVERS = {
    "evo anneal": [partial(with_evo, "anneal")],
    "simanneal": [partial(with_simanneal, step, top) for step in STEPS for top in (0.1, 30)],
    "dual_annealing": [with_scipy],
    "evo genetic": [partial(with_evo, "genetic")],
    "eaSimple": [partial(with_deap, step) for step in STEPS],
    "evo cmaes": [partial(with_evo, "cmaes")],
    "pycma": [with_pycma],
    "evo es": [partial(with_evo, "es")],
}


def measure(solve: Callable[[Problem], None], name: str, noisy: bool, seeds: range) -> tuple:
    """The expected evaluations to a success, the successes, and the median best value."""
    problems = [Problem(name, noisy, seed) for seed in seeds]
    for problem in problems:
        random.seed(problem.seed)
        try:
            solve(problem)
        except Finished:
            continue
    solved = sum(problem.best < problem.target for problem in problems)
    spent = sum(problem.evaluations for problem in problems)
    best = statistics.median(problem.best for problem in problems)
    return spent / solved if solved else np.inf, best, solved


def main(first_seed: str = "1", *only: str) -> None:
    seeds = range(int(first_seed), int(first_seed) + 10)
    cases = [(name, noisy) for name in FUNCTIONS for noisy in (False, True)]
    print("| |", " | ".join(f"{'noisy ' * noisy}{name}" for name, noisy in cases), "|")
    for label in only or SOLVERS:
        cells = []
        for name, noisy in cases:
            calls = (delayed(measure)(solve, name, noisy, seeds) for solve in SOLVERS[label])
            expected, best, solved = min(Parallel(-1)(calls))
            cells.append(f"{expected:,.0f} ({solved})" if solved else f"none; at {best:.2g}")
        print(f"| {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
