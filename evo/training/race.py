"""A run that finds its own settings, in heats of many small searches.

In a heat all searches play the same seeds, and the worse half is dropped until one is left. A heat
starts from random weights, or from the champion in larger networks and with other methods.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from evo.arenas.scores import Context, Scores
from evo.optimizers.base import PlainData
from evo.policies.policy import Policy
from evo.problems.families import Architecture, PolicyTask
from evo.support.arrays import Floats
from evo.support.seeds import Purpose
from evo.training import recipes, sparring
from evo.training.arms import Arm
from evo.training.loop import Training
from evo.training.result import Entrant, Heat, RaceResult
from evo.training.settings import Budget, Recipe
from evo.training.standing import Standing
from evo.training.tally import Champion

PILOT_SHARE, SCREENING_SHARE = 0.02, 0.02
"""Of a heat's games: for the look before it, and for each look at all its searches."""
PILOT_CANDIDATES, PILOT_SEEDS = 32, 32
VALIDATION_SHARE, FEWEST_VALIDATION_GAMES = 0.01, 5
WATCHED_GAMES, WATCHED_STEPS = 8, 500
LATE_CULLING = 0.9
WIDENING = 3.0


class Race(Training):
    """Its `task` is the champion's."""

    task: PolicyTask[Any]
    standing = Standing()

    @property
    def heat(self) -> Heat:
        return self.standing.heats[-1]

    @property
    def finished(self) -> bool:
        return super().finished or self.standing.is_settled

    @property
    def champion_fits(self) -> bool:
        """A search's leader comes without its recipe."""
        return not self.standing.champion or super().champion_fits

    def extend(self, more: Budget) -> None:
        before = self.progress
        super().extend(more)
        self.settings = self.settings.replace(may_end_early=False)
        self._note(is_settled=False)
        if self.standing.heats and before:
            shrunk = self.progress / before
            self._note_heat(since=self.heat.since * shrunk, until=self.heat.until * shrunk)

    def state(self) -> PlainData:
        arms = [(arm.recipe.model_dump(mode="json"), arm.number) for arm in self.arms]
        return super().state() | {"standing": self.standing.model_dump(mode="json"), "arms": arms}

    def outcome(self) -> RaceResult:
        return RaceResult(
            heats=self.standing.heats,
            winner=self.standing.founder.choices if self.standing.founder else {},
            untrained=self.standing.untrained_score,
            ended_early=self.standing.is_settled,
        )

    def begin_anew(self) -> None:
        super().begin_anew()
        self._note(highest=None, is_settled=False)

    @property
    def _champions_recipe(self) -> Recipe:
        return self.standing.champion or self._stage_recipe

    @property
    def _stage_progress(self) -> float:
        since, until, progress = self.heat.since, self.heat.until, self.progress
        return max(progress - since, 0) / (until - since) if progress < until else 1.0

    @property
    def _stage_number(self) -> int:
        return len(self.standing.heats)

    @property
    def _first_chains(self) -> int:
        return len(self.heat.entrants)

    @property
    def _culling_share(self) -> float:
        """Where a later heat will refine the winner, it needs little time alone."""
        return LATE_CULLING if self.heat.until < 1 else super()._culling_share

    @property
    def _validation_episodes(self) -> int:
        return self.standing.validation_episodes

    def _restore_arms(self, state: PlainData) -> None:
        self.standing = Standing.checked(state["standing"])
        self.arms = [self._arm(Recipe.checked(own), None, number) for own, number in state["arms"]]
        self._follow_champion()

    def _entropy(self, number: int) -> list[int]:
        """Every heat numbers its searches from 0."""
        return [*super()._entropy(number), self.tally.epochs]

    def _start_chains(self, origin: Policy | None) -> None:
        """One search stands in until the first epoch, since sizing a heat takes games."""
        self.arms = [self._arm(self._champions_recipe, origin, 0)]

    def _before_epoch(self) -> None:
        if not self.standing.heats:
            self._first_look()
        if not self.standing.heats or self._stage_progress == 1:
            self._begin_heat()

    def _after_epoch(self) -> None:
        standing, settings = self.standing, self.settings
        if settings.may_end_early and not settings.self_play and self.progress < 1:
            is_stuck = self._stage_progress == 1 and standing.has_tried_all(self.champion)
            is_flawless = self.noisy and standing.is_at_ceiling(self.champion, self.tally.steps)
            if settings.target is None and (is_flawless or is_stuck):
                self._note(is_settled=True)

    def _first_look(self) -> None:
        """How long a game lasts tells how many of them the budget affords."""
        self._pilot(self.settings.init, 0, self.context)
        games = self.standing.games_in(1, self.settings)
        scores, episodes = self._pilot(None, games, self.context), self.stage.validation_episodes
        if "validation_episodes" in self.settings.raced:
            episodes = min(episodes, max(int(games * VALIDATION_SHARE), FEWEST_VALIDATION_GAMES))
        self._note(validation_episodes=episodes)
        if scores.size:
            fitness = self._objective(scores).mean()
            self._note(untrained_score=float(scores.mean()), untrained_fitness=float(fitness))

    def _begin_heat(self) -> None:
        settings, since, champion = self.settings, self.progress, self.champion
        until = self.standing.end_of_heat(since, settings)
        games = self.standing.games_in(until - since, settings)
        is_fresh = self.standing.starts_afresh(until, champion, settings)
        parent = None if is_fresh else champion.policy
        scores = self._pilot(parent, games, self.context)
        partners = sparring.partners(scores, self._definition, self.context, settings)
        if partners := partners * (is_fresh or not self.standing.has_learned(champion)):
            scores = self._pilot(parent, games, self._with(partners))
        noise = recipes.noise_in(scores) * self.noisy
        if recipes.needs_averaging(settings, noise, is_fresh=is_fresh):
            until, games = 1.0, self.standing.games_in(1 - since, settings)
        size = recipes.size_for(
            settings, games, noise, self._definition.arena.seats, is_fresh=is_fresh
        )
        kept = [] if is_fresh else self._incumbent(size)
        offered = self._newcomers(size, scores) if is_fresh else self._descendants(size, games)
        entered = enumerate(islice(offered, size.arms - len(kept)), len(kept))
        self.arms = kept + [self._arm(recipe, parent, number) for number, recipe in entered]
        heat = Heat(
            is_fresh=is_fresh,
            since=since,
            until=until,
            games=games,
            before=_if_finite(champion.fitness),
            sparring=partners,
            entrants=tuple(Entrant(choices=arm.recipe.choices) for arm in self.arms),
        )
        self._note(heats=(*self.standing.heats, heat))

    def _newcomers(self, size: recipes.Size, pilot: Floats) -> Iterator[Recipe]:
        """With wider steps for as long as all random weights score alike."""
        heats = self.standing.heats
        is_level = len(pilot) >= PILOT_CANDIDATES and not np.ptp(pilot, axis=0).any()
        tried = sum(len(heat.entrants) for heat in heats if heat.is_fresh)
        widening = WIDENING ** (1 + len(heats) % 3) if is_level else 1
        return recipes.fresh_recipes(self.settings, size, tried, widening)

    def _incumbent(self, size: recipes.Size) -> list[Arm]:
        """The last heat's winner goes on with all that it has learned, if it made the champion."""
        arm, crowned = self.arms[0], self.standing.champion
        if not crowned or arm.recipe.replace(episodes=crowned.episodes) != crowned:
            return []
        episodes = max(size.population * size.episodes // arm.optimizer.tuning.population, 1)
        is_open = self.noisy and "episodes" in self.settings.raced
        recipe = arm.recipe.replace(episodes=episodes) if is_open else arm.recipe
        return [replace(arm, recipe=recipe, number=0)]

    def _descendants(self, size: recipes.Size, games: float) -> Iterator[Recipe]:
        shape = self._champions_recipe.architecture
        if "scaled" in self.settings.raced and shape.bias:
            shape = self._rescaled(shape, games)

        def weights_in(architecture: Architecture) -> Floats:
            task = self._task_for(architecture)
            return task.adopt(self.champion.policy, np.random.default_rng(0))

        outputs = max(
            1 if decision.shared else len(decision.actions)
            for _, decision in shape.trained(self._definition.arena)
        )
        heats = self.standing.heats
        return recipes.grown_recipes(self.settings, size, heats, shape, outputs, weights_in)

    def _rescaled(self, shape: Architecture, games: float) -> Architecture:
        """A trained player sees other values than the random play that gave the first scales."""
        enough = max(WATCHED_GAMES, WATCHED_STEPS / self.standing.game_steps)
        arena, count = self._definition.arena, min(max(games * PILOT_SHARE, 2), enough)
        seen = arena.record(self.champion.policy, self._new_seeds(int(count)), self.context).seen
        self.tally.steps += len(seen)
        return shape.replace(scaled=True, scales=arena.scales_of(seen))

    def _pilot(self, parent: Policy | None, games: float, context: Context) -> Floats:
        """The scores of random weights, or of the parent's neighbours, that did not fail."""
        affordable = int(min(max(games * PILOT_SHARE, 2), PILOT_CANDIDATES * PILOT_SEEDS))
        seeds = self._new_seeds(max(affordable // PILOT_CANDIDATES * self.noisy, 1))
        rng = np.random.default_rng([self.settings.seed, self.tally.seeds_used])
        count = min(affordable, PILOT_CANDIDATES)
        if parent:
            candidates = self.task.near(self.task.adopt(parent, rng), count, rng)
        else:
            candidates = np.array([self.task.space.sample(rng) for _ in range(count)])
        scores = self._evaluate(self.task, candidates, seeds, context)
        if not self.standing.heats:
            self._note_length(scores)
        sound: Floats = scores.values[np.isfinite(scores.values).all(axis=1)]
        return sound

    def _with(self, partners: tuple[str, ...]) -> Context:
        players = [self._definition.players[name] for name in partners]
        mixed = sparring.mixed(self.context.opponents, players, self.standing.laggard)
        return Context(opponents=mixed)

    def _training_context(self) -> Context:
        context = super()._training_context()
        if self.settings.self_play or not context.opponents:
            return context
        return self._with(self.heat.sparring).replace(noise=context.noise)

    def _validate(self) -> None:
        """All play a few new seeds, and only the leader the validation seeds."""
        before, survivors = self.tally.steps, self._survivors
        self._admit_judges()
        if len(self.arms) > 1:
            self._rank()
        self.arms = self.arms[:survivors]
        if self._untested:
            starts, self._untested = np.array(self._untested), []
            self._challenge(Arm(self._champions_recipe, self.task, self.chains[0]), starts)
        self._challenge(self.arms[0], self.chains[0].best[None])
        self._note_heat(after=_if_finite(self.champion.fitness))
        self.tally.validated_at = self.tally.steps
        self.tally.validation_cost = self.tally.steps - before

    def _rank(self) -> None:
        affordable = int(self.heat.games * SCREENING_SHARE / len(self.arms))
        seeds = self._new_seeds(min(max(affordable, 2), self._validation_episodes))
        context = self._training_context().replace(noise=0)
        bests = [chain.best[None] for chain in self.chains]
        values = np.concatenate(
            self._fitness_by_arm(bests, [seeds] * len(bests), context, crowning=False)
        )
        entrants = list(self.heat.entrants)
        for arm, value in zip(self.arms, values.tolist(), strict=True):
            figures = {"score": _if_finite(value), "left_at": self._stage_progress}
            entrants[arm.number] = entrants[arm.number].model_copy(update=figures)
        self._note_heat(entrants=tuple(entrants))
        self.arms = [self.arms[index] for index in np.argsort(-values, kind="stable")]

    def _challenge(self, arm: Arm, candidates: Floats) -> None:
        seeds = self._seeds(Purpose.VALIDATION, self._validation_episodes)
        scores = self._evaluate(arm.task, candidates, seeds, context := self._validation_context())
        self._rated(arm, candidates, scores, crowning=True)
        self._note_length(scores)
        if not self.settings.self_play:
            seating = self._definition.arena.seating(seeds, len(context.opponents))
            self._note(laggard=sparring.laggard(scores.values[-1], seating))

    def _crown(self, arm: Arm, champion: Champion) -> None:
        if champion.fitness > self.champion.fitness:
            self._note(rose_at=self.tally.steps)
        super()._crown(arm, champion)
        founder = arm.recipe if self.heat.is_fresh else self.standing.founder
        self._note(champion=arm.recipe, founder=founder)
        self._follow_champion()

    def _follow_champion(self) -> None:
        task = self._task_for(self._champions_recipe.architecture)
        assert isinstance(task, PolicyTask)
        self.task = task

    def _counted(self, scores: Scores) -> Scores:
        highest, known = _if_finite(float(scores.values.max())), self.standing.highest
        if highest is not None and (known is None or highest > known):
            self._note(highest=highest, rose_at=self.tally.steps)
        return super()._counted(scores)

    def _note_length(self, scores: Scores) -> None:
        self._note(game_steps=max(scores.steps / scores.values.size, 1))

    def _note(self, **changes: object) -> None:
        self.standing = self.standing.model_copy(update=changes)

    def _note_heat(self, **changes: object) -> None:
        self._note(heats=(*self.standing.heats[:-1], self.heat.model_copy(update=changes)))


def _if_finite(value: float) -> float | None:
    """Strict JSON has no other numbers."""
    return value if math.isfinite(value) else None
