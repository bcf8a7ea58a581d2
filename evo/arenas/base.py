"""Arenas, where policies play."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from time import perf_counter

import numpy as np

from evo.arenas.scores import Context, Scores, joined
from evo.errors import InputError
from evo.game import Decision, Scale
from evo.parallel.batches import shares_of
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.policies.interface import Interface
from evo.policies.parts import Part, Point, Script, rename
from evo.policies.policy import Policy, TaskId
from evo.recording.trajectories import DecisionLog
from evo.support.arrays import Floats, Floats32, Ints
from evo.support.user_code import exit_as_failure

ROUNDS_TO_VARY = 8
VIEW, PLAIN = "observations", "plain"
"""The option of a built-in game that changes what is seen, and its value with another vector."""
RANDOM = "random"
"""The player that every game with seats has."""


class Arena(ABC):
    """Plays episodes of one game."""

    id: TaskId
    interface: Interface
    decisions: Mapping[str, Decision]
    scripts: tuple[str, ...] = ()
    meanings: Mapping[str, str] = {}
    """As in `Game`."""
    seats: int = 1
    has_luck = True
    """Whether the seed may bear on the rules."""
    usual_episodes = 1000
    """Of an evaluation."""

    @property
    def scales(self) -> Mapping[str, Scale]:
        return dict.fromkeys(self.interface.observations, Scale())

    def meanings_by_observation(self) -> dict[str, str]:
        keys = {name: self.meaning_key(name) for name in self.interface.observations}
        return {name: self.meanings[key] for name, key in keys.items() if key}

    def meaning_key(self, observation: str) -> str | None:
        """The key of `meanings` that is its own name, or else the first that fits it."""
        fitting = (key for key in self.meanings if fnmatchcase(observation, key))
        return observation if observation in self.meanings else next(fitting, None)

    def scales_of(self, seen: Floats32) -> dict[str, Scale]:
        """The mean and deviation of each observation in these rows. Flags stay as they are."""
        scales = {}
        for name, values in zip(
            self.interface.observations, seen.T.astype(np.float64), strict=True
        ):
            if np.isin(values, (0, 1)).all():
                scales[name] = Scale()
            else:
                spread = values.std() if np.ptp(values) else abs(values[0])
                scales[name] = Scale(float(values.mean()), float(spread))
        return scales

    @abstractmethod
    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        """`play` within this process, on up to `jobs` threads."""

    def play(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        """Play `parts` with each row of `candidates` as their parameters, on each seed."""
        if workers.on_card:
            return self.play_on_card(parts, candidates, seeds, context)
        return self.play_on_cores(parts, candidates, seeds, context, workers)

    def play_on_card(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        raise InputError(
            f"Only compiled games play on a card, not {self.id.name} as given. Drop --device."
        )

    def play_on_cores(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        if workers.cluster:
            return play_spread(self, parts, candidates, seeds, context, workers)[0]
        return self.play_here(parts, candidates, seeds, context, workers.jobs)

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:  # noqa: B027
        """Compile whatever playing `parts` needs."""

    def score(self, policy: Policy, seeds: Ints, context: Context, workers: Workers) -> Scores:
        self.admit(policy)
        return self.play(policy.parts, policy.vector[None], seeds, context, workers)

    def distinct_episodes(
        self, policy: Policy, seeds: Ints, context: Context, scores: Floats
    ) -> int:
        """How many of these consecutive seeds the policy plays before the same games come again.

        In a game without luck the seed picks only the seats.
        """
        period = self.seats * max(len(context.opponents), 1) if self.seats > 1 else 1
        if len(seeds) <= period or (scores[period:] != scores[:-period]).any():
            return len(seeds)
        rounds = seeds[: period * min(len(seeds) // period, ROUNDS_TO_VARY)].reshape(-1, period)
        try:
            first, *others = (self.record(policy, own, context).seen for own in rounds)
        except InputError:  # There is nothing to watch but the scores.
            return len(seeds) if self.interface.actions else period
        return period if all(np.array_equal(first, other) for other in others) else len(seeds)

    def figures(self, metrics: Mapping[str, Floats]) -> dict[str, float]:
        """The means of one player's metrics, and the share of episodes that leave one undefined."""
        figures = {}
        for name, values in metrics.items():
            is_defined = np.isfinite(values)
            if is_defined.any():
                figures[name] = float(values[is_defined].mean())
            if not is_defined.all():
                figures[f"{name}_undefined"] = float(1 - is_defined.mean())
        return figures

    def policy(self, parts: Mapping[str, Part], parameters: Iterable[float]) -> Policy:
        return Policy(
            task=self.id, interface=self.interface, parts=dict(parts), parameters=tuple(parameters)
        )

    def seating(self, seeds: Ints, opponents: int) -> Ints:
        """[seed, seat]: the seed picks the candidate's seat, marked 0, and each other's player."""
        seats = np.arange(self.seats)
        if len(seats) > 1 and not opponents:
            raise InputError(f"{self.id.name} has {len(seats)} seats and needs an opponent.")
        rounds, own_seat = np.divmod(seeds[:, None], len(seats))
        return np.where(seats == own_seat, 0, 1 + (rounds + seats) % max(opponents, 1))

    def scripted_players(self) -> dict[str, Policy]:
        return {
            name: self.policy(dict.fromkeys(self.decisions, Script(name=name)), ())
            for name in self.scripts
        }

    def renamed(self, policy: Policy) -> Policy:
        """A policy from another task with as many observations and actions, matched by position."""
        theirs, ours = policy.interface, self.interface
        sizes = [(len(side.observations), len(side.actions)) for side in (theirs, ours)]
        if sizes[0] != sizes[1] or not any(self._misfits(policy)):
            return policy
        seen = dict(zip(theirs.observations, ours.observations, strict=True))
        actions = dict(zip(theirs.actions, ours.actions, strict=True))
        parts = {name: rename(part, seen, actions) for name, part in policy.parts.items()}
        return policy if theirs.controls != ours.controls else self.policy(parts, policy.parameters)

    def admit(self, policy: Policy) -> None:
        """Refuse a policy that cannot play here."""
        name = self.id.name
        if policy.task.name == name and policy.task.version != self.id.version:
            raise InputError(
                f"The policy is for version {policy.task.version} of {name}, "
                f"and this is version {self.id.version}. Train a new one."
            )
        for fault in self._misfits(policy):
            views = {own.options.get(VIEW) for own in (policy.task, self.id)}
            if policy.task.name == name and PLAIN in views and len(views) > 1:
                raise InputError(
                    f"A policy for the {policy.task.options.get(VIEW, 'default')} observations of "
                    f"{name} cannot play on the {self.id.options.get(VIEW, 'default')} ones. "
                    f"Train one with the same --set {VIEW}."
                )
            raise InputError(
                f"A policy for {policy.task.name} does not fit {name}: {fault}. "
                f"Use a policy trained on {name}."
            )

    def _misfits(self, policy: Policy) -> Iterator[str]:
        if policy.parts.keys() != self.decisions.keys():
            yield f"it decides {list(policy.parts)}, not {list(self.decisions)}"
        for part in policy.parts.values():
            if isinstance(part, Point) or (
                isinstance(part, Script) and part.name not in self.scripts
            ):
                yield f"the game has no {part}"
            if missing := self.interface.lacks(part):
                yield f"the game has no {missing}"

    def record(self, policy: Policy, seeds: Ints, context: Context) -> DecisionLog:
        """Watch `policy` play the seeds in turn, until there is enough to learn from."""
        raise InputError(f"{self.id.name} has no decisions to watch.")


class RealArena(Arena):
    """The real game behind a simulated one. Each job starts a program of its own."""

    worth_spreading: float
    """Episodes; a worker takes seconds to start."""

    def __init__(self, simulated: Arena) -> None:
        self.id, self.interface, self.seats = simulated.id, simulated.interface, simulated.seats
        self.decisions, self.scripts = simulated.decisions, simulated.scripts

    def play_on_cores(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        workers: Workers,
    ) -> Scores:
        if workers.width > 1 and len(seeds) >= self.worth_spreading:
            return play_spread(self, parts, candidates, seeds, context, workers)[0]
        return self.play_here(parts, candidates, seeds, context, 1)


def play_spread(
    arena: Arena,
    parts: Mapping[str, Part],
    candidates: Floats,
    seeds: Ints,
    context: Context,
    workers: Workers,
) -> tuple[Scores, float]:
    """In other processes: the scores, and the seconds of work that they took."""
    (rows, columns), pickled = shares_of(candidates, seeds, workers.width), Pickled.of(arena)
    calls = [(pickled, parts, row, column, context) for row in rows for column in columns]
    pieces, seconds = zip(*workers.map(_play_share, calls), strict=True)
    grid = [pieces[at : at + len(columns)] for at in range(0, len(pieces), len(columns))]
    return joined(grid), sum(seconds)


def _play_share(
    pickled: Pickled[Arena],
    parts: Mapping[str, Part],
    candidates: Floats,
    seeds: Ints,
    context: Context,
) -> tuple[Scores, float]:
    with exit_as_failure("that a worker imports"):
        arena = pickled.open()
    arena.prepare(parts, context)
    started = perf_counter()
    return arena.play_here(parts, candidates, seeds, context, 1), perf_counter() - started
