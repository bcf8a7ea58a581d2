"""Kill, starve and damage the long commands, and check that their results stay the same.

python benchmarks/faults.py [kills] [full_disk] [cuts] [read_only] [rivals]

Commands run in forks of this process, so that a kill falls within their work and not their imports.
"""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from time import perf_counter, sleep

import measure

from evo import cli
from evo.api import lineups
from evo.training import runner

KILLS, TRACEBACK = 20, 99
SMALL = "--tune test_episodes=50 --tune validation_episodes=16"
STUDY = """
tasks = ["dino"]
seeds = 3
budget = { steps = 10_000_000 }
settings = { test_episodes = 50, validation_episodes = 16 }
methods = ["anneal", "es"]
"""
# Each command, and the file that holds its result.
COMMANDS = {
    f"anneal --task dino --steps 100000000 {SMALL}": "policy.json",
    f"evolve --task dino --method cmaes --steps 50000000 {SMALL}": "policy.json",
    f"baseline --task dino --steps 30000000 {SMALL}": "policy.json",
    f"search --task dino --trials 6 --batch 2 --steps 10000000 {SMALL}": "winner/policy.json",
    "study study.toml": "scores.csv",
    "mine --size 3 --rounds 4": "lineups.csv",
}
faults: list[str] = []


def start(line: str, file_limit: int = resource.RLIM_INFINITY) -> int:
    if not (child := os.fork()):
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, resource.RLIM_INFINITY))
            os._exit(cli.run(line.split()))
        except BaseException:
            resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
            Path("traceback.txt").write_text(traceback.format_exc())
            os._exit(TRACEBACK)
    return child


def status_of(child: int, what: str) -> int:
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == TRACEBACK:
        faults.append(f"{what}: {Path('traceback.txt').read_text()[-600:]}")
    return status


def run(line: str, *limit: int) -> int:
    return status_of(start(line, *limit), line)


def begin(command: str, *limit: int) -> int:
    shutil.rmtree("out", ignore_errors=True)
    return start(f"{command} --jobs 1 --out out", *limit)


def reference(command: str) -> Path:
    if not (folder := Path(f"whole-{command.split()[0]}")).exists():
        measure.evo_here(f"{command} --jobs 1 --out {folder}", cwd=".")
    return folder


def require_same_end(command: str, what: str, *, may_refuse: bool = False) -> None:
    status = run("resume out --jobs 1" if Path("out").exists() else f"{command} --jobs 1 --out out")
    result, expected = Path("out", COMMANDS[command]), reference(command) / COMMANDS[command]
    if not (may_refuse if status else result.read_bytes() == expected.read_bytes()):
        faults.append(f"{command}: {what}: status {status}, or another result")


def kills() -> None:
    for command in COMMANDS:
        reference(command)
        started = perf_counter()
        status_of(begin(command), command)
        seconds = perf_counter() - started
        for _ in range(KILLS):
            child = begin(command)
            sleep(moment := random.uniform(0, seconds))
            os.kill(child, signal.SIGKILL)
            status_of(child, command)
            require_same_end(command, f"killed after {moment:.2f} s")


def full_disk() -> None:
    """No file can grow beyond a limit, and then there is room again."""
    for command in COMMANDS:
        reference(command)
        for limit in (0, 2000, 8000, 40_000):
            status_of(begin(command, limit), f"{command} with {limit} bytes")
            require_same_end(command, f"full at {limit} bytes")


def cuts() -> None:
    """Each kind of file is cut in half or emptied. That is either mended or refused."""
    for command in COMMANDS:
        whole = reference(command)
        kinds = {path.name: path.relative_to(whole) for path in whole.rglob("*.*")}
        for name, path in kinds.items():
            for share in (0.5, 0) if name.endswith((".json", ".npz", ".db", "history.csv")) else ():
                shutil.rmtree("out", ignore_errors=True)
                shutil.copytree(whole, "out")
                os.truncate("out" / path, int(share * (whole / path).stat().st_size))
                for reader in ("evaluate out --episodes 2", "export out"):
                    run(reader)
                require_same_end(command, f"{name} cut", may_refuse=True)
    with tempfile.TemporaryDirectory() as cache:
        line = "evaluate paper-net --episodes 5 --json"
        expected = measure.evo(line, NUMBA_CACHE_DIR=cache).json["scores"]
        for kind in ("*.nbc", "*.nbi"):
            for path in Path(cache).rglob(kind):
                os.truncate(path, path.stat().st_size // 2)
            if measure.evo(line, NUMBA_CACHE_DIR=cache).json["scores"] != expected:
                faults.append(f"compiled code in {kind} cut")


def read_only() -> None:
    """The install and the home folder, and then the output folder."""
    for name in ("", "schedules", "studies", "tasks"):
        source = Path(import_module(f"evo.{name}".strip(".")).__file__).parent
        junk = shutil.ignore_patterns("__pycache__")
        shutil.copytree(source, Path("locked/evo", name), ignore=junk, dirs_exist_ok=True)
    shutil.copytree(reference(next(iter(COMMANDS))), "locked/run")
    subprocess.run(["chmod", "-R", "a-w", "locked"], check=True)
    # root ignores permissions unless it gives that power up.
    humble = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    home = dict.fromkeys(("HOME", "PYTHONPATH"), str(Path("locked").resolve()))
    for line, expected in {
        "evolve --task cartpole --out free": {0},
        "evolve --task cartpole --out locked/new": {2},
        "resume locked/run --epochs 1": {1, 2},
        "export locked/run --out locked/policy.py": {1, 2},
    }.items():
        words = [*humble, sys.executable, "-m", "evo", *line.split()]
        ended = subprocess.run(words, env=os.environ | home, capture_output=True, text=True)
        if ended.returncode not in expected or "Traceback" in ended.stderr:
            faults.append(f"read-only, {line}: status {ended.returncode}: {ended.stderr[-600:]}")
    subprocess.run(["chmod", "-R", "u+w", "locked"], check=True)


def rivals() -> None:
    """Two runs on one folder, and two cold starts on one cache."""
    for command in COMMANDS:
        reference(command)
        children = [begin(command), start(f"{command} --jobs 1 --out out")]
        if sorted(status_of(child, command) for child in children) != [0, 2]:
            faults.append(f"{command}: not exactly one of two was refused")
        require_same_end(command, "started twice")
    with tempfile.TemporaryDirectory() as cache:
        words = [sys.executable, "-m", "evo", "evaluate", "paper-net"]
        keywords = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "stdout": subprocess.PIPE}
        pair = [subprocess.Popen(words, stderr=subprocess.DEVNULL, **keywords) for _ in range(2)]
        outputs = {process.communicate()[0] for process in pair}
        if outputs != {subprocess.run(words, **keywords).stdout} or not all(outputs):
            faults.append("two cold starts")


if __name__ == "__main__":
    # The runs are short, and still have to meet many checkpoints.
    runner.CHECKPOINT_SECONDS = lineups.SECONDS_BETWEEN_NOTES = 0.02
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("study.toml").write_text(STUDY)
        for job in sys.argv[1:] or ("kills", "full_disk", "cuts", "read_only", "rivals"):
            before = len(faults)
            globals()[job]()
            print(f"{job}: {len(faults) - before} faults", *faults[before:], sep="\n  ", flush=True)
    sys.exit(bool(faults))
