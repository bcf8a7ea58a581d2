"""Find players and score them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from time import perf_counter
from typing import cast

from evo import tasks
from evo.api.devices import workers_for
from evo.arenas.base import VIEW
from evo.arenas.functions import FunctionArena
from evo.errors import InputError, unknown
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.reports.summary import Summary, summarize
from evo.support.arrays import Floats, Ints
from evo.support.fingerprint import differ
from evo.support.seeds import Purpose, episode_seeds
from evo.support.shell import evo_command
from evo.tasks import TaskSpec
from evo.training.folder import policy_at
from evo.training.objectives import succeeded
from evo.training.settings import MAX_EPISODES

logger = logging.getLogger(__name__)

type Player = Policy | PathLike[str] | str
"""A policy, a run folder, a policy file, or the name of a built-in player."""
type Opponents = Player | Sequence[Player]
type TaskOptions = Mapping[str, object]


@dataclass(frozen=True)
class Evaluation:
    task: str
    seeds: Ints
    scores: Floats
    metrics: dict[str, float]
    seconds: float
    distinct: int
    """After how many episodes the same ones come again."""
    opponents: tuple[str, ...]
    wins: Floats
    """For each episode: the metric `win_rate`, or else whether it scored above zero."""

    def __repr__(self) -> str:
        return f"<Evaluation on {self.task}: {self.summary}>"

    @property
    def summary(self) -> Summary:
        return summarize(self.scores, self.distinct)

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())


def load(player: Player, task: TaskSpec | None = None) -> Policy:
    """The policy that `player` names. `task` says whose built-in players are meant."""
    return find_player(player, tasks.load(task) if task else None)


def find_player(player: Player, definition: TaskDefinition | None) -> Policy:
    if isinstance(player, Policy):
        return player
    path, name = Path(player), fspath(player)
    if path.exists():
        return policy_at(path)
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no run folder or policy file {name}. Check the path.")
    definitions = [definition] if definition else map(tasks.load, tasks.WITH_PLAYERS)
    known: list[str] = []
    for entry in definitions:
        if name in entry.players:
            return entry.players[name]
        known += entry.players
    raise unknown("file or built-in player", name, dict.fromkeys(known))


def seat_all(
    players: Sequence[Player],
    task: TaskSpec | None,
    options: TaskOptions | None,
    opponent: Opponents = (),
    real: bool = False,
    visible: bool = False,
) -> tuple[list[Policy], TaskDefinition]:
    """The players, and where they are to play: on `task`, or else on the first one's own."""
    policies, definition, _ = _found(players, task, options)
    return policies, _seated(policies, definition, opponent, real, visible)


def seat_each(
    players: Sequence[Player],
    task: TaskSpec | None,
    options: TaskOptions | None,
    opponent: Opponents,
    real: bool = False,
) -> list[tuple[Policy, TaskDefinition]]:
    """As `seat_all`, but each sees a built-in game by the observations that it was trained on."""
    policies, definition, origin = _found(players, task, options)
    present, seen = definition.arena.id, definition.arena.interface.observations
    views = {seen: definition}
    for policy in policies:
        is_same_game = policy.task.name == present.name and present.name in tasks.BUILT_IN
        is_same_game &= VIEW not in (options or {})
        if is_same_game and policy.interface.observations not in views:
            rules = {key: value for key, value in present.options.items() if key != VIEW}
            view = {key: value for key, value in policy.task.options.items() if key == VIEW}
            own = tasks.reload(present.replace(options=rules | view), None, origin)
            views[policy.interface.observations] = own
    return [
        (own, _seated([own], views.get(own.interface.observations, definition), opponent, real))
        for own in policies
    ]


def _found(
    players: Sequence[Player], task: TaskSpec | None, options: TaskOptions | None
) -> tuple[list[Policy], TaskDefinition, Path]:
    """Also the file that the task's options were read from."""
    definition = (
        tasks.load(task, options) if isinstance(task, str) and task in tasks.BUILT_IN else None
    )
    # A saved player knows its task and options, and then says whose built-in players are meant.
    saved = [player for player in players if isinstance(player, Policy) or Path(player).exists()]
    if task and not (saved or definition):
        own = tasks.load(task, options)
        definition = own if players[0] in own.players or own.arena.seats > 1 else None
    first = find_player((saved or players)[0], definition)
    origin = Path() if not saved or isinstance(saved[0], Policy) else Path(saved[0])
    definition = tasks.reload(first.task, task, origin, options)
    policies = [find_player(player, definition) for player in players]
    if task:
        policies = [definition.arena.renamed(policy) for policy in policies]
    for policy in policies:
        if task is None and policy.task.name != first.task.name:
            raise InputError(
                f"The players are for {first.task.name} and {policy.task.name}. Choose with --task."
            )
        present = definition.arena.id
        if policy.task.name == present.name and differ(policy.task.source, present.source):
            logger.info("The task has changed since a policy was trained.")
    return policies, definition, origin


def _seated(
    policies: Sequence[Policy],
    definition: TaskDefinition,
    opponent: Opponents,
    real: bool,
    visible: bool = False,
) -> TaskDefinition:
    for policy in policies:
        definition.arena.admit(policy)
    definition = against(definition, opponent)
    return definition.made_real(visible) if real or visible else definition


def against(definition: TaskDefinition, opponent: Opponents) -> TaskDefinition:
    return definition.against([find_player(rival, definition) for rival in as_list(opponent)])


def name_all(players: Sequence[Player], given: Mapping[int, str] | None = None) -> list[str]:
    """Each gets the shortest name that tells it from the others, unless it is `given` one."""
    stems = [Path(player).stem for player in players if not isinstance(player, Policy)]
    names: list[str] = []
    for index, player in enumerate(players):
        name = f"policy {index + 1}"
        if given and index in given:
            name = given[index]
        elif not isinstance(player, Policy):
            path = Path(player)
            is_unique = stems.count(path.stem) == 1 and path.stem not in ("policy", "")
            name = (path.name if path.is_dir() else path.stem) if is_unique else fspath(player)
        names.append(f"{name} ({index + 1})" if name in names else name)
    return names


def as_list(players: Opponents) -> list[Player]:
    return list(players) if isinstance(players, list | tuple) else [cast(Player, players)]


def fresh_seeds(seed: int, episodes: int, what: str = "episodes") -> Ints:
    """Seeds that no run trains, validates or tests on."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"Invalid {what}: must be from 1 to {MAX_EPISODES:,} (got {episodes}).")
    return episode_seeds(Purpose.EVALUATION, seed, episodes)


def evaluate(
    player: Player,
    *,
    task: TaskSpec | None = None,
    options: TaskOptions | None = None,
    opponent: Opponents = (),
    real: bool = False,
    visible: bool = False,
    episodes: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    device: str | None = None,
) -> Evaluation:
    """Play fresh episodes. Players with the same `seed` meet the same ones.

    With `real`, they are played in the real game that the task imitates, and with `visible`
    in a window at its own speed. There are 1,000 by default, but fewer in a browser.
    """
    workers = workers_for(jobs, cluster, device)
    (policy,), definition = seat_all([player], task, options, opponent, real, visible)
    seeds = fresh_seeds(seed, definition.arena.usual_episodes if episodes is None else episodes)
    return evaluation_of(policy, definition, seeds, workers)


def evaluation_of(
    policy: Policy, definition: TaskDefinition, seeds: Ints, workers: Workers
) -> Evaluation:
    definition.arena.prepare(policy.parts, definition.context)
    started = perf_counter()
    scores = definition.arena.score(policy, seeds, definition.context, workers)
    is_function = isinstance(definition.arena, FunctionArena)
    for seed in seeds[~succeeded(scores.values[0], infinity_wins=is_function)]:
        check = evo_command("check", definition.arena.id.name)
        raise InputError(f"The episode with seed {seed} scored NaN or infinity. Try: {check}")
    metrics = definition.arena.figures(scores.metrics)
    seconds = perf_counter() - started
    distinct = definition.arena.distinct_episodes(
        policy, seeds, definition.context, scores.values[0]
    )
    name, opponents = definition.arena.id.name, definition.context.opponent_names
    return Evaluation(
        name, seeds, scores.values[0], metrics, seconds, distinct, opponents, scores.wins[0]
    )
