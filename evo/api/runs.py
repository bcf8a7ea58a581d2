"""Start, resume and report training runs."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from evo import tasks
from evo.api.devices import workers_for
from evo.api.players import Opponents, Player, TaskOptions, as_list, find_player
from evo.api.replays import leave_replay
from evo.arenas.functions import DOMAIN
from evo.errors import InputError
from evo.optimizers import Method
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.problems.families import NetworkTask, TreeTask
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.notebook import Reported
from evo.reports.runs import ReportListener, champion_scores, run_report
from evo.reports.summary import Summary, summarize
from evo.support.disk import patiently
from evo.support.fingerprint import differ, fingerprint
from evo.support.folders import check_free, free_path, locked, resume_command
from evo.tasks import TaskSpec
from evo.tasks.locations import locations_for
from evo.training.command import training_command
from evo.training.configuring import configure
from evo.training.edits import same_task, task_has_changed
from evo.training.folder import RunFolder
from evo.training.loop import Training
from evo.training.result import Result
from evo.training.runner import Callback, held_out_result, train_to_end, training_for
from evo.training.settings import CALLABLE, SELF, Budget, Settings, callables_in
from evo.training.tally import Epoch

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)


class Limits(TypedDict, total=False):
    epochs: int
    steps: int
    time: float | str


class Keywords(Limits, total=False):
    """The keywords of every training function; docs/training.md explains them."""

    options: TaskOptions
    space: Mapping[str, Any] | str | Path
    preset: str
    init: Player
    opponent: Opponents
    fixed: Mapping[str, Player]
    noise: float
    out: str | Path
    jobs: int
    cluster: str
    device: str
    callbacks: Sequence[Callback]
    seed: int
    target: float
    objective: str
    hidden: Sequence[int]
    activation: str
    bias: bool
    memory: int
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


@dataclass(frozen=True, repr=False)
class Run(Reported):
    """A finished run."""

    folder: RunFolder
    policy: Policy
    result: Result
    report: Report
    has_tree_baseline: bool = False

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:  # type: ignore[override]
        return self.folder.path

    @property
    def history(self) -> DataFrame:
        """A row for each epoch, with the fields of `Epoch`."""
        from pandas import DataFrame  # It is slow to import.

        whole = dict.fromkeys(("epoch", "stage", "steps", "chains"), int)
        return DataFrame(self.folder.epochs(), columns=list(Epoch._fields)).astype(whole)

    @property
    def test(self) -> Summary:
        """The champion's scores on the held-out seeds."""
        return summarize(champion_scores(self.result), self.result.distinct)


def anneal(task: TaskSpec, **settings: Unpack[Annealing]) -> Run:
    """Train a policy for `task` by simulated annealing."""
    return evolve(task, "anneal", **settings)


def evolve(
    task: TaskSpec,
    method: Method | None = None,
    *,
    options: TaskOptions | None = None,
    preset: str | None = None,
    init: Player | None = None,
    distill: Player | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
    callbacks: Sequence[Callback] = (),
    **given: Any,
) -> Run:
    """Train a policy for `task`, by default with whatever method wins a race.

    `given` takes the other `Keywords`, and the method's own settings.
    """
    domain = DOMAIN if callable(task) else ("space",)
    options = {**(options or {}), **{key: given.pop(key) for key in domain if key in given}}
    definition = tasks.load(task, options).with_method(method)
    named = {"preset": preset, "init": init, "distill": distill, **given}
    rivals = as_list(given.get("opponent", ()))
    given["opponent"] = [
        rival if rival == SELF else find_player(rival, definition) for rival in rivals
    ]
    given["fixed"] = {
        k: p and find_player(p, definition) for k, p in given.get("fixed", {}).items()
    }
    start = None if init is None else definition.arena.renamed(find_player(init, definition))
    if distill is not None:
        if init is not None:
            raise InputError("Give --init or --distill, not both.")
        start = _distilled(distill, definition, configure(definition, None, given, preset))
    settings = configure(definition, None, given, preset, start)
    command = training_command(settings, named, options or {})
    workers = workers_for(jobs, cluster, device)
    training = training_for(
        settings.replace(command=command), definition, workers, callables_in(given)
    )
    return start_run(training, definition, out_folder(out, definition, settings.method), callbacks)


def start_run(
    training: Training, definition: TaskDefinition, path: Path, callbacks: Sequence[Callback]
) -> Run:
    folder = RunFolder(path)
    check_free(folder.path)
    training.prepare()  # A game that does not compile leaves no folder.
    folder.create(training, **locations_for(folder.path, [training.settings.task.options]))
    with locked(folder.path):
        return _finish(training, definition, folder, callbacks)


def _distilled(teacher: Player, definition: TaskDefinition, settings: Settings) -> Policy:
    from evo.training.distillation import distill  # scikit-learn is slow to import.

    student = definition.task(settings.stages[-1].architecture)
    if not isinstance(student, TreeTask):
        raise InputError("Only a general decision tree can be distilled. Use evo baseline.")
    policy = definition.arena.renamed(find_player(teacher, definition))
    return distill(policy, student, definition, settings.seed)


def out_folder(out: str | Path | None, definition: TaskDefinition, job: str) -> Path:
    name = re.sub(r"[^\w.-]+", "", definition.arena.id.name.rpartition(":")[2])
    return Path(out) if out else free_path(Path("runs"), f"{name}-{job.rpartition(':')[2]}")


def run_in(path: Path, settings: Settings, definition: TaskDefinition, workers: Workers) -> Run:
    """Train a run that is part of a larger job, from wherever it got to before."""
    folder, training = RunFolder(path), training_for(settings, definition, workers)
    if not path.exists():
        folder.create(training)
    folder.restore(training)
    return _finish(training, definition, folder, ())


def resume_run(
    run: str | PathLike[str],
    *,
    task: TaskSpec | None = None,
    method: Method | None = None,
    options: TaskOptions | None = None,
    schedule: Callable[[int], float] | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
    callbacks: Sequence[Callback] = (),
    **more: Unpack[Limits],
) -> Run:
    """Go on with a stopped run. With `epochs`, `steps` or `time`, train for that much more.

    A run folder holds no code, so your own `task`, `method` or `schedule` has to be given again.
    """
    folder, extension = RunFolder(run), Budget.checked(more)
    settings = folder.settings()
    definition = tasks.reload(settings.task, task, folder.path, options).with_method(method)
    settings = settings.replace(task=same_task(settings.task, definition))
    callables = callables_in({"schedule": schedule})
    _check_callables(settings, callables)
    training = training_for(settings, definition, workers_for(jobs, cluster, device), callables)
    with locked(folder.path):
        folder.restore(training)
        if task_has_changed(training, definition):
            _begin_anew(training, folder, is_extended=bool(extension.limits))
        if extension.limits:
            patiently(folder.result.unlink, missing_ok=True)
            training.extend(extension)
        training.settings.save(folder.config)
        return _finish(training, definition, folder, callbacks)


def _begin_anew(training: Training, folder: RunFolder, *, is_extended: bool) -> None:
    if training.progress == 1 and not is_extended:
        raise InputError(
            f"The task has changed since {folder.path} was trained, and its budget is spent. "
            "Add --steps, --epochs or --time to train on, or score it with evo evaluate."
        )
    training.begin_anew()
    patiently(folder.result.unlink, missing_ok=True)
    logger.warning("The task has changed, so the search begins anew from its champion.")


def report(run: str | PathLike[str]) -> Path:
    """Draw a run's report again, finished or not, and return its path."""
    folder = RunFolder(run)
    write_report(run_report(folder), folder.path)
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
        if not str(stored.get(name)).startswith(CALLABLE) or differ(
            str(stored[name]).removeprefix(CALLABLE), fingerprint(function)
        ):
            raise InputError(f"That is not the {name} that this run began with. Start a new run.")


def _finish(
    training: Training, definition: TaskDefinition, folder: RunFolder, callbacks: Sequence[Callback]
) -> Run:
    if training.finished:
        logger.info("%s is finished; --epochs, --steps or --time extends it.", folder.path)
    else:
        logger.info("Training in %s", folder.path)
    try:
        train_to_end(training, folder, callbacks)
        result = held_out_result(training, definition)
        result.save(folder.result)
        leave_replay(
            folder, training.champion.policy, replace(definition, context=training.context)
        )
        content = run_report(folder)
        for callback in callbacks:
            if isinstance(callback, ReportListener):
                callback.on_report(content)
        write_report(content, folder.path)
    except BaseException:
        again = resume_command(folder.path, training.settings.task.name)
        logger.info("Stopped. The best policy so far is %s. Go on with: %s", folder.policy, again)
        raise
    is_network = isinstance(training.task, NetworkTask)
    has_tree = is_network and "tree" in definition.families
    return Run(folder, training.champion.policy, result, content, has_tree)
