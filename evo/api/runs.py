"""Start, resume and report training runs."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from evo import tasks
from evo.api.players import Player, TaskOptions, find_player
from evo.errors import InputError, look_up
from evo.listing import Listing
from evo.policies.policy import Policy
from evo.studies.reports.document import Report
from evo.studies.run_report import champion_scores, run_report
from evo.studies.summary import Summary, summarize
from evo.training.command import command_line
from evo.training.folder import Result, RunFolder, free_path
from evo.training.loop import Training
from evo.training.runner import Callback, held_out_result, train_to_end
from evo.training.settings import CALLABLE, Budget, Settings, configure, storable
from evo.workers import Workers

logger = logging.getLogger(__name__)


class Limits(TypedDict, total=False):
    epochs: int
    steps: int
    time: float | str


class Keywords(Limits, total=False):
    """The keywords of every training function; docs/training.md explains them."""

    options: TaskOptions
    preset: str
    init: Player
    out: str | Path
    jobs: int
    callbacks: Sequence[Callback]
    seed: int
    target: float
    objective: str
    hidden: Sequence[int]
    activation: str
    bias: bool
    population: int
    episodes: int
    chains: int
    step: float
    validation_episodes: int
    test_episodes: int


class Annealing(Keywords, total=False):
    schedule: str | Callable[[int], float]
    t0: float
    fall: float
    rate: float
    alpha: float
    plateau: int


@dataclass(frozen=True)
class Run:
    """A finished run."""

    folder: RunFolder
    policy: Policy
    result: Result
    report: Report

    @property
    def path(self) -> Path:
        return self.folder.path

    @property
    def test(self) -> Summary:
        """The champion's scores on the held-out seeds."""
        return summarize(champion_scores(self.result))


def anneal(task: str, **settings: Unpack[Annealing]) -> Run:
    """Train a policy for `task` by simulated annealing."""
    return train(task, "anneal", **settings)


def train(
    task: str,
    method: str,
    *,
    options: TaskOptions | None = None,
    preset: str | None = None,
    init: Player | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    callbacks: Sequence[Callback] = (),
    **given: Any,
) -> Run:
    given = {name: value for name, value in given.items() if value is not None}
    listing = tasks.load(task, options)
    defaults = look_up("preset", preset, listing.presets) if preset else listing.defaults
    start = None if init is None else find_player(init, listing)
    named = {"task": task, "preset": preset, "init": "POLICY" if init is start and init else init}
    settings = configure(listing.arena.id, method, defaults, given, start).replace(
        command=command_line(method, named | given, options or {})
    )
    callables = {name: value for name, value in given.items() if callable(value)}
    training = Training(settings, listing, Workers.of(jobs), callables)
    path = Path(out) if out else free_path(Path("runs"), f"{listing.arena.id.name}-{method}")
    folder = RunFolder.create(path, settings, training.champion.policy)
    with folder.locked():
        return _finish(training, listing, folder, callbacks)


def resume(
    run: str | Path,
    *,
    schedule: Callable[[int], float] | None = None,
    jobs: int | None = None,
    callbacks: Sequence[Callback] = (),
    **more: Unpack[Limits],
) -> Run:
    """Go on with a stopped run. With `epochs`, `steps` or `time`, train for that much more."""
    folder, extension = RunFolder(run), Budget.checked(more)
    settings = folder.settings()
    listing = tasks.load(settings.task.name, settings.task.options)
    if listing.arena.id.version != settings.task.version:
        raise InputError(f"The rules of {settings.task.name} have changed. Start a new run.")
    callables = {"schedule": schedule} if schedule else {}
    _check_callables(settings, callables)
    training = Training(settings, listing, Workers.of(jobs), callables)
    with folder.locked():
        folder.restore(training)
        if extension.limits:
            folder.result.unlink(missing_ok=True)
            training.extend(extension)
            training.settings.save(folder.config)
        return _finish(training, listing, folder, callbacks)


def report(run: str | Path) -> Path:
    """Draw a run's report again, finished or not, and return its path."""
    folder = RunFolder(run)
    _write(run_report(folder), folder)
    return folder.report


def _check_callables(settings: Settings, callables: Mapping[str, object]) -> None:
    stored = settings.stages[-1].tuning
    for name, value in stored.items():
        if str(value).startswith(CALLABLE) and name not in callables:
            raise InputError(
                f"This run's {name} is a Python function, which a run folder does not hold. "
                f"Pass it again: evo.resume(run, {name}=...)."
            )
    for name, function in callables.items():
        if storable(function) != stored.get(name):
            raise InputError(f"That is not the {name} that this run began with. Start a new run.")


def _finish(
    training: Training, listing: Listing, folder: RunFolder, callbacks: Sequence[Callback]
) -> Run:
    if training.finished:
        logger.info("%s is finished; --epochs, --steps or --time extends it.", folder.path)
    else:
        logger.info("Training in %s", folder.path)
    try:
        train_to_end(training, folder, callbacks)
        result = held_out_result(training, listing)
        result.save(folder.result)
        content = run_report(folder)
        _write(content, folder)
    except KeyboardInterrupt:
        logger.info(
            "Stopped. The best policy so far is %s. Go on with: evo resume %s",
            folder.policy,
            folder.path,
        )
        raise
    return Run(folder, training.champion.policy, result, content)


def _write(content: Report, folder: RunFolder) -> None:
    from evo.studies.reports.html import write_html  # seaborn takes seconds to import

    write_html(content, folder.report)
