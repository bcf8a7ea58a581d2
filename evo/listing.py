"""What a task's name stands for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from evo.arena import Arena
from evo.errors import InputError, look_up
from evo.learners.lesson import Lesson
from evo.policies.policy import Policy
from evo.policy_tasks import FAMILIES, Architecture
from evo.staging import Stage
from evo.task import Context, Task


@dataclass(frozen=True, kw_only=True, eq=False)
class Listing:
    arena: Arena
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The training settings that suit it."""
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of settings, each used in place of the defaults."""
    players: Mapping[str, Policy] = field(default_factory=dict)
    rivals: tuple[str, ...] = ()
    """The built-in players that a run's champion is tested beside."""
    context: Context = field(default_factory=Context)
    method: str = "cmaes"
    """The optimizer that is measured best here."""
    remark: str = ""
    """What every report on it has to say."""
    noisy: bool = True
    """Whether the seed matters. If not, every evaluation is as good as a validation."""
    is_editable: bool = False
    """Whether its code is the user's, and so may change while a job rests."""
    start: Policy | None = None
    """Where the task's author wants the search to begin."""
    lessons: Mapping[str, Lesson] = field(default_factory=dict)
    """For online learners, by the name of their layers."""
    real: Callable[[bool], Arena] | None = None
    """Opens the real game that this one imitates, visibly or not."""
    stage: Stage | None = None
    """For replays."""
    families: Mapping[str, Callable[[Any, Architecture], Task]] = field(
        default_factory=FAMILIES.copy
    )
    """The kinds of policy that can be trained here."""

    def against(self, rivals: Sequence[Policy]) -> Self:
        """With these opponents in place of its own, if there are any."""
        if rivals and self.arena.seats == 1:
            raise InputError(f"{self.arena.id.name} has one seat, and takes no opponent.")
        for rival in rivals:
            self.arena.admit(rival)
        return replace(self, context=Context(opponents=tuple(rivals))) if rivals else self

    def made_real(self, visible: bool = False) -> Self:
        if self.real is None:
            raise InputError(f"{self.arena.id.name} imitates no real game. Drop --real.")
        return replace(self, arena=self.real(visible))

    def player(self, player: Policy | str) -> Policy:
        return player if isinstance(player, Policy) else look_up("player", player, self.players)

    def task(self, architecture: Architecture) -> Task:
        return look_up("policy family", architecture.family, self.families)(
            self.arena, architecture
        )
