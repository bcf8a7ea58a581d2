"""A task's definition: what its name stands for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from evo.arenas.base import Arena
from evo.arenas.scores import Context
from evo.errors import InputError, look_up
from evo.optimizers import OWN_METHOD, Method, optimizer_type
from evo.optimizers.base import Optimizer
from evo.policies.policy import Policy
from evo.problems.families import FAMILIES, Architecture
from evo.problems.learning import LearnerSpec
from evo.problems.task import Task
from evo.recording.clips import Renderer
from evo.support.records import Record

COMPUTED_INPUTS = (
    "evo computes some of these inputs from the game's state, and your game has to do the same."
)
PLAIN_INPUTS = "For inputs as a player sees them, train with --set observations=plain."


@dataclass(frozen=True, kw_only=True, eq=False)
class TaskDefinition:
    arena: Arena
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Its budget and what counts as a result. A game says nothing here about the search."""
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Named sets of settings, each used in place of the defaults."""
    players: Mapping[str, Policy] = field(default_factory=dict)
    rivals: tuple[str, ...] = ()
    """The built-in players that a run's champion is tested beside."""
    context: Context = field(default_factory=Context)
    method: str | None = None
    """The optimizer, unless a race is to choose it."""
    remark: str = ""
    """What every report on it has to say."""
    inputs_remark: str = ""
    """What every export has to say of its inputs."""
    objection: str = ""
    """Why no new run may begin. Saved ones still open."""
    noisy: bool = True
    """Whether the seed matters. If not, every evaluation is as good as a validation."""
    is_editable: bool = False
    """Whether its code is the user's, and so may change while a job rests."""
    start: Policy | None = None
    """Where the task's author wants the search to begin."""
    learner_specs: Mapping[str, LearnerSpec] = field(default_factory=dict)
    """For online learners, by the name of their layers."""
    real: Callable[[bool], Arena] | None = None
    """Opens the real game that this one imitates, visibly or not."""
    renderer: Renderer | None = None
    """For replays."""
    families: Mapping[str, Callable[[Any, Architecture], Task]] = field(
        default_factory=FAMILIES.copy
    )
    """The kinds of policy that can be trained here."""
    family_settings: type[Record] = Record
    """Settings of its own families, which they find in an architecture's `model_extra`."""
    own_optimizer: type[Optimizer[Any]] | None = None
    """A user's. It is kept here, so that it reaches the workers."""

    def with_method(self, method: Method | None) -> Self:
        """With the optimizer of that name or class as its `method`, if one is given."""
        if method is None or isinstance(method, str):
            return replace(self, method=method or self.method)
        if not (isinstance(method, type) and issubclass(method, Optimizer)):
            raise InputError(f"A method is a name or a subclass of evo.Optimizer, not {method!r}.")
        return replace(self, method=OWN_METHOD + method.__name__, own_optimizer=method)

    def optimizer(self, method: str) -> type[Optimizer[Any]]:
        if not method.startswith(OWN_METHOD):
            return optimizer_type(method)
        if not self.own_optimizer or method != OWN_METHOD + self.own_optimizer.__name__:
            name = method.removeprefix(OWN_METHOD)
            raise InputError(f"Saved files hold no code. From Python, pass method={name} again.")
        return self.own_optimizer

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
        if architecture.family == "tree" and "tree" not in self.families:
            raise InputError(
                f"{self.arena.id.name} has no decision tree as a baseline. "
                "Compare the run with another."
            )
        return look_up("policy family", architecture.family, self.families)(
            self.arena, architecture
        )
