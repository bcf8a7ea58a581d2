"""How often comparisons give a verdict, and how often their intervals hold the truth.

python benchmarks/verdicts.py [verdicts | coverage | one-task | speed ...] [--trials N]
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from scipy import stats

from evo.studies.comparison import inference
from evo.studies.comparison.aggregates import AGGREGATES, aggregate, statistics
from evo.studies.comparison.report import Analysis
from evo.studies.comparison.samples import Design, Sample
from evo.studies.comparison.suite import SuiteAnalysis

DESIGN = Design(False, "", "methods", unit="run")
rng = np.random.default_rng(0)


def suite(runs=(5, 5), tasks=10, spreads=None, effect=0, own=0, shared=0, ties=False):
    """`own` and `shared` are the deviations of a seed's effect, for one method and for all."""
    result = {f"task {task}": [] for task in range(tasks)}
    seeds = shared * rng.normal(size=max(runs))
    for method, count in enumerate(runs):
        scores = rng.normal(size=(tasks, count)) * (spreads[method] if spreads else 1)
        scores += effect * (method == 0) + own * rng.normal(size=count) + seeds[:count]
        scores = 10 + (scores.round() if ties else scores)
        for task, samples in enumerate(result.values()):
            keys = list(map(str, range(count)))
            samples.append(Sample(f"method {method}", scores[task] * 10 ** (task % 4), keys))
    return result


def verdicts(trials):
    cases = {
        "No effect, two methods": {},
        "Five methods": {"runs": (5,) * 5},
        "Ties": {"ties": True},
        "Spreads 5 and 1, 3 and 10 runs": {"runs": (3, 10), "spreads": (5, 1)},
        "Seed effects shared by the methods": {"shared": 1},
        "One model on all tasks": {"own": 1},
        "One model on all tasks, 3 runs": {"own": 3, "runs": (3, 3)},
        "One model on all tasks, faint effect": {"own": 0.3},
        "One model on all tasks, faint effect, 3 runs": {"own": 0.55, "runs": (3, 3)},
        "One score a task": {"runs": (1, 1)},
        "An effect of one deviation": {"effect": 1},
        "The same, with seed effects shared by the methods": {"effect": 1, "shared": 1},
        "The same, paired by seed": {"effect": 1, "shared": 1, "paired": True},
    }
    for name, case in cases.items():
        design = replace(DESIGN, paired=case.pop("paired", False))
        results = (SuiteAnalysis.of(suite(**case), design).pairs for _ in range(trials))
        share = np.mean([any(pair.winner for pair in pairs) for pairs in results])
        print(f"{name}: a verdict in {share:.1%}", flush=True)


def coverage(trials):
    """Three runs a task. The truth is the aggregate of each task's whole distribution."""
    quantiles = stats.norm.ppf((np.arange(500) + 0.5) / 500)
    for tasks in (1, 5, 10, 26):
        covered = []
        for _ in range(trials):
            means, spreads = rng.uniform(0, 1.2, (tasks, 1)), rng.uniform(0.05, 0.3, (tasks, 1))
            runs = list(rng.normal(means, spreads, (tasks, 3)))
            _, low, high = np.array(list(aggregate(runs, 0.95, linked=False).values())).T
            truth = statistics(list(means + spreads * quantiles))
            covered.append((low <= truth) & (truth <= high))
        shares = zip(AGGREGATES, np.mean(covered, axis=0), strict=True)
        print(f"{tasks} tasks:", ", ".join(f"{n} {share:.1%}" for n, share in shares), flush=True)


def one_task(trials):
    for n in (3, 5, 10):
        covered, keys = [], list(map(str, range(n)))
        for a, b in rng.normal([[1], [0]], 1, (trials, 2, n)):
            samples = [Sample("a", a, keys), Sample("b", b, keys)]
            designs = (Design(paired, "", "samples") for paired in (True, False))
            ends = [Analysis.of(samples, design).pairs[0].interval for design in designs]
            covered.append(
                [low <= 1 <= high for low, high in (*ends, inference.iqm_interval(a, 0.95))]
            )
        print("n = {}: paired {:.1%}, unpaired {:.1%}, IQM {:.1%}".format(n, *np.mean(covered, 0)))


def speed(_):
    tasks, start = suite((5,) * 5, 60), time.perf_counter()
    analysis = SuiteAnalysis.of(tasks, DESIGN, dict.fromkeys(tasks, (0, 20)))
    _ = [*analysis.findings(), *analysis.blocks()]
    print(f"5 methods, 60 tasks, 5 runs: {time.perf_counter() - start:.2f} s")
    start = time.perf_counter()
    Analysis.of([Sample("a", rng.normal(size=8)), Sample("b", rng.normal(size=100_000))], DESIGN)
    print(f"8 scores against 100,000: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    parts = {"verdicts": verdicts, "coverage": coverage, "one-task": one_task, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    for part in arguments.parts:
        rng = np.random.default_rng(0)
        parts[part](arguments.trials)
