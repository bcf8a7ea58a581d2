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
from evo.game import Decision
from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.scenes import SCRIPT, fight_clip
from evo.tasks.battler.fights.simulator import Lineup, Simulator, points
from evo.tasks.battler.lineups.files import Mixture, read_lineups
from evo.tasks.battler.lineups.space import Constraints, LineupSpace, as_lineup
from evo.tasks.battler.rosters.unit_table import TableOptions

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


class Options(TableOptions, Constraints):
    opponents: str | None = Field(None, description="a file of lineups")


class LineupArena(Arena):
    """An episode is one fight against the opponent that its seed picks. A tie scores a half."""

    def __init__(
        self, simulator: Simulator, space: LineupSpace, opponents: Mixture, identity: TaskId
    ) -> None:
        self.simulator, self.space, self.opponents, self.id = simulator, space, opponents, identity
        self.interface = Interface(actions=tuple(unit.name for unit in space.roster.units))
        self.parts = {"lineup": Point(size=space.size)}
        self.decisions = {"lineup": Decision((), self.interface.actions)}

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        self.simulator.log((), (), 0)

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
        simulator = replace(self.simulator, workers=workers)
        values = against(simulator, candidates.astype(np.int64), self.opponents, seeds)
        return Scores(values, values.size, {})

    def render(self, policy: Policy, seed: int, context: Context) -> Clip:
        pair = (
            as_lineup(policy.vector),
            self.opponents.lineups[self.opponents.draw(np.array([seed]))[0]],
        )
        return fight_clip(self.simulator, self.space.roster, *pair, seed)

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
    simulator: Simulator, lineups: Sequence[Lineup] | Ints, opponents: Mixture, seeds: Ints
) -> Floats:
    """Points, [lineup, seed]."""
    rows = np.arange(len(lineups))[:, None]
    return points(simulator.margins(lineups, opponents.lineups, rows, opponents.draw(seeds), seeds))


def strong_field(simulator: Simulator, space: LineupSpace) -> Mixture:
    """The best of many random lineups: against random ones, too many would never lose."""
    rng = np.random.default_rng(0)
    field = list(dict.fromkeys(as_lineup(space.sample(rng)) for _ in range(FIELD_ENTRANTS)))
    while len(field) > FIELD_SIZE:
        rates = against(
            simulator, field, Mixture.even(field), np.arange(100_000 // len(field))
        ).mean(1)
        kept = np.argsort(-rates, kind="stable")[: max(len(field) // 6, FIELD_SIZE)]
        field = [field[index] for index in kept]
    return Mixture.even(field)


def definition_for(
    simulator: Simulator, space: LineupSpace, opponents: Mixture, identity: TaskId
) -> TaskDefinition:
    arena = LineupArena(simulator, space, opponents, identity)
    return TaskDefinition(
        arena=arena,
        defaults=DEFAULTS,
        method="genetic",
        families={"lineup": LineupTask},
        renderer=Renderer(SCRIPT, LineupArena.render),
    )


def define(name: str, options: Options) -> TaskDefinition:
    roster = (table := options.table()).roster
    simulator, space = Simulator.of(roster, Workers.of(None)), LineupSpace(roster, options)
    opponents = read_lineups(options.opponents, roster) if options.opponents else None
    identity = options.identity(name, roster, opponents)
    return replace(
        definition_for(simulator, space, opponents or strong_field(simulator, space), identity),
        remark=" ".join(roster.notes) if options.units else "",
        objection="" if options.max_cost is None else table.cost_problem(),
    )
