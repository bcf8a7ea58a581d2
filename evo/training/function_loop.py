"""The training loop for functions, where each call counts and noise may come unannounced."""

import math
import time
from typing import NamedTuple

import numpy as np

from evo.arenas.functions import CALLED, DREW
from evo.arenas.interpreted import MOST_TRIALS
from evo.arenas.scores import Context, Scores
from evo.errors import InputError
from evo.optimizers.base import PlainData
from evo.parallel.workers import Workers
from evo.problems.functions import FunctionTask
from evo.problems.task import Task
from evo.support.arrays import Floats, Ints
from evo.support.seeds import Purpose
from evo.training.loop import Training
from evo.training.objectives import SAME_VALUE, fitness
from evo.training.settings import Budget
from evo.training.tally import Champion, Epoch

TEST_SHARE, PLAYOFF_SHARE, VALIDATION_SHARE = 0.15, 0.05, 0.01
"""The most of the steps that a noisy function's test, last validation and any other may take."""
CONFIRMATION_SHARE, MOST_CONFIRMATIONS = 0.05, 20
"""The calls that have to repeat the champion's value before it is reported as exact."""
RECHECK_STEPS, RECHECK_SHARE = 20, 0.02
"""Between two looks for noise lie that many steps, and that share of those spent."""
ENDING_TIME_SHARE, TIME_MARGIN = 0.25, 2
FEWEST_STEPS_FOR_WORKERS = 12
EPOCHS_A_DRIFT = 10


class _Limit(NamedTuple):
    """What the tally may come to."""

    steps: float = math.inf
    time: float = math.inf


class FunctionTraining(Training):
    """The budget covers every call, so the test is played within the last epoch.

    A function without a seed counts as exact until it draws from a global generator or fails to
    repeat the champion's value.
    """

    task: FunctionTask
    _limit = _Limit()
    _began: float | None = None
    """The time of day at which the tally's time would have been 0."""
    _test: Scores | None = None
    _trials_before = 0
    _is_cut_short = _was_validated = False

    @property
    def progress(self) -> float:
        if self.tally.concluded:
            return 1.0
        tally, limit = self.tally, self._keeping(self._playoff_calls + self._test_calls)
        epochs = self.settings.budget.epochs or math.inf
        shares = ((tally.epochs, epochs), (tally.steps, limit.steps), (tally.time, limit.time))
        return max(spent / most if spent < most else 1.0 for spent, most in shares)

    @property
    def on_target(self) -> bool:
        return self.champion.fitness == math.inf or super().on_target

    @property
    def finished(self) -> bool:
        return self.tally.concluded

    def extend(self, more: Budget) -> None:
        super().extend(more)
        self.tally.concluded, self.tally.extended_at = False, self.tally.steps
        self.tally.steps += self._uncounted_steps

    def advance(self) -> Epoch:
        if self._began is None:
            self._began, self._trials_before = time.time() - self.tally.time, self.task.arena.trials
        self._limit = self._keeping(self._playoff_calls + self._test_calls)
        steps = self.tally.steps
        figures = self._search()
        if self.progress == 1 or self.on_target or self._is_cut_short or self.tally.steps == steps:
            self._conclude()
        self._limit = _Limit()
        return self._epoch(figures, self._stage_number)

    def begin_anew(self) -> None:
        super().begin_anew()
        self.tally.concluded = False

    def restore(self, state: PlainData) -> None:
        super().restore(state)
        if "concluded" not in state["tally"]:  # Older checkpoints tell it by the budget alone.
            self.tally.concluded = super().progress == 1 or self.on_target

    def test(self) -> Scores:
        if self._test is None:  # A finished run is opened again.
            seeds = self._seeds(Purpose.TEST, self._test_calls if self.noisy else 1)
            return self.task.arena.score(self.champion.policy, seeds, self.context, self.workers)
        if not self._test.values.size:
            raise InputError(
                "The budget ended before the best x could be tested. Give more time or steps."
            )
        return self._test

    def _search(self) -> dict[str, float]:
        tally = self.tally
        if self._untested and not self.noisy:  # The start comes first, however few the calls.
            starts, self._untested = np.array(self._untested), []
            self._fitness(starts, self._seeds(Purpose.VALIDATION, 1), self.context, crowning=True)
        batches = [chain.ask(self.progress) for chain in self.chains]
        seeds = self._seeds(Purpose.TRAINING, self.stage.episodes, tally.seeds_used)
        if self._calls_left < len(seeds):
            seeds = seeds[:1]
        candidates = np.vstack(batches)
        scores = self._call(candidates, seeds)
        values = self._rated(self.arms[0], candidates, scores, crowning=not self.noisy)
        complete = scores.metrics[CALLED].all(axis=1)
        tally.epochs += 1
        tally.seeds_used += len(seeds)
        tally.failed += int((values[complete] == -math.inf).sum())
        self._is_cut_short = not complete.all()
        figures = {"energy": float(values.max())}
        if not self._is_cut_short and not self._is_blank(values):
            ends = np.cumsum([len(batch) for batch in batches[:-1]], dtype=int)
            figures = self._tell(np.split(values, ends))[0]
        drew = scores.metrics[DREW].any() and self._granted > 1  # A lone call is no lucky pick.
        if not self.noisy and (drew or self._recheck_differs()):
            self._begin_as_noisy()
        elif self.progress < 1 and self._validation_is_wanted(figures["energy"]):
            self._validate()
        return figures

    def _is_blank(self, values: Floats) -> bool:
        """On a seed where all lose, a search would only drift. Some drift does cross plateaus."""
        is_level = self.noisy and bool((values == values[0]).all())
        return is_level and self.tally.epochs % EPOCHS_A_DRIFT > 0

    def _validation_is_wanted(self, energy: float) -> bool:
        is_due = self._survivors < len(self.chains) or self._validation_due(energy)
        calls = (len(self.chains) + len(self._untested)) * self._validation_episodes
        return is_due and not self._is_cut_short and calls <= self._calls_left

    def _recheck_differs(self) -> bool:
        tally = self.tally
        wait = RECHECK_STEPS + RECHECK_SHARE * tally.steps if tally.rechecked_at else 0
        if tally.steps - tally.rechecked_at < wait or self.champion.fitness == -math.inf:
            return False
        tally.rechecked_at = tally.steps
        return self._differs(self._call_champion(self._seeds(Purpose.TRAINING, 1, -tally.steps)))

    def _differs(self, again: Floats) -> bool:
        return not np.allclose(again, self.champion.fitness, rtol=SAME_VALUE, atol=0)

    def _begin_as_noisy(self) -> None:
        """Whatever has been chosen so far may have been luck."""
        lucky = self.champion.policy
        self._untested = [self.chains[0].best, *self._untested]
        if self.settings.init:
            self._untested.append(self.task.adopt(self.settings.init, np.random.default_rng(0)))
        self.tally.noise_found, self.tally.record = True, -math.inf
        self.champion = Champion(-math.inf, 0.0, lucky)
        self._start_chains(lucky)

    def _conclude(self) -> None:
        seeds, budget_is_left = self._seeds(Purpose.TEST, self._test_calls), self.progress < 1
        if not self.on_target:
            self._playoff()
        self._limit = self._keeping(0)
        values = np.empty(0)
        if not self.noisy and self.champion.fitness > -math.inf:
            values = self._call_champion(seeds[:MOST_CONFIRMATIONS])
            if self._differs(values) and budget_is_left and self.on_target:
                self._begin_as_noisy()
                return
            self.tally.noise_found = self._differs(values)
        if self.noisy:
            seeds = self._seeds(Purpose.TEST, self._test_calls)[len(values) :]
            values = np.append(values, self._call_champion(seeds))
            if self.champion.fitness == -math.inf and not self._was_validated and values.size:
                self.champion = self.champion._replace(fitness=self._objective(values[None])[0])
        else:
            values = values[:1] if values.size else np.array([self.champion.fitness])
        self._test = Scores(values[None], values.size, {})
        self.tally.steps += self.task.arena.trials - self._trials_before
        self.tally.concluded = True

    def _playoff(self) -> None:
        """The chains' last bets meet the champion, whose own score may have been luck."""
        self._limit, calls = self._keeping(self._test_calls), self._playoff_calls
        entrants = [chain.best for chain in self.chains] + self._untested
        defender, self._untested = self.champion, []
        if self.noisy and defender.fitness > -math.inf:
            entrants.insert(0, self.task.adopt(defender.policy, np.random.default_rng(0)))
        elif self.noisy:
            self.champion = defender._replace(policy=self.task.policy(entrants[0]))
        repeats = int(min(calls, self._calls_left)) // len(entrants)
        if not self.noisy:
            repeats = min(calls, 1)
        candidates = np.array(entrants)
        scores = self._call(candidates, self._seeds(Purpose.VALIDATION, repeats))
        # Under a deadline, only the seeds that all have had are a fair ground.
        fair = scores.metrics[CALLED].all(axis=0)
        self._was_validated = bool(fair.any())
        if self._was_validated:
            if self.noisy:
                self.champion = Champion(-math.inf, 0.0, self.champion.policy)
            self._rated(
                self.arms[0],
                candidates,
                scores._replace(values=scores.values[:, fair]),
                crowning=True,
            )

    def _objective(self, values: Floats) -> Floats:
        return fitness(values, self.settings.objective, infinity_wins=True)

    def _evaluate(self, task: Task, candidates: Floats, seeds: Ints, context: Context) -> Scores:
        return self._call(candidates, seeds)

    def _call_champion(self, seeds: Ints) -> Floats:
        seeds = seeds[: int(min(len(seeds), self._calls_left))]
        scores = self._call_at(self.champion.policy.vector[None], seeds)
        return scores.values[scores.metrics[CALLED] > 0]

    def _call(self, candidates: Floats, seeds: Ints) -> Scores:
        return self._call_at(self.task.domain.decoded(candidates), seeds)

    def _call_at(self, points: Floats, seeds: Ints) -> Scores:
        """The only place that calls the function. What the limit rules out is NaN."""
        values = np.full((len(points), len(seeds)), np.nan)
        metrics = {name: np.zeros_like(values) for name in (CALLED, DREW)}
        rows = int(min(values.size, self._calls_left)) // max(len(seeds), 1)
        if not rows:
            return Scores(values, 0, metrics)
        is_timed = self._began is not None and self._limit.time < math.inf
        context = Context(deadline=(self._began or 0) + self._limit.time if is_timed else None)
        workers = self.workers if self._trial_calls else Workers(1, self.workers.cluster)
        arena = self.task.arena
        scores = arena.play(arena.parts, points[:rows], seeds, context, workers)
        values[:rows] = scores.values
        for name, flags in metrics.items():
            flags[:rows] = scores.metrics[name]
        self.tally.steps += scores.steps
        if self._began is not None:
            self.tally.time = time.time() - self._began
        return Scores(values, scores.steps, metrics)

    def _keeping(self, calls: int) -> _Limit:
        """The limit that leaves steps and time for that many more calls."""
        budget, tally = self.settings.budget, self.tally
        steps, seconds = (budget.steps or math.inf) - self._trial_calls, budget.time or math.inf
        if budget.time and calls:
            most = (
                ENDING_TIME_SHARE * budget.time * calls / (self._playoff_calls + self._test_calls)
            )
            pace = TIME_MARGIN * tally.time / tally.steps if tally.steps else None
            seconds -= most if pace is None else pace + min(pace * calls, most)
        return _Limit(steps - calls, seconds)

    @property
    def _calls_left(self) -> float:
        return max(self._limit.steps - self.tally.steps, 0)

    @property
    def _granted(self) -> float:
        """The steps that were given last, at the start or in an extension."""
        return (self.settings.budget.steps or math.inf) - self.tally.extended_at

    @property
    def _trial_calls(self) -> int:
        """Set aside with any number of jobs, so that the result is the same."""
        return MOST_TRIALS if self._granted >= FEWEST_STEPS_FOR_WORKERS else 0

    @property
    def _test_calls(self) -> int:
        if self.noisy:
            return self._share(TEST_SHARE, self.settings.test_episodes)
        if self.settings.budget.steps is None:  # Few epochs suggest a costly function.
            return min(1 + int(CONFIRMATION_SHARE * self.tally.steps), MOST_CONFIRMATIONS)
        return self._share(CONFIRMATION_SHARE, self.settings.test_episodes) * (self._granted > 1)

    @property
    def _playoff_calls(self) -> int:
        tests = 2 if self.settings.budget.steps else 0.5
        most = tests * self.settings.test_episodes if self.noisy else len(self.chains)
        return int(min(PLAYOFF_SHARE * self._granted, most))

    @property
    def _validation_episodes(self) -> int:
        return self._share(VALIDATION_SHARE, self.stage.validation_episodes) if self.noisy else 1

    def _share(self, share: float, most: int) -> int:
        return max(int(min(share * self._granted, most)), 1)
