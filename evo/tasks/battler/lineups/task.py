"""Pick the units and the order that win most often against a fixed field of lineups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from evo.authoring import (
    Architecture,
    Arena,
    Clip,
    Context,
    Interface,
    Part,
    Point,
    Policy,
    Renderer,
    Scores,
    Task,
    TaskDefinition,
    TaskId,
    Workers,
)
from evo.errors import InputError
from evo.game import Decision
from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.base import Lineup, Referee, points
from evo.tasks.battler.fights.scenes import SCRIPT, fight_clip
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.lineups.files import Mixture, read_lineups
from evo.tasks.battler.lineups.options import REMEDIES, FightOptions
from evo.tasks.battler.lineups.space import Constraints, LineupSpace, as_lineup

FIELD_ENTRANTS, FIELD_SIZE = 4096, 24

DEFAULTS = {
    "family": "lineup",
    "steps": 2_000_000,
    "population": 64,
    "episodes": 32,
    "validation_episodes": 1000,
    "test_episodes": 20_000,
    "anneal": {"population": 16, "heat": 0.05},
}
FOR_SLOW_FIGHTS = {
    "steps": 100_000,
    "episodes": 8,
    "validation_episodes": 200,
    "test_episodes": 4000,
}


class Options(FightOptions, Constraints):
    opponents: str | None = Field(None, description="a file of lineups")


class LineupArena(Arena):
    """An episode is one fight against the opponent that its seed picks. A tie scores a half."""

    def __init__(
        self, referee: Referee, space: LineupSpace, opponents: Mixture, identity: TaskId
    ) -> None:
        self.referee, self.space, self.opponents, self.id = referee, space, opponents, identity
        self.interface = Interface(actions=tuple(unit.name for unit in space.roster.units))
        self.parts = {"lineup": Point(size=space.size)}
        self.decisions = {"lineup": Decision((), self.interface.actions)}

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        self.referee.duel(as_lineup(self.space.sample(np.random.default_rng(0))), (), np.arange(0))

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        return self._fights(candidates, seeds, Workers(jobs))

    def play_on_card(
        self, parts: Mapping[str, Part], candidates: Floats, seeds: Ints, context: Context
    ) -> Scores:
        return self._fights(candidates, seeds, Workers(1, on_card=True))

    def _fights(self, candidates: Floats, seeds: Ints, workers: Workers) -> Scores:
        referee = self.referee.on(workers)
        values = against(referee, candidates.astype(np.int64), self.opponents, seeds)
        return Scores(values, values.size, {})

    def render(self, policy: Policy, seed: int, context: Context) -> Clip:
        pair = (
            as_lineup(policy.vector),
            self.opponents.lineups[self.opponents.draw(np.array([seed]))[0]],
        )
        assert isinstance(self.referee, Simulator)
        clip = fight_clip(self.referee, self.space.roster, *pair, seed)
        return replace(clip, result=f"{clip.result}, as A")

    def _misfits(self, policy: Policy) -> Iterator[str]:
        lineup = as_lineup(policy.vector)
        if policy.parts != self.parts or policy.interface != self.interface:
            yield f"it is no lineup of {self.space.size} of these units"
        elif not (set(lineup) <= set(self.space.pool) and self.space.is_valid(lineup)):
            yield "it breaks a constraint"


class LineupTask(Task):
    def __init__(self, arena: LineupArena, architecture: Architecture) -> None:
        self.arena, self.space = arena, arena.space

    def prepare(self, context: Context) -> None:
        self.arena.prepare(self.arena.parts, context)

    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        return self.arena.play(self.arena.parts, candidates, seeds, context, workers)

    def policy(self, candidate: Floats) -> Policy:
        return self.arena.policy(self.arena.parts, candidate.tolist())

    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        self.arena.admit(policy)
        return policy.vector


def against(
    referee: Referee, lineups: Sequence[Lineup] | Ints, opponents: Mixture, seeds: Ints
) -> Floats:
    """Points, [lineup, seed]."""
    rows = np.arange(len(lineups))[:, None]
    return points(referee.margins(lineups, opponents.lineups, rows, opponents.draw(seeds), seeds))


def strong_field(referee: Referee, space: LineupSpace) -> Mixture:
    """The best of many random lineups: against random ones, too many would never lose."""
    rng = np.random.default_rng(0)
    entrants, heat = (FIELD_ENTRANTS, 100_000) if referee.usual_fights is None else (400, 2400)
    field = list(dict.fromkeys(as_lineup(space.sample(rng)) for _ in range(entrants)))
    while len(field) > FIELD_SIZE:
        rates = against(referee, field, Mixture.even(field), np.arange(heat // len(field))).mean(1)
        kept = np.argsort(-rates, kind="stable")[: max(len(field) // 6, FIELD_SIZE)]
        field = [field[index] for index in kept]
    return Mixture.even(field)


def definition_for(
    referee: Referee, space: LineupSpace, opponents: Mixture, identity: TaskId
) -> TaskDefinition:
    arena = LineupArena(referee, space, opponents, identity)
    return TaskDefinition(
        arena=arena,
        defaults=DEFAULTS if referee.usual_fights is None else DEFAULTS | FOR_SLOW_FIGHTS,
        method="genetic",
        families={"lineup": LineupTask},
        renderer=Renderer(SCRIPT, LineupArena.render) if isinstance(referee, Simulator) else None,
    )


def define(name: str, options: Options) -> TaskDefinition:
    roster = (table := options.table()).roster
    referee, space = options.referee(roster, Workers.of(None)), LineupSpace(roster, options)
    opponents = read_lineups(options.opponents, roster) if options.opponents else None
    if callable(options.fight):
        raise InputError("A run keeps its options, so give this task's fight as FILE.py:NAME.")
    identity = options.identity(name, roster, opponents)
    too_dear = "" if options.max_cost is None else table.cost_problem()
    return replace(
        definition_for(referee, space, opponents or strong_field(referee, space), identity),
        remark=" ".join([roster.caveat, *roster.notes]).strip() if options.units else "",
        objection=table.rules_problem(REMEDIES) or too_dear,
    )
