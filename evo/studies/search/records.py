"""What a search stores: its plan, and the trials that are done."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from pydantic import Field, JsonValue

from evo.policies.policy import Policy, TaskId
from evo.studies.search.space import SearchSpace
from evo.support.jobs import Plan
from evo.support.records import Record

SAMPLERS = ("grid", "random", "optuna")
MAX_TRIALS = 10_000


class Trial(Record):
    settings: dict[str, JsonValue]
    state: Literal["complete", "pruned", "failed"] = "complete"
    scores: tuple[float, ...] = ()
    """The champion's validation score at each rung that it reached."""
    steps: int = 0
    fault: str = ""


class Leader(Record):
    """The best trial's champion. If it no longer gets its score, the task has changed."""

    policy: Policy
    episodes: int


class Search(Plan):
    file: ClassVar[str] = "search.json"
    activity: ClassVar[str] = "Searching"

    task: TaskId
    method: str
    sampler: str
    space: SearchSpace
    given: dict[str, JsonValue]
    """The settings that all trials share."""
    preset: str | None = None
    races: bool = False
    """Unless it was begun in format 1."""
    seed: int
    trials: int = Field(ge=1, le=MAX_TRIALS)
    batch: int = Field(ge=1, le=MAX_TRIALS)
    """Trials that are drawn together. It is fixed, so that the result is independent of --jobs."""
    command: str = ""
    done: tuple[Trial, ...] = ()
    leader: Leader | None = None

    def with_trials(self, batch: Sequence[tuple[Trial, Leader | None]]) -> Self:
        search = self.replace(done=(*self.done, *(trial for trial, _ in batch)))
        best = search.ranking()[0] - len(self.done)
        return search.replace(leader=batch[best][1]) if best >= 0 else search

    def ranking(self) -> list[int]:
        """The trials' numbers, best first. Of two with one score, the quicker is better."""

        def merit(number: int) -> tuple[object, ...]:
            trial = self.done[number]
            return trial.state == "complete", trial.scores[-1:], -trial.steps

        return sorted(range(len(self.done)), key=merit, reverse=True)
