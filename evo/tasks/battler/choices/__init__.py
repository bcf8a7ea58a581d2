"""One choice of the auto-battler by itself: which unit to buy, which to sell, which two to swap."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from evo.authoring import (
    COMPUTED_INPUTS,
    Arena,
    Context,
    Network,
    NetworkTask,
    Part,
    Policy,
    Scores,
    TaskDefinition,
    TaskId,
    raw_outputs,
)
from evo.errors import InputError
from evo.game import Decision, Scale
from evo.support.arrays import Floats, Floats32, Ints
from evo.support.seeds import SPAN, Purpose
from evo.tasks.battler import game
from evo.tasks.battler.choices import readouts
from evo.tasks.battler.choices.examples import STATES, Choice, Examples, gather, options_of
from evo.tasks.battler.choices.readouts import Readout
from evo.tasks.battler.game.observations import DECISIONS, OBSERVATIONS
from evo.tasks.battler.rosters.options import TableOptions

CHOICES: dict[str, Choice] = {"battler-buy": "buy", "battler-sell": "sell", "battler-swap": "swap"}
STUDIES = {"battler-thesis": f"{__name__}.thesis:Thesis"}
REMARK = (
    "The right answers come from our own simulated fights, and the units and inputs are ours too. "
    "They are not those of Kientz (2022), whose figures are a landmark and no strict comparison."
)
DEFAULTS = {
    "steps": 10_000_000,
    "hidden": (6, 4),
    "episodes": 256,
    "step": 0.1,
}


_GATHERED: dict[object, dict[Purpose, Examples]] = {}
"""Examples take many seconds to gather."""


class Options(TableOptions):
    size: Literal[3, 5, 7] = Field(7, description="the units to choose among: 3, 5 or 7")
    readout: Readout = Field("highest", description="for swaps: highest, extremes or positions")


class ChoiceArena(Arena):
    """An episode is one state, and its score is minus the mean squared error of the outputs."""

    def __init__(self, choice: Choice, options: Options, identity: TaskId) -> None:
        whole = game.define(game.GAME.name, game.Options(units=options.units, map=options.map))
        self.id, self.interface = identity, whole.arena.interface
        self.meanings = whole.arena.meanings
        self.units, self.readout = options.size, options.readout
        self.options: Ints = np.array(options_of(choice, self.units))
        observations, actions, _ = DECISIONS[choice]
        observations = observations[: len(observations) // len(actions) * self.units]
        is_by_unit = self.readout != "positions"
        self.decisions = {
            choice: Decision(observations, actions[: self.units if is_by_unit else 2], is_by_unit)
        }
        if (key := (identity.source, choice, self.units)) not in _GATHERED:
            _GATHERED[key] = {own: gather(whole, choice, self.units, own) for own in STATES}
        self.sets = _GATHERED[key] | {Purpose.EVALUATION: _GATHERED[key][Purpose.TEST]}
        self.mean_target = self.targets(Purpose.TRAINING).mean()

    @property
    def scales(self) -> Mapping[str, Scale]:
        return OBSERVATIONS

    def targets(self, purpose: Purpose) -> Floats:
        """[state, output]"""
        best = self.sets[purpose].rates.argmax(axis=1)
        return np.asarray(readouts.targets(self.readout, self.options, self.units)[best])

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        (network,) = parts.values()
        assert isinstance(network, Network)
        purpose = Purpose(seeds[0] // SPAN)
        states = seeds % len(self.sets[purpose].rates)
        outputs = raw_outputs(self.interface, network, candidates, self.sets[purpose].seen[states])
        return self.judge(outputs, purpose, states)

    def judge(self, outputs: Floats32, purpose: Purpose, states: Ints) -> Scores:
        """`outputs` is [candidate, state, output]."""
        targets, rates = self.targets(purpose)[states], self.sets[purpose].rates[states]
        errors = np.square(outputs - targets).mean(axis=-1)
        if purpose == Purpose.TRAINING:
            return Scores(-errors, errors.size, {})
        picks = readouts.chosen(self.readout, self.options, self.units, outputs)
        metrics = {
            "squared_error": errors,
            "constant_squared_error": np.square(self.mean_target - targets).mean(axis=-1),
            "win_rate_lost": rates.max(axis=1) - rates[np.arange(len(states)), picks],
            "win_rate_lost_at_random": rates.max(axis=1) - rates.mean(axis=1),
        }
        return Scores(
            -errors, errors.size, {k: np.broadcast_to(v, errors.shape) for k, v in metrics.items()}
        )

    def distinct_episodes(
        self, policy: Policy, seeds: Ints, context: Context, scores: Floats
    ) -> int:
        return min(len(seeds), len(self.sets[Purpose(seeds[0] // SPAN)].rates))

    def figures(self, metrics: Mapping[str, Floats]) -> dict[str, float]:
        means = super().figures(metrics)
        roots = {
            "rmse": means.pop("squared_error"),
            "constant_rmse": means.pop("constant_squared_error"),
        }
        return {name: value**0.5 for name, value in roots.items()} | means

    def _misfits(self, policy: Policy) -> Iterator[str]:
        yield from super()._misfits(policy)
        for name, part in policy.parts.items():
            if not isinstance(part, Network) or part.actions != self.decisions[name].actions:
                yield f"it is no network for {self.units} units and the readout {self.readout}"


def define(name: str, options: Options) -> TaskDefinition:
    choice = CHOICES[name]
    if options.readout != "highest" and choice != "swap":
        raise InputError(f"The readout {options.readout} is for battler-swap only.")
    arena = ChoiceArena(choice, options, options.identity(name, options.table().roster))
    validation, test = (len(arena.sets[p].rates) for p in (Purpose.VALIDATION, Purpose.TEST))
    return TaskDefinition(
        arena=arena,
        defaults=DEFAULTS | {"validation_episodes": validation, "test_episodes": test},
        families={"network": NetworkTask},
        method="cmaes",
        remark=REMARK,
        inputs_remark=COMPUTED_INPUTS,
    )
