"""The training loop: budgets, seeds, stages, chains and the choice of a champion."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from time import perf_counter
from typing import Any

import numpy as np

from evo import optimizers
from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Context, Scores
from evo.errors import InputError
from evo.optimizers.base import Optimizer, PlainData
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.problems.families import Architecture
from evo.problems.task import Task
from evo.support.arrays import Floats, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.training.arms import Arm, grouped, side_by_side
from evo.training.league import League
from evo.training.objectives import fitness, for_optimizer
from evo.training.settings import Budget, Recipe, Settings, Stage, optimizer_of
from evo.training.tally import Champion, Epoch, Tally

TRAINING_PER_VALIDATION = 20
"""Steps of training for each step of validation, or 1 while the target seems within reach."""
CULLING_SHARE = 0.6
"""The share of a stage after which one chain is left."""
MAX_EPOCH_VALUES = 200_000_000


class Training:
    """A run in memory. Between two calls of `advance`, `state` holds all of it."""

    def __init__(
        self,
        settings: Settings,
        definition: TaskDefinition,
        workers: Workers,
        callables: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        """`callables` are the user's functions, for the settings that hold only a fingerprint."""
        self.settings, self.workers = settings, workers
        self.league = League(definition.arena, workers)
        self._definition = definition
        self.callables = dict(callables or {})
        self._known_tasks: dict[str, Task] = {}
        self.tasks = [self._task_for(stage.architecture) for stage in settings.stages]
        for stage, task in zip(settings.stages, self.tasks, strict=True):
            _check_memory(stage, task.space.size)
        self._final_context = self._fixed_context(definition)
        self.tally, self._uncounted_steps = Tally(), 0
        self._begin_stage(settings.init)

    @property
    def stage(self) -> Stage:
        return self.settings.stages[self.tally.stage]

    @property
    def chains(self) -> list[Optimizer[Any]]:
        return [arm.optimizer for arm in self.arms]

    @property
    def noisy(self) -> bool:
        return self._definition.noisy or self.tally.noise_found

    @property
    def context(self) -> Context:
        """For the test."""
        sparring = self.stage.sparring
        return Context(opponents=sparring) if sparring else self._final_context

    @property
    def progress(self) -> float:
        limits = self.settings.budget.limits.items()
        return min(1.0, max(getattr(self.tally, unit) / limit for unit, limit in limits))

    @property
    def on_target(self) -> bool:
        assured = self.champion.fitness - self.settings.certainty * self.champion.error
        return self.settings.target is not None and assured >= self.settings.target

    @property
    def finished(self) -> bool:
        return self._in_last_stage and (self.progress == 1 or self.on_target)

    @property
    def champion_fits(self) -> bool:
        """Not so, for one, when its inputs are scaled anew."""
        return self.champion.policy.parts == self._blank.parts

    def prepare(self) -> None:
        for task in self.tasks:
            task.prepare(self.context)
            if self.workers.on_card:  # It compiles, and is checked against the CPU.
                trial = task.space.sample(np.random.default_rng(0))[None]
                task.evaluate(trial, self._seeds(Purpose.TRAINING, 3), self.context, self.workers)

    def extend(self, more: Budget) -> None:
        """Set the budget to what is spent plus `more`, and give up a target that is reached."""
        limits = {unit: getattr(self.tally, unit) + extra for unit, extra in more.limits.items()}
        target = None if self.on_target else self.settings.target
        self.settings = self.settings.replace(budget=limits, target=target)

    def advance(self) -> Epoch:
        """Play one epoch, and whatever validation, culling and growth then falls due."""
        started, tally = perf_counter(), self.tally
        self._before_epoch()
        batches = [arm.optimizer.ask(self._stage_progress) for arm in self.arms]
        seeds = self._new_seeds(max(arm.recipe.episodes for arm in self.arms))
        context = self._training_context()
        values = self._fitness_by_arm(
            batches,
            [seeds[: arm.recipe.episodes] for arm in self.arms],
            context,
            crowning=not self.noisy,
        )
        figures = self._tell(values)
        leader, highest = figures[0], max(figure["energy"] for figure in figures)
        tally.epochs += 1
        tally.failed += int(np.isinf(np.concatenate(values)).sum())
        tally.time += perf_counter() - started

        started, stage_number = perf_counter(), self._stage_number
        spent = self._stage_progress == 1
        if spent or self._survivors < len(self.arms) or self._validation_due(highest):
            self._validate()
        self._after_epoch()
        if self.progress == 1 and not spent:  # Validation itself used up the budget.
            self._validate()
        tally.time += perf_counter() - started
        return self._epoch(leader, stage_number)

    def test(self) -> Scores:
        """The champion's scores on the test seeds."""
        return self.on_test_seeds(self.champion.policy)

    def on_test_seeds(self, policy: Policy) -> Scores:
        seeds = self._seeds(Purpose.TEST, self.settings.test_episodes)
        return self._definition.arena.score(policy, seeds, self.context, self.workers)

    def state(self) -> PlainData:
        return {
            "tally": asdict(self.tally),
            "chains": [chain.state() for chain in self.chains],
            "champion": [*self.champion[:2], self.champion.policy.model_dump(mode="json")],
            "champion_episodes": self.champion.episodes,
            "untested": self._untested,
            "snapshots": [snapshot.model_dump(mode="json") for snapshot in self.league.snapshots],
        }

    def restore(self, state: PlainData) -> None:
        self.tally = Tally(**state["tally"])
        self._begin_stage(None)
        self._restore_arms(state)
        for chain, chain_state in zip(self.chains, state["chains"], strict=True):
            chain.restore(chain_state)
        self.league.snapshots = [Policy.checked(snapshot) for snapshot in state["snapshots"]]
        score, error, stored = state["champion"]
        episodes = state.get("champion_episodes", self.stage.validation_episodes)
        self.champion = Champion(
            score, error, Policy.checked(stored), episodes * (score > -math.inf)
        )
        self._untested = state["untested"]

    def _restore_arms(self, state: PlainData) -> None:
        del self.arms[len(state["chains"]) :]

    def champion_again(self) -> tuple[float, Floats]:
        """Its fitness and scores, outside the budget so that a stopped run ends as it would."""
        seeds = self._seeds(Purpose.VALIDATION, self.champion.episodes)
        scores = self._definition.arena.score(
            self.champion.policy, seeds, self._validation_context(), self.workers
        )
        self._uncounted_steps += scores.steps
        return float(self._objective(scores.values)[0]), scores.values

    def begin_anew(self) -> None:
        """From the champion, which has to earn its score again, since the task has changed."""
        champion = self.champion
        if len(champion.policy.parameters) != len(self._blank.parameters):
            raise InputError("The task has changed its size. Start a new run, perhaps with --init.")
        self._start_chains(champion.policy if champion.fitness > -math.inf else self.settings.init)
        self._untested = [self.chains[0].best]
        self.champion = Champion(-math.inf, 0.0, self.task.policy(self._untested[0]))
        self.tally.record, self.tally.validation_cost = -math.inf, 0

    @property
    def _blank(self) -> Policy:
        return self.task.policy(self.task.space.sample(np.random.default_rng(0)))

    @property
    def _in_last_stage(self) -> bool:
        return self.tally.stage == len(self.tasks) - 1

    @property
    def _stage_progress(self) -> float:
        since = self.settings.stages[self.tally.stage - 1].until if self.tally.stage else 0.0
        return min(max((self.progress - since) / (self.stage.until - since), 0.0), 1.0)

    @property
    def _stage_number(self) -> int:
        return self.tally.stage + 1

    @property
    def _stage_recipe(self) -> Recipe:
        stage, tuning = self.stage, self.stage.tuning
        if self.noisy and stage.noisy_population:
            tuning = tuning | {"population": stage.noisy_population}
        method = (*self.settings.methods, self.settings.method)[0]
        return Recipe(
            method=method, architecture=stage.architecture, tuning=tuning, episodes=stage.episodes
        )

    @property
    def _first_chains(self) -> int:
        return self.stage.chains

    @property
    def _culling_share(self) -> float:
        return CULLING_SHARE

    @property
    def _survivors(self) -> int:
        halvings = math.ceil(math.log2(self._first_chains))
        done = int(halvings * self._stage_progress / self._culling_share)
        return math.ceil(self._first_chains / (1 << done))

    @property
    def _validation_episodes(self) -> int:
        return self.stage.validation_episodes

    def _before_epoch(self) -> None:
        pass

    def _after_epoch(self) -> None:
        while not self._in_last_stage and (self._stage_progress == 1 or self.on_target):
            self.tally.stage += 1
            self._begin_stage(self.champion.policy)
            self._validate()

    def _tell(self, values: list[Floats]) -> list[dict[str, float]]:
        return [
            arm.optimizer.tell(for_optimizer(own))
            for arm, own in zip(self.arms, values, strict=True)
        ]

    def _epoch(self, leader: Mapping[str, float], stage_number: int) -> Epoch:
        return Epoch(
            self.tally.epochs,
            stage_number,
            self.tally.steps,
            self.tally.time,
            self.progress,
            len(self.chains),
            float(leader["energy"]),
            leader.get("temperature"),
            self.champion.fitness,
        )

    def _task_for(self, architecture: Architecture) -> Task:
        if (key := architecture.model_dump_json()) not in self._known_tasks:
            self._known_tasks[key] = self._definition.task(architecture)
        return self._known_tasks[key]

    def _arm(self, recipe: Recipe, origin: Policy | None, number: int) -> Arm:
        task = self._task_for(recipe.architecture)
        kind = self._definition.optimizer(optimizer_of(recipe.method))
        rng = np.random.default_rng(self._entropy(number))
        start = task.adopt(origin, rng) if origin else task.space.sample(rng)
        optimizer = optimizers.create(kind, task.space, start, recipe.tuning | self.callables, rng)
        optimizer.fitness_is_relative = self.settings.self_play
        return Arm(recipe, task, optimizer, number)

    def _entropy(self, number: int) -> list[int]:
        return [self.settings.seed, self.tally.stage, number]

    def _start_chains(self, origin: Policy | None) -> None:
        first, recipe = self.tally.restarts * self.stage.chains, self._stage_recipe
        self.arms = [self._arm(recipe, origin, first + n) for n in range(self.stage.chains)]

    def _restart_if_stalled(self, score: float) -> None:
        tally, patience = self.tally, self.stage.patience
        if score > tally.record:
            tally.record, tally.record_epoch = score, tally.epochs
        elif patience and tally.epochs - tally.record_epoch > patience << tally.restarts:
            tally.restarts, tally.record = tally.restarts + 1, -math.inf
            self._start_chains(self.champion.policy if tally.stage else self.settings.init)

    def _begin_stage(self, origin: Policy | None) -> None:
        self.task = self.tasks[self.tally.stage]
        self._start_chains(origin)
        self.champion = Champion(-math.inf, 0.0, self.task.policy(self.chains[0].best))
        # A trained start is a champion to beat, so that a run never ends worse than it began.
        self._untested = [self.chains[0].best] if origin and not self.tally.epochs else []

    def _fixed_context(self, definition: TaskDefinition) -> Context:
        opponents = definition.against(self.settings.opponents).context.opponents
        if definition.arena.seats > 1 and not opponents:
            if not self.settings.self_play:
                raise InputError("This game has several seats. Give --opponent PLAYER or self.")
            opponents = (self.league.random_player,)
        return Context(opponents=opponents)

    def _training_context(self) -> Context:
        noise = self.settings.noise * max(1 - 2 * self.progress, 0)
        if not self.settings.self_play:
            return Context(opponents=self.context.opponents, noise=noise)
        present = self.arms[0].task.policy(self.chains[0].best)
        self.league.snapshot_if_due(present, self.progress)
        return self.league.training_context(present, self.tally.epochs, noise)

    def _validation_context(self) -> Context:
        if not self.tally.judges:
            return self.context
        return self.league.validation_context(self.context.opponents, self.tally.judges)

    def _admit_judges(self) -> None:
        """Past selves join the validation, unless a target or opponents say what is to count."""
        settings, champion = self.settings, self.champion
        if settings.opponents or settings.target is not None:
            return
        if self.tally.judges < len(self.league.snapshots):
            self.tally.judges, self.tally.record = len(self.league.snapshots), -math.inf
            if champion.fitness > -math.inf:  # It has to earn its place again.
                self._untested.append(self.task.adopt(champion.policy, np.random.default_rng(0)))
                self.champion = Champion(-math.inf, 0.0, champion.policy)

    def _validation_due(self, energy: float) -> bool:
        if not self.noisy:
            return bool(self._untested)
        near = self.settings.target is not None and energy >= self.settings.target
        wait = self.tally.validation_cost * (1 if near else TRAINING_PER_VALIDATION)
        return self.tally.steps - self.tally.validated_at >= wait

    def _validate(self) -> None:
        """Score each chain's best on fixed seeds, crown the champion and drop the worst chains."""
        before, survivors = self.tally.steps, self._survivors
        self._admit_judges()
        entrants = np.array([chain.best for chain in self.chains] + self._untested)
        self._untested = []
        seeds = self._seeds(Purpose.VALIDATION, self._validation_episodes)
        values = self._fitness(entrants, seeds, self._validation_context(), crowning=True)
        ranking = np.argsort(-values[: len(self.chains)], kind="stable")
        self.arms = [self.arms[index] for index in ranking[:survivors]]
        self.tally.validated_at = self.tally.steps
        self.tally.validation_cost = self.tally.steps - before
        self._restart_if_stalled(float(values.max()))

    def _seeds(self, purpose: Purpose, count: int, skip: int = 0) -> Ints:
        return episode_seeds(purpose, self.settings.seed, count, skip)

    def _new_seeds(self, count: int) -> Ints:
        self.tally.seeds_used += count
        return self._seeds(Purpose.TRAINING, count, self.tally.seeds_used - count)

    def _fitness_by_arm(
        self, batches: list[Floats], seeds: list[Ints], context: Context, *, crowning: bool
    ) -> list[Floats]:
        groups, values = grouped(self.arms, batches, seeds), {}
        if len(groups) > 1 and isinstance(self._definition.arena, CompiledArena):
            played = list(map(self._counted, side_by_side(groups, context, self.workers)))
        else:
            played = [self._evaluate(*group[:3], context) for group in groups]
        for group, scores in zip(groups, played, strict=True):
            rated = self._objective(scores.values)
            for index, rows in group.rows.items():
                values[index] = rated[rows]
                if crowning:
                    self._consider(
                        self.arms[index], batches[index], scores.values[rows], rated[rows]
                    )
        return [values[index] for index in range(len(batches))]

    def _fitness(
        self, candidates: Floats, seeds: Ints, context: Context, *, crowning: bool
    ) -> Floats:
        scores = self._evaluate(self.task, candidates, seeds, context)
        return self._rated(self.arms[0], candidates, scores, crowning=crowning)

    def _evaluate(self, task: Task, candidates: Floats, seeds: Ints, context: Context) -> Scores:
        return self._counted(task.evaluate(candidates, seeds, context, self.workers))

    def _counted(self, scores: Scores) -> Scores:
        self.tally.steps += scores.steps
        self.tally.time -= scores.start_up
        return scores

    def _objective(self, values: Floats) -> Floats:
        return fitness(values, self.settings.objective)

    def _rated(self, arm: Arm, candidates: Floats, scores: Scores, *, crowning: bool) -> Floats:
        values = self._objective(scores.values)
        if crowning:
            self._consider(arm, candidates, scores.values, values)
        return values

    def _consider(self, arm: Arm, candidates: Floats, scores: Floats, values: Floats) -> None:
        best = values.argmax()
        if -math.inf < values[best] >= self.champion.fitness:
            own = scores[best]
            error = float(own.std()) / math.sqrt(len(own)) if np.isfinite(own).all() else 0.0
            policy = arm.task.policy(candidates[best])
            self._crown(arm, Champion(float(values[best]), error, policy, len(own)))

    def _crown(self, arm: Arm, champion: Champion) -> None:
        self.champion = champion


def _check_memory(stage: Stage, size: int) -> None:
    population = stage.tuning.get("population")
    if isinstance(population, int) and stage.chains * population * size > MAX_EPOCH_VALUES:
        raise InputError(
            f"An epoch would hold over {MAX_EPOCH_VALUES:,} parameters. "
            "Lower the population or the chains, or narrow --hidden."
        )
