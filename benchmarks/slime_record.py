"""Record games of the real Slime Volleyball, which the tests hold the example to.

python benchmarks/slime_record.py tests/data/slime-games.npz

It needs the Python that `slime_referee.py` describes. The built-in opponent plays on the left. On
the right is a copy of it with a share of random buttons. Arrays have a row a step, and the right
side first.
"""

import sys

import numpy as np
from slimevolleygym.slimevolley import BaselinePolicy, Game, SlimeVolleyEnv

RANDOM_SHARES = (1.0, 0.6, 0.3)  # a game for each


class Serves:
    """Stands in for the game's generator, and keeps its numbers, which are float32 as evo's are."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.drawn: list[float] = []

    def uniform(self, low: float, high: float) -> float:
        self.drawn.append(float(self.rng.random(dtype=np.float32)))
        return low + (high - low) * self.drawn[-1]


def record(seed: int, random_share: float) -> dict[str, np.ndarray]:
    """Observations are from before a step, and positions and points from after it."""
    rng, environment, copy = np.random.default_rng(seed), SlimeVolleyEnv(), BaselinePolicy()
    serves = Serves(rng)
    game = environment.game = Game(np_random=serves)
    rows, done = [], False
    while not done:
        seen = [game.agent_right.getObservation(), game.agent_left.getObservation()]
        right = copy.predict(seen[0])
        if rng.random() < random_share:
            right = rng.integers(2, size=3)
        _, point, done, _ = environment.step(right)
        left = environment.policy._getAction()
        places = [(body.x, body.y) for body in (game.agent_right, game.agent_left, game.ball)]
        rows.append((seen, (right, left), places, point))
    types = {"seen": np.float32, "buttons": np.int8, "places": np.float64, "points": np.int8}
    # Column by column, they compress better.
    arrays = {
        name: np.array(column, types[name], order="F")
        for name, column in zip(types, zip(*rows, strict=True), strict=True)
    }
    return arrays | {"serves": np.array(serves.drawn, np.float32)}


if __name__ == "__main__":
    games = [record(seed, share) for seed, share in enumerate(RANDOM_SHARES)]
    np.savez_compressed(
        sys.argv[1],
        **{f"{name}_{n}": array for n, game in enumerate(games) for name, array in game.items()},
    )
    print("Steps:", *(len(game["points"]) for game in games))
