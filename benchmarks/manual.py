"""Run every command and program of the README and the docs from an installed wheel.

python benchmarks/manual.py [PAGE ...]

Each page gets an empty folder, with the examples and the files that it takes a reader to have.
Budgets are cut short. Commands that need a card or a window are only parsed, as are installs and
commands within a sentence. The wheel's dependencies are this Python's, which needs the extra
`test`. Node, Chromium and Mono have to be on the path.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from contextlib import ExitStack, chdir
from pathlib import Path
from time import perf_counter

import readers_files

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
NAMED = re.compile(r"(?:#|//) (\w+\.\w+)\n")
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
SCHEDULER = "tcp://127.0.0.1:18786"
TRAINING = "--steps 40000 --tune validation_episodes=8 --tune test_episodes=8"
BUDGETS = {
    "anneal": TRAINING,
    "evolve": TRAINING,
    "baseline": TRAINING,
    "search": f"{TRAINING} --trials 2",
    "resume": "--time 1s",
    "evaluate": "--episodes 4",
    "mine": "--fights 20000",
    "balance": "--fights 20000",
    "learn": "--games 10",
}
STUDY_BUDGETS = {
    r"^(budget|seeds) = .*\n": "",
    r"^tasks = ": "seeds = 2\nbudget = { steps = 40_000 }\ntasks = ",
    r"\b(steps) = [\d_]+": r"\1 = 40_000",
    r"(episodes|games) = [\d_]+": r"\1 = 4",
}
PARSE = """
import shlex, sys, typer
from evo.cli import app
for line in sys.stdin:
    is_whole, _, verb, *words = shlex.split(line)
    command = typer.main.get_command(app).commands[verb]
    known = {flag for own in command.params for flag in (*own.opts, *own.secondary_opts)}
    assert all(word in known | {"--help"} for word in words if word.startswith("--")), line
    if is_whole == "True":
        command.make_context(verb, words)
"""


def install(folder: Path) -> None:
    """Build a wheel, and put its `evo` and `python` first on the path."""
    pip = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,), place = folder.glob("*.whl"), folder / "venv"
    venv.create(place)
    target = ["--python", place / "bin" / "python"]
    subprocess.run([*pip, *target, "install", "--no-deps", wheel], check=True)
    (site,) = place.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    paths = place / "bin", sysconfig.get_path("scripts"), os.environ["PATH"]
    os.environ["PATH"] = os.pathsep.join(map(str, paths))
    os.environ.pop("PYTHONPATH", None)
    found = subprocess.check_output(["python", "-c", "import evo; print(evo.__file__)"], cwd=folder)
    assert found.decode().startswith(str(place)), found


class Reader:
    """Follows one page in the current folder."""

    def __init__(self, servers: ExitStack) -> None:
        self.servers, self.program = servers, Path("program.py")
        self.ran = self.parsed = 0

    def follow(self, text: str) -> None:
        for block in BLOCK.finditer(text):
            language, code = block.groups()
            if language == "csv":  # The text before it gives its name.
                Path(re.findall(r"`(\w+\.csv)`", text[: block.start()])[-1]).write_text(code)
                continue
            if named := NAMED.match(code):
                self.program = Path(named[1])
                self.program.write_text("")
            self.block(language, code, is_named=bool(named))
        for line in re.findall(r"`(evo [a-z][^`]*)`", BLOCK.sub("", text)):
            self.parse(" ".join(line.split()), is_whole=False)
        for path in re.findall(r"`(?:python )?((?:benchmarks|docs|evo|tests)/[\w/.]*)", text):
            assert (ROOT / path).exists(), f"There is no {path}."

    def block(self, language: str, code: str, *, is_named: bool) -> None:
        if language in ("py", "toml", "csharp"):
            self.program.write_text(self.program.read_text() + "\n\n" * (not is_named) + code)
        match language:
            case "sh":
                for line in filter(None, code.replace("\\\n", "").splitlines()):
                    for command in line.split(" && "):
                        self.command(command)
            case "python":
                Path("snippet.py").write_text(code)
                self.run("python", "snippet.py")
            case "py":
                self.run("python", self.program)
            case "csharp":
                self.run("mcs", "-out:game.exe", *Path().glob("*.cs"))
                self.run("mono", "game.exe")
            case "toml":
                tomllib.loads(code)
            case "json":
                json.loads(code)
            case _:
                raise AssertionError(f"Nothing runs a block of {language}.")

    def command(self, line: str) -> None:
        line = line.replace(".venv/bin/", "").replace("tcp://HOST:8786", SCHEDULER)
        match words := shlex.split(line, comments=True):
            case ["python3", "-m", "venv", _] | ["pytest", *_]:
                self.parsed += 1  # .ci/run does these in a clone.
            case ["pip", "install", *_, source]:
                assert source.strip(".[]") in ("", *EXTRAS), source
                self.parsed += 1
            case ["dask", "scheduler"]:
                self.serve(*words, "--host", SCHEDULER, "--no-dashboard")
            case ["dask", "worker", *_]:
                self.serve(*words, "--host", "127.0.0.1", "--no-dashboard")
            case ["evo", *rest] if "cuda" in rest or "--visible" in rest:
                self.parse(line.partition("#")[0], is_whole=True)
            case ["evo", "study", name]:
                self.run("evo", "study", small_study(name))
            case ["evo", verb, *rest]:
                readers_files.provide(rest)
                self.run(
                    *words, *budget(verb, rest), statuses=(0, 1) if "--fail-above" in rest else (0,)
                )
            case _:
                self.run(*words)

    def run(self, *words: object, statuses: tuple[int, ...] = (0,)) -> None:
        line, started = list(map(str, words)), perf_counter()
        done = subprocess.run(line, capture_output=True, text=True)
        print(f"  {perf_counter() - started:5.1f} s  {shlex.join(line)}", flush=True)
        assert done.returncode in statuses and "Traceback" not in done.stderr, done.stderr
        self.ran += 1

    def serve(self, *words: str) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        server = self.servers.enter_context(subprocess.Popen(words, **quiet))
        self.servers.callback(server.terminate)
        self.ran += 1

    def parse(self, line: str, *, is_whole: bool) -> None:
        subprocess.run(["python", "-c", PARSE], input=f"{is_whole} {line}", text=True, check=True)
        self.parsed += 1


def budget(verb: str, words: list[str]) -> list[str]:
    if "--exploit" in words:
        return ["--steps", "40000", "--episodes", "4"]
    if verb == "compare" and "--real" in words:
        return ["--episodes", "4"]
    return BUDGETS.get(verb, "").split()


def small_study(name: str) -> Path:
    """A copy of a reader's study or a built-in one."""
    (source,) = [Path(name)] if name.endswith(".toml") else ROOT.glob(f"evo/**/studies/{name}.toml")
    text = source.read_text("utf-8")
    for pattern, smaller in STUDY_BUDGETS.items():
        text = re.sub(pattern, smaller, text, flags=re.MULTILINE)
    (small := Path(f"small-{source.name}")).write_text(text, "utf-8")
    return small


def main() -> int:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    failed, ran, parsed = [], 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        install(Path(scratch))
        for page in (own for own in pages if own.stem in (sys.argv[1:] or [own.stem])):
            print(page.name)
            shutil.copytree(ROOT / "examples", Path(scratch, page.stem, "examples"))
            with chdir(Path(scratch, page.stem)), ExitStack() as servers:
                reader = Reader(servers)
                try:
                    reader.follow(page.read_text("utf-8"))
                except (AssertionError, subprocess.CalledProcessError) as error:
                    print(f"  FAILED: {error}")
                    failed.append(page.name)
            ran, parsed = ran + reader.ran, parsed + reader.parsed
    print(f"{ran} ran and {parsed} were parsed. Pages that failed: {', '.join(failed) or 'none'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
