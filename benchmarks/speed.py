"""Steps a second beside the peers, scaling over threads, and start-up. Needs the extra `peers`.

python benchmarks/speed.py [start_up] [dino] [peers] [avx2] [gym]
"""

import itertools
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

import measure

CORES = len(os.sched_getaffinity(0))
PAPERS_FRAMES_A_SECOND = 235_000  # the paper's own code, on one core of a comparable machine
JAX_PEER = Path(__file__).resolve().parent / "peers" / "evosax_cartpole.py"
OTHER_PEERS = JAX_PEER.with_name("stepping.py")
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2"}
REGISTERS = """
import re
from evo.engine.lanes import lane_kernel
from evo.problems.families import Architecture
from evo.tasks import load
definition = load("cartpole")
definition.task(Architecture()).prepare(definition.context)
(code,) = lane_kernel(definition.arena.game).inspect_asm().values()
# The networks use fused additions, and the rules plain ones.
for name, operation in (("network", "vfmadd"), ("rules", "vadd")):
    print(name, len(re.findall(operation + r"\\w*ps.*ymm", code)), "vector additions,", end=" ")
print(code.count("zmm"), "of AVX-512")
"""
SMALL_JOBS = (
    "evolve --task cartpole",
    "evaluate first",
    "watch first",
    "export first",
    "report first",
    "compare first second",
    "fight Pup Pup --fights 1000",
    "tasks",
    "--help",
)
FIRST_EPOCH = """
import os, evo
evo.anneal("dino", callbacks=[lambda epoch: os._exit(0)])
"""

OUTSIDE_KERNELS = """
import sys, time, evo
from evo.parallel.workers import Workers
spans, on_threads = [], Workers.on_threads
def timed(*arguments):
    start = time.perf_counter()
    on_threads(*arguments)
    spans.append((start, time.perf_counter()))
Workers.on_threads, began = timed, time.perf_counter()
run = evo.evolve(sys.argv[1], seed=int(sys.argv[2]))
inside = reached = 0
for start, end in sorted(spans):
    inside, reached = inside + max(end - max(start, reached), 0), max(reached, end)
whole = time.perf_counter() - began
print(f"{1 - inside / whole:.1%} of {whole:.0f} s is outside;", run.test, run.result.metrics)
"""


def rate(run: measure.Measured) -> float:
    return run.json["steps"] / run.json["seconds"] / 1e6


def training(hidden: str, **environment: str) -> measure.Measured:
    # The target is out of reach, so training goes on. The method is the JAX peer's.
    line = f"evolve --task cartpole --method es --hidden {hidden} --population 256 --episodes 16"
    line += " --chains 1"
    return measure.evo(f"{line} --target 501 --time 6s --json", **environment)


def cartpole(hidden: str) -> None:
    ours = training(hidden)
    peers = {
        f"evosax with gymnax, {rollout} rollout, {devices} device(s)": measure.python(
            JAX_PEER, "--hidden", hidden, "--rollout", rollout, JAX_NUM_CPU_DEVICES=str(devices)
        )
        for rollout, devices in itertools.product(("stock", "lean"), {1, CORES})
    }
    peers |= {name: measure.python(OTHER_PEERS, name, hidden) for name in ("evotorch", "deap")}
    print(f"CartPole 4-{hidden}-2: {rate(ours):.1f} M steps/s, {ours.megabytes:.0f} MB")
    for setting, theirs in peers.items():
        print(f"  {setting}: {rate(theirs):.3g} M steps/s")
    print(f"  {rate(ours) / max(map(rate, peers.values())):.1f} times the best of these")


def avx2() -> None:
    with tempfile.TemporaryDirectory() as folder:
        older = AVX2 | {"NUMBA_CACHE_DIR": folder}
        counts = measure.python("-c", REGISTERS, **older).output.strip()
        print(f"For AVX2: {counts}; 4-16-2 at {rate(training('16', **older)):.0f} M steps/s")


def gymnasium(name: str) -> None:
    line = f"evolve --task gym:{name} --target 1e9 --time 15s --tune test_episodes=2 --json"
    ours, bare = rate(measure.evo(line)), rate(measure.python(OTHER_PEERS, "bare", name))
    print(f"{name}: {1e6 * ours:,.0f} steps/s, {ours / bare:.0%} of the bare {1e6 * bare:,.0f}")


def dino() -> None:
    line = "anneal --task dino --preset paper --steps 1500000000 --json"
    one, two = (rate(measure.evo(f"{line} --jobs {jobs}")) for jobs in (1, 2))
    print(f"Dino 3-2-1: {one:.0f} M frames/s on one thread, {two:.0f} M on two ({two / one:.2f}x)")
    print(f"  {one * 1e6 / PAPERS_FRAMES_A_SECOND:.0f} times the paper's code")


def start_up() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for seed, name in enumerate(("first", "second")):
            measure.evo(f"evolve --task cartpole --seed {seed} --out {name}", folder)
        # In turns, so that a busy moment slows all alike. The first round fills the caches.
        rounds = [
            [measure.python("-c", "import seaborn")]
            + [measure.evo(line, folder) for line in SMALL_JOBS]
            for _ in range(8)
        ]
        imports, *jobs = zip(*rounds[1:], strict=True)
        seaborn = median(run.seconds for run in imports)
        print(f"import seaborn: {seaborn:.2f} s")
        print("| Command | First line of the result | Exit | Ratio |\n|---|--:|--:|--:|")
        for line, runs in zip(SMALL_JOBS, jobs, strict=True):
            first = median(run.seconds_to_output for run in runs)
            whole = median(run.seconds for run in runs)
            print(f"| `evo {line}` | {first:.2f} | {whole:.2f} | {whole / seaborn:.2f} |")
        for state in ("cold", "warm"):
            run = measure.python("-c", FIRST_EPOCH, cwd=folder, NUMBA_CACHE_DIR=folder)
            print(f"To the end of the first epoch, {state}: {run.seconds:.2f} s")


def outside() -> None:
    for task in ("dino", "tanks", "battler"):
        with tempfile.TemporaryDirectory() as folder:
            seed = random.randrange(10**6)
            run = measure.python("-c", OUTSIDE_KERNELS, task, seed, cwd=folder)
        print(f"{task}, seed {seed}: {run.output.strip()}")


def peers() -> None:
    for hidden in ("16", "64", "64,64"):
        cartpole(hidden)


def gym() -> None:
    for name in ("CartPole-v1", "Acrobot-v1", "LunarLander-v3"):
        gymnasium(name)


if __name__ == "__main__":
    for job in sys.argv[1:] or ("start_up", "dino", "outside", "peers", "avx2", "gym"):
        globals()[job]()
