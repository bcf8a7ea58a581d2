"""Install Showdown, and talk to it in a Node process."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer
from typing import Any, Self

from platformdirs import user_cache_path

from evo.errors import InputError
from evo.support.shell import evo_command

PACKAGE, VERSION = "pokemon-showdown", "0.11.11"


def _remedy() -> str:
    has_node = shutil.which("node") and shutil.which("npm")
    first = "Run" if has_node else "Install Node.js 26 or later, and run"
    return f"{first}: {evo_command('setup', 'showdown')}"


def cache_folder() -> Path:
    return user_cache_path("evo-toolkit")


def install() -> Path:
    if not (npm := shutil.which("npm")):
        raise InputError(f"Showdown is installed by npm, which is missing. {_remedy()}")
    cache_folder().mkdir(parents=True, exist_ok=True)
    # Only its server needs the optional packages and the install scripts.
    flags = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"]
    command = [npm, "install", *flags, "--prefix", str(cache_folder()), f"{PACKAGE}@{VERSION}"]
    if subprocess.run(command, check=False).returncode:
        raise InputError(f"npm could not install {PACKAGE}; its message is above.")
    return package_folder()


def package_folder() -> Path:
    """In evo's cache, or else on NODE_PATH."""
    others = filter(None, os.environ.get("NODE_PATH", "").split(os.pathsep))
    for folder in (cache_folder() / "node_modules", *map(Path, others)):
        if (folder / PACKAGE / "package.json").is_file():
            return (folder / PACKAGE).resolve()
    raise InputError(f"Pokémon Showdown is not installed. {_remedy()}")


def installed_version() -> str:
    return str(json.loads((package_folder() / "package.json").read_bytes())["version"])


def node_command(script: Path) -> list[str]:
    if not (node := shutil.which("node")):
        raise InputError(f"Pokémon Showdown runs on Node.js, which is missing. {_remedy()}")
    return [node, str(script), str(package_folder())]


class Bridge:
    is_late = False

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            node_command(Path(__file__).with_name("bridge.cjs")),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()

    def call(self, command: str, **arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"command": command, **arguments}).encode() + b"\n")
            self.process.stdin.flush()
        if not (answer := self.process.stdout.readline()).endswith(b"\n"):
            if self.is_late:
                raise TimeoutError
            raise InputError(f"Showdown has crashed, and may need installing again. {_remedy()}")
        return json.loads(answer)

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """After that long, the process is killed, and calls raise `TimeoutError`."""
        timer = Timer(seconds, self._give_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _give_up(self) -> None:
        self.is_late = True
        self.process.kill()
