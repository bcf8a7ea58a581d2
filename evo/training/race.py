"""A run that finds its own settings, in heats of many small searches.

In a heat all searches play the same seeds, and the worse half is dropped until one is left. A heat
starts from random weights, or from the champion in larger networks and with other methods.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from evo.arenas.scores import Context, Scores
from evo.optimizers.base import PlainData
from evo.policies.policy import Policy
from evo.problems.families import Architecture, PolicyTask
from evo.support.arrays import Floats
from evo.support.records import Record
from evo.support.seeds import Purpose
from evo.training import recipes, sparring
from evo.training.loop import Arm, Champion, Training
from evo.training.result import Entrant, Heat, RaceResult
from evo.training.settings import Budget, Recipe

ENDS = (0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
"""The shares of the budget at which a heat may end."""
FIRST_END = 0.4
"""Unless there is a target, which a small heat may already reach."""
FEWEST_GAMES, FEWEST_EPOCHS = 400, 30
"""Of a heat."""
PILOT_SHARE, PILOT_CANDIDATES, PILOT_SEEDS, PILOT_STEP = 0.02, 32, 8, 0.1
SCREENING_SHARE = 0.02
"""Of a heat's games, for each look at all its searches."""
GAMES_PER_VALIDATION_GAME, FEWEST_VALIDATION_GAMES = 100, 5
LATE_CULLING = 0.9
WIDENING = 3.0
GAIN = 0.01
"""Of all that was gained before. A heat that adds less has stalled."""


class Standing(Record):
    """What a race knows beside its searches."""

    heats: tuple[Heat, ...] = ()
    champion: Recipe | None = None
    founder: Recipe | None = None
    """The search from random weights that the champion comes from."""
    untrained: float = 0.0
    """The mean score of random weights."""
    game_steps: float = 1.0
    validation_episodes: int = 1
    laggard: int | None = None
    """The opponent against which the champion does worst."""
    highest: float | None = None
    """The best score of any one episode."""
    highest_at: int = 0
    is_settled: bool = False


class Race(Training):
    task: PolicyTask  # type: ignore[type-arg]
    standing = Standing()

    @property
    def heat(self) -> Heat:
        return self.standing.heats[-1]

    @property
    def finished(self) -> bool:
        is_over = self.progress == 1 or self.on_target or self.standing.is_settled
        return is_over and bool(self.standing.heats)

    def extend(self, more: Budget) -> None:
        before = self.progress
        super().extend(more)
        if self.standing.heats:
            shrunk = self.progress / before
            self._note_heat(since=self.heat.since * shrunk, until=self.heat.until * shrunk)
            self._note(is_settled=False, highest_at=self.tally.steps)

    def state(self) -> PlainData:
        arms = [(arm.recipe.model_dump(mode="json"), arm.number) for arm in self.arms]
        return super().state() | {"standing": self.standing.model_dump(mode="json"), "arms": arms}

    def outcome(self) -> RaceResult:
        standing = self.standing
        return RaceResult(
            heats=standing.heats,
            winner=(standing.founder or standing.champion or self.arms[0].recipe).choices,
            untrained=standing.untrained,
            ended_early=standing.is_settled,
        )

    def begin_anew(self) -> None:
        super().begin_anew()
        self._note(highest=None, is_settled=False)

    def _restore_arms(self, state: PlainData) -> None:
        self.standing = Standing.checked(state["standing"])
        if self.standing.heats:
            self.arms = [
                self._arm(Recipe.checked(recipe), None, number) for recipe, number in state["arms"]
            ]
            self._lead_with(self.standing.champion or self.arms[0].recipe)

    def _start_chains(self, origin: Policy | None) -> None:
        """One search stands in until the first epoch, since sizing a heat takes games."""
        recipe = self.standing.champion or self._stage_recipe
        self.arms = [self._arm(recipe, origin, 0)]

    def _before_epoch(self) -> None:
        if not self.standing.heats or self._stage_progress == 1:
            self._begin_heat()

    def _after_epoch(self) -> None:
        last_two = self.standing.heats[-2:]
        is_spent = self._stage_progress == 1 and not any(map(self._has_gained, last_two))
        has_tried_all = is_spent and len({heat.is_fresh for heat in last_two}) == 2
        if self._is_at_ceiling or (
            has_tried_all and self._has_learned and self.settings.target is None
        ):
            self._note(is_settled=self.settings.may_end_early)

    @property
    def _has_learned(self) -> bool:
        return self.champion.fitness - 2 * self.champion.error > self.standing.untrained

    @property
    def _is_at_ceiling(self) -> bool:
        """In every game it makes the best score ever seen, and has for as long as it took."""
        standing, champion = self.standing, self.champion
        is_flawless = self.noisy and not champion.error and champion.fitness == standing.highest
        is_lasting = self.tally.steps > 2 * standing.highest_at
        return is_flawless and is_lasting and self._has_learned and not self.settings.self_play

    def _has_gained(self, heat: Heat) -> bool:
        if self.settings.self_play or heat.before is None:
            return True
        least = max(self.champion.error, GAIN * abs(heat.before - self.standing.untrained))
        return (
            self.champion.fitness if heat is self.heat else heat.after or 0
        ) > heat.before + least

    @property
    def _stage_progress(self) -> float:
        heat = self.heat
        return (
            min(max((self.progress - heat.since) / (heat.until - heat.since or 1), 0.0), 1.0)
            if self.progress < heat.until
            else 1.0
        )

    @property
    def _stage_number(self) -> int:
        return max(len(self.standing.heats), 1)

    @property
    def _first_chains(self) -> int:
        return len(self.heat.entrants)

    @property
    def _culling_share(self) -> float:
        """A later heat will refine this one's winner."""
        return LATE_CULLING if self.heat.until < 1 else super()._culling_share

    @property
    def _validation_episodes(self) -> int:
        return self.standing.validation_episodes

    def _begin_heat(self) -> None:
        heats, settings, since = self.standing.heats, self.settings, self.progress
        if not heats:
            self._first_look()
        until = self._end_of_heat()
        games = self._steps_in(until - since) / self.standing.game_steps
        is_fresh = self._is_fresh(until)
        parent = None if is_fresh else self.champion.policy if heats else settings.init
        scores = self._pilot(parent, games, self.context)
        partners: tuple[str, ...] = ()
        if sparring.is_flat(scores, is_chosen=bool(settings.opponents)) and not settings.self_play:
            partners = sparring.partners(self._definition, self.context)
        if partners:
            scores = self._pilot(parent, games, self._with(partners))
        size = recipes.size_for(settings, games, _noise(scores) * self.noisy, is_fresh=is_fresh)
        tried = sum(len(heat.entrants) for heat in heats if heat.is_fresh)
        kept = []
        if is_fresh:
            is_level = not np.ptp(scores, axis=0).any() and len(scores) > 1
            offered = recipes.fresh_recipes(
                settings, size, tried, WIDENING ** (is_level * (1 + len(heats)))
            )
        else:
            kept = self._incumbent(size) if heats else []
            offered = self._descendants(parent or self.champion.policy, size, games)
        new = enumerate(islice(offered, size.arms - len(kept)), len(kept))
        self.arms = kept + [self._arm(recipe, parent, number) for number, recipe in new]
        heat = Heat(
            is_fresh=is_fresh,
            since=since,
            until=until,
            games=games,
            before=self.champion.fitness if self.champion.fitness > -math.inf else None,
            sparring=partners,
            entrants=tuple(Entrant(choices=arm.recipe.choices) for arm in self.arms),
        )
        self._note(heats=(*heats, heat))

    def _first_look(self) -> None:
        """How long a game lasts tells how many of them the budget affords."""
        self._pilot(self.settings.init, 0, self.context)
        games = self._steps_in(1) / self.standing.game_steps
        scores = self._pilot(None, games, self.context)
        episodes = self.stage.validation_episodes
        if "validation_episodes" in self.settings.raced:
            episodes = min(
                episodes, max(int(games / GAMES_PER_VALIDATION_GAME), FEWEST_VALIDATION_GAMES)
            )
        self._note(untrained=scores.mean() if scores.size else 0.0, validation_episodes=episodes)

    def _steps_in(self, share: float) -> float:
        return share * (self.settings.budget.steps or self.settings.usual_steps)

    def _end_of_heat(self) -> float:
        epochs, since = self.settings.budget.epochs or math.inf, self.progress

        def is_worthwhile(share: float) -> bool:
            games = self._steps_in(share) / self.standing.game_steps
            return share > ENDS[0] / 2 and games >= FEWEST_GAMES and share * epochs >= FEWEST_EPOCHS

        earliest = FIRST_END if self.settings.target is None else 0
        ends = (end for end in ENDS if end >= earliest and "chains" in self.settings.raced)
        return next((e for e in ends if is_worthwhile(e - since) and is_worthwhile(1 - e)), 1.0)

    def _is_fresh(self, until: float) -> bool:
        if self.settings.init:
            return False
        if not (self.standing.heats and self.champion.fitness > -math.inf):
            return True
        if not self._has_learned and not self.heat.sparring and not self.settings.self_play:
            return True
        return until < 1 and not (self.heat.is_fresh or self._has_gained(self.heat))

    def _incumbent(self, size: recipes.Size) -> list[Arm]:
        """The last heat's winner goes on with all that it has learned, if it made the champion."""
        arm = self.arms[0]
        if arm.recipe != self.standing.champion:
            return []
        episodes = max(
            size.population * size.episodes // int(str(arm.recipe.tuning["population"])), 1
        )
        if "episodes" in self.settings.raced:
            arm.recipe = arm.recipe.replace(episodes=episodes if self.noisy else 1)
        arm.number = 0
        return [arm]

    def _descendants(self, parent: Policy, size: recipes.Size, games: float) -> Iterator[Recipe]:
        shape = (self.standing.champion or self.arms[0].recipe).architecture
        if "scaled" in self.settings.raced and shape.bias:
            shape = self._rescaled(shape, parent, games)

        def weights_in(architecture: Architecture) -> Floats:
            return self._task_for(architecture).adopt(parent, np.random.default_rng(0))

        tried = sum(len(heat.entrants) - 1 for heat in self.standing.heats if not heat.is_fresh)
        outputs = max(
            1 if getattr(p, "shared", 0) else len(p.actions) for p in self.task.parts.values()
        )
        return recipes.grown_recipes(self.settings, size, tried, shape, outputs, weights_in)

    def _rescaled(self, shape: Architecture, policy: Policy, games: float) -> Architecture:
        """A trained player sees other values than the random play that gave the first scales."""
        seeds = self._new_seeds(int(min(max(games * PILOT_SHARE, 2), PILOT_SEEDS)))
        seen = self._definition.arena.record(policy, seeds, self.context).seen
        self.tally.steps += len(seen)
        return shape.replace(scaled=True, scales=self._definition.arena.scales_of(seen))

    def _pilot(self, parent: Policy | None, games: float, context: Context) -> Floats:
        """The scores of random weights, or of the parent's neighbours, that did not fail."""
        affordable = min(max(games * PILOT_SHARE, 2), PILOT_CANDIDATES * PILOT_SEEDS)
        seeds = self._new_seeds(max(int(affordable / PILOT_CANDIDATES), 1) if self.noisy else 1)
        count = int(min(affordable, PILOT_CANDIDATES))
        rng = np.random.default_rng([self.settings.seed, self.tally.seeds_used])
        if parent:
            candidates = self.task.near(self.task.adopt(parent, rng), count, PILOT_STEP, rng)
        else:
            candidates = np.array([self.task.space.sample(rng) for _ in range(count)])
        scores = self._evaluate(self.task, candidates, seeds, context)
        if not self.standing.heats:
            self._note(game_steps=max(scores.steps / scores.values.size, 1))
        return scores.values[np.isfinite(scores.values).all(axis=1)]

    def _with(self, partners: tuple[str, ...]) -> Context:
        players = [self._definition.players[name] for name in partners]
        return Context(
            opponents=sparring.mixed(self.context.opponents, players, self.standing.laggard)
        )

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
            self._screen()
        if self._untested:
            starts, self._untested = np.array(self._untested), []
            self._validate_in(
                Arm(self.standing.champion or self.arms[0].recipe, self.task, self.chains[0]),
                starts,
            )
        self.arms = self.arms[:survivors]
        self._validate_in(self.arms[0], self.arms[0].optimizer.best[None])
        if self.champion.fitness > -math.inf:
            self._note_heat(after=self.champion.fitness)
        self.tally.validated_at = self.tally.steps
        self.tally.validation_cost = self.tally.steps - before

    def _screen(self) -> None:
        affordable = int(self.heat.games * SCREENING_SHARE / len(self.arms))
        seeds = self._new_seeds(min(max(affordable, 2), self._validation_episodes))
        context = self._training_context().replace(noise=0)
        bests = [arm.optimizer.best[None] for arm in self.arms]
        values = np.concatenate(
            self._fitness_by_arm(bests, lambda arm: seeds, context, crowning=False)
        )
        entrants = list(self.heat.entrants)
        for arm, value in zip(self.arms, values.tolist(), strict=True):
            score = value if value > -math.inf else None
            entrants[arm.number] = entrants[arm.number].replace(
                score=score, left_at=self._stage_progress
            )
        self._note_heat(entrants=tuple(entrants))
        self.arms = [self.arms[index] for index in np.argsort(-values, kind="stable")]

    def _validate_in(self, arm: Arm, candidates: Floats) -> None:
        seeds, context = (
            self._seeds(Purpose.VALIDATION, self._validation_episodes),
            self._validation_context(),
        )
        scores = self._evaluate(arm.task, candidates, seeds, context)
        self._rated(arm, candidates, scores, crowning=True)
        self._note(game_steps=max(scores.steps / scores.values.size, 1))
        if context == self.context and not self.settings.self_play:
            seating = self._definition.arena.seating(seeds, len(context.opponents))
            self._note(laggard=sparring.laggard(scores.values[-1], seating))

    def _crown(self, arm: Arm, champion: Champion) -> None:
        if champion.fitness > self.champion.fitness:
            self._note(highest_at=self.tally.steps)
        super()._crown(arm, champion)
        self._note(
            champion=arm.recipe, founder=arm.recipe if self.heat.is_fresh else self.standing.founder
        )
        self._lead_with(arm.recipe)

    def _lead_with(self, recipe: Recipe) -> None:
        self.task = self._task_for(recipe.architecture)  # type: ignore[assignment]

    def _counted(self, scores: Scores) -> Scores:
        highest = float(scores.values.max(initial=-math.inf))
        if math.isfinite(highest) and (
            self.standing.highest is None or highest > self.standing.highest
        ):
            self._note(highest=highest, highest_at=self.tally.steps)
        return super()._counted(scores)

    def _note(self, **changes: object) -> None:
        self.standing = self.standing.model_copy(update=changes)

    def _note_heat(self, **changes: object) -> None:
        self._note(heats=(*self.standing.heats[:-1], self.heat.model_copy(update=changes)))


def _noise(scores: Floats) -> float:
    """The variance of a game's luck over that of the candidates, by a two-way analysis of variance."""
    if min(scores.shape) < 2:
        return 1.0
    own = scores - scores.mean(axis=0)
    luck = own.var(axis=1, ddof=1).mean()
    # A difference that these few games cannot show is taken to be just out of their sight.
    least = luck / scores.shape[1] / math.sqrt(len(scores))
    return (
        float(luck / max(own.mean(axis=1).var(ddof=1) - luck / scores.shape[1], least))
        if luck
        else 1.0
    )
