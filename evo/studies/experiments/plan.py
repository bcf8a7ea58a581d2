"""A study's file, and the runs that it asks for."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from evo.errors import unknown
from evo.learners.settings import Learner
from evo.problems.definition import TaskDefinition
from evo.studies.migration import configure_as_begun
from evo.support.jobs import Plan
from evo.support.records import Record, read_toml
from evo.tasks import registered, study_files
from evo.training.command import training_command
from evo.training.configuring import configure
from evo.training.settings import MAX_EPISODES, Budget, Settings

MAX_SEEDS = 1000


class StudyTask(Record):
    name: str
    options: dict[str, JsonValue] = Field(default_factory=dict)
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """For all methods on this task."""
    label: str = ""

    def __str__(self) -> str:
        return self.label or self.name


class Matches(Record):
    """Each run's champion meets each opponent. Its mean win rate is then the run's score."""

    opponents: tuple[str, ...] = Field(min_length=1)
    episodes: int = Field(1000, ge=1, le=MAX_EPISODES)
    real: bool = False
    """In the real game, if it is installed."""
    real_options: dict[str, JsonValue] = Field(default_factory=dict)
    """What the tasks' options gain if it is."""
    published: dict[str, tuple[float, ...]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_rate_an_opponent(self) -> Self:
        lengths = {
            len(self.opponents),
            len(set(self.opponents)),
            *map(len, self.published.values()),
        }
        if len(lengths) > 1:
            raise ValueError("list each opponent once, and one published rate for each")
        return self


class Claim(Record):
    text: str
    better: str
    worse: str


class Online(Record):
    """Tabular learners, which meet the opponents of the matches."""

    learners: dict[str, Learner] = Field(default_factory=dict, max_length=20)
    """Each learns afresh against each opponent."""
    generalists: dict[str, Learner] = Field(default_factory=dict, max_length=20)
    """Each learns once, against the task's own opponents."""
    claims: tuple[Claim, ...] = ()

    @property
    def everyone(self) -> dict[str, Learner]:
        return self.learners | self.generalists

    @model_validator(mode="after")
    def _claims_name_learners(self) -> Self:
        for claim in self.claims:
            for name in {claim.better, claim.worse} - self.learners.keys():
                raise unknown("learner", name, self.learners)
            if claim.better == claim.worse:
                raise ValueError("a claim needs two different learners")
        return self


class Study(Plan):
    file: ClassVar[str] = "study.json"
    activity: ClassVar[str] = "Training"

    title: str = ""
    description: str = ""
    tasks: tuple[StudyTask, ...] = Field(min_length=1)
    seeds: tuple[int, ...] = Field((1, 2, 3, 4, 5), min_length=2, max_length=MAX_SEEDS)
    budget: Budget = Budget()
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    methods: dict[str, dict[str, JsonValue]] = Field(min_length=2, max_length=30)
    published: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """A paper's episode scores for some of the methods, to be shown beside ours."""
    normalize: dict[str, tuple[float, float]] | None = None
    """The low and the high score of each task."""
    matches: Matches | None = None
    online: Online | None = None

    @field_validator("tasks", mode="before")
    @classmethod
    def _names_are_tasks(cls, tasks: Any) -> Any:
        entries = [tasks] if isinstance(tasks, str) else tasks
        if not isinstance(entries, list | tuple):
            return entries
        return [{"name": entry} if isinstance(entry, str) else entry for entry in entries]

    @field_validator("seeds", mode="before")
    @classmethod
    def _a_count_is_the_first_seeds(cls, seeds: Any) -> Any:
        return range(1, min(seeds, MAX_SEEDS + 1) + 1) if isinstance(seeds, int) else seeds

    @field_validator("methods", mode="before")
    @classmethod
    def _names_are_methods(cls, methods: Any) -> Any:
        return {str(name): {} for name in methods} if isinstance(methods, list | tuple) else methods

    @model_validator(mode="after")
    def _nothing_repeats(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")
        if len(set(map(str, self.tasks))) < len(self.tasks):
            raise ValueError("a task is listed twice; give each a label")
        if self.online and (len(self.tasks) > 1 or not self.matches):
            raise ValueError("online learners need one task, and matches")
        names = [*self.online.learners, *self.online.generalists] if self.online else []
        if len({*names, *self.methods}) < len(names) + len(self.methods):
            raise ValueError("a learner has the name of another, or of a method")
        for name in set(map(str, self.tasks)) - self.normalize.keys() if self.normalize else ():
            raise ValueError(f"normalize has no low and high for {name}")
        for name in self.published.keys() - self.methods.keys():
            raise unknown("published method", name, self.methods)
        return self


class Job(NamedTuple):
    task: int
    method: str
    settings: Settings
    folder: Path
    """Within the study's."""


def read_study(file_or_name: str | Path | Mapping[str, Any]) -> Study:
    if isinstance(file_or_name, Mapping):
        return Study.checked({"title": "Study", **file_or_name}, "study key")
    path = Path(file_or_name)
    if not path.is_file() and not path.suffix:
        if str(path) not in (built_in := study_files()):
            raise unknown("study", str(path), [*built_in, *registered("STUDIES")])
        path = built_in[str(path)]
    study = Study.checked({"title": path.stem} | read_toml(path), "study key")
    return study.replace(tasks=[_found_beside(task, path.parent) for task in study.tasks])


def _found_beside(task: StudyTask, folder: Path) -> StudyTask:
    """A task's file is looked for in the working folder, and then beside the study's."""
    file, _, name = task.name.rpartition(":")
    if not file.endswith(".py") or Path(file).exists() or not (folder / file).exists():
        return task
    return task.replace(name=f"{folder / file}:{name}", label=str(task))


def jobs_of(
    study: Study, definitions: list[TaskDefinition], *, as_begun: bool = False
) -> Iterator[Job]:
    for index, (task, definition) in enumerate(zip(study.tasks, definitions, strict=True)):
        for number, (label, own) in enumerate(study.methods.items()):
            shared: dict[str, Any] = study.budget.limits | study.settings | task.settings | own
            method, preset = shared.pop("method", label), shared.pop("preset", None)
            for seed in study.seeds:
                given = shared | {"seed": seed}
                settings = (configure_as_begun if as_begun else configure)(
                    definition, method, given, preset
                )
                command = training_command(settings, {"preset": preset} | given, task.options)
                folder = Path(slug(index, str(task)), slug(number, label), f"seed-{seed}")
                yield Job(index, label, settings.replace(command=command), "runs" / folder)


def slug(index: int, name: str) -> str:
    return f"{index + 1}-" + re.sub(r"\W+", "-", name)[-40:].strip("-")
