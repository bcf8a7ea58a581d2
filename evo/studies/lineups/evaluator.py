"""The lineup evaluator of Xu, Chen, Zhang and Wang (2020): an MLP that predicts a win rate."""

import warnings
from collections import Counter

import numpy as np

from evo.support.arrays import Floats, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import Referee
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace, as_lineup
from evo.tasks.battler.lineups.task import against
from evo.tasks.battler.rosters.units import Keyword

EXAMPLES, FIGHTS, HELD_OUT_SHARE = 2500, 100, 0.2
FEWEST_EXAMPLES = 50
NAMED_UNITS = 100
OFFERS = 4


class Evaluator:
    """Learns from lineups near the known ones. `error` is None if there are too few of them."""

    def __init__(self, referee: Referee, space: LineupSpace, opponents: Mixture, seed: int) -> None:
        from sklearn.exceptions import ConvergenceWarning  # scikit-learn is slow to import.
        from sklearn.neural_network import MLPRegressor

        rng = np.random.default_rng(seed)
        drawn = (as_lineup(space.neighbour(space.sample(rng), rng)) for _ in range(EXAMPLES))
        lineups = rng.permutation(np.array(list(dict.fromkeys(drawn))))
        self.error: float | None = None
        if len(lineups) < FEWEST_EXAMPLES:
            return
        self._describe_units(space, lineups)
        rates = against(
            referee, lineups, opponents, episode_seeds(Purpose.TRAINING, seed, FIGHTS)
        ).mean(1)
        self.held_out = held_out = int(HELD_OUT_SHARE * len(lineups))
        self.model = MLPRegressor(
            hidden_layer_sizes=(32,),
            alpha=0.05,
            learning_rate_init=0.01,
            max_iter=60,
            random_state=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model.fit(self._features(lineups[held_out:]), rates[held_out:])
        seeds = episode_seeds(Purpose.TEST, seed, 5 * FIGHTS)
        truth = against(referee, lineups[:held_out], opponents, seeds).mean(1)
        self.error = _root_mean_square(self.predict(lineups[:held_out]) - truth)
        self.constant_error = _root_mean_square(rates[held_out:].mean() - truth)

    def predict(self, lineups: Ints) -> Floats:
        # By hand, since scikit-learn's checks take longer than a hundred fights.
        (first, second), (hidden_bias, bias) = self.model.coefs_, self.model.intercepts_
        rates = np.maximum(self._features(lineups) @ first + hidden_bias, 0) @ second + bias
        return np.asarray(np.clip(rates.ravel(), 0, 1))

    def _describe_units(self, space: LineupSpace, lineups: Ints) -> None:
        units = space.roster.units
        stats = np.log1p([(unit.attack, unit.health) for unit in units])
        keywords = [[bool(unit.keywords & keyword) for keyword in Keyword] for unit in units]
        self.traits = np.hstack([stats - stats.mean(axis=0), keywords])
        common = [unit for unit, _ in Counter(lineups.ravel().tolist()).most_common(NAMED_UNITS)]
        self.identities = np.arange(len(units))[:, None] == common

    def _features(self, lineups: Ints) -> Floats:
        """The stats and keywords in each place, and which of the commonest units take part."""
        by_place = self.traits[lineups].reshape(len(lineups), -1)
        return np.hstack([by_place, self.identities[lineups].sum(axis=1)])


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


class ScreenedSpace(LineupSpace):
    """Of several neighbours, only the one that the evaluator likes best gets to fight."""

    def __init__(self, space: LineupSpace, evaluator: Evaluator) -> None:
        super().__init__(space.roster, space.rules, space.known)
        self.evaluator = evaluator

    def neighbour(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        offers = np.array([LineupSpace.neighbour(self, candidate, rng) for _ in range(OFFERS)])
        return np.asarray(offers[self.evaluator.predict(offers.astype(np.int64)).argmax()])
