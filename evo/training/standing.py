"""What a race knows beside its searches, and what it concludes: when to grow, restart or stop."""

import math

from evo.support.records import Record
from evo.training.result import Heat
from evo.training.settings import Recipe, Settings
from evo.training.tally import Champion

ENDS = (0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
"""The shares of the budget at which a heat may end."""
FIRST_END = 0.4
"""Unless there is a target, which a small heat may already reach."""
FEWEST_GAMES, FEWEST_EPOCHS = 800, 30
"""Of a heat."""
GAIN = 0.01
"""Of all that was gained before. A heat that adds less has stalled."""


class Standing(Record):
    heats: tuple[Heat, ...] = ()
    champion: Recipe | None = None
    founder: Recipe | None = None
    """The search from random weights that the champion descends from."""
    untrained_score: float = 0.0
    untrained_fitness: float = 0.0
    """Means over random weights."""
    game_steps: float = 1.0
    validation_episodes: int = 1
    laggard: int | None = None
    """The opponent against which the leader does worst."""
    highest: float | None = None
    """The best score of any one episode."""
    rose_at: int = 0
    """The steps after which that or the champion's fitness last rose."""
    is_settled: bool = False

    def games_in(self, share: float, settings: Settings) -> float:
        return share * (settings.budget.steps or settings.usual_steps) / self.game_steps

    def end_of_heat(self, since: float, settings: Settings) -> float:
        def is_worthwhile(share: float) -> bool:
            has_epochs = share * (settings.budget.epochs or math.inf) >= FEWEST_EPOCHS
            has_games = self.games_in(share, settings) >= FEWEST_GAMES
            return share > ENDS[0] / 2 and has_epochs and has_games

        earliest = FIRST_END if settings.target is None else 0
        ends = (end for end in ENDS if end >= earliest and "chains" in settings.raced)
        return next((e for e in ends if is_worthwhile(e - since) and is_worthwhile(1 - e)), 1.0)

    def starts_afresh(self, until: float, champion: Champion, settings: Settings) -> bool:
        """Whether the next heat starts from random weights. The last one is for refining."""
        if settings.init:
            return False
        if not self.heats or champion.fitness == -math.inf:
            return True
        if settings.self_play:  # Its judges get harder, so its scores show no stall.
            return False
        last = self.heats[-1]
        if not (self.has_learned(champion) or last.sparring):
            return True
        return until < 1 and not (last.is_fresh or self._has_gained(last, champion))

    def has_tried_all(self, champion: Champion) -> bool:
        """Neither growing nor starting afresh has gained anything of late."""
        last_two = self.heats[-2:]
        has_gained = any(self._has_gained(heat, champion) for heat in last_two)
        has_both = len({heat.is_fresh for heat in last_two}) == 2
        return has_both and not has_gained and self.has_learned(champion)

    def is_at_ceiling(self, champion: Champion, steps: int) -> bool:
        """It makes the best score ever seen in every game, and has for as long as that took."""
        is_flawless = not champion.error and champion.fitness == self.highest
        return is_flawless and steps > 2 * self.rose_at and self.has_learned(champion)

    def has_learned(self, champion: Champion) -> bool:
        return champion.fitness - 2 * champion.error > self.untrained_fitness

    def _has_gained(self, heat: Heat, champion: Champion) -> bool:
        if heat.before is None or heat.after is None:
            return True
        least = max(champion.error, GAIN * abs(heat.before - self.untrained_fitness))
        return heat.after > heat.before + least
