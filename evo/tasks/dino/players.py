"""The published players of Layber, Bonella and Varejão (2024), for comparison only."""

import math
from collections.abc import Sequence

from evo.authoring import Input, Network, Node, Policy, Split, tree_from
from evo.tasks.dino.game import ARENA
from evo.tasks.dino.observations import ORIGINAL, PAPER
from evo.tasks.dino.rules import ACTIONS

PAPER_THRESHOLD = math.log(11 / 9)  # where the paper's sigmoid output reaches 0.55
PAPER_LIMITS = ((15, 250), (19, 386), (20, 450), (1000, 550))
PAPER_WEIGHTS = (
    *(-503.19814273, -356.11155497),
    *(947.65566578, 71.59460554),
    *(3122.44492769, 2571.82767144),
    *(931.31137591, -4191.77844538),
)


def paper_network(weights: Sequence[float]) -> Policy:
    network = Network(
        inputs=tuple(Input(name=name) for name in PAPER),
        hidden=(2,),
        activation="relu",
        bias=False,
        actions=("down", "up"),
        threshold=PAPER_THRESHOLD,
    )
    return ARENA.policy({"act": network}, weights)


def threshold_tree(limits: Sequence[Sequence[float]]) -> Policy:
    """Below each speed limit, act once the obstacle is within that limit's distance."""
    # Only birds are higher than 58, so the height stands in for the obstacle's kind.
    evade = Split("height", 70, "up", "down")
    root: Node = "none"
    for speed, distance in sorted(map(tuple, limits), reverse=True):
        root = Split("speed", speed - 0.5, Split("distance", distance, evade, "none"), root)
    tree, parameters = tree_from(root, ORIGINAL, ACTIONS)
    return ARENA.policy({"act": tree}, parameters)


PLAYERS = {"paper-net": paper_network(PAPER_WEIGHTS), "paper-tree": threshold_tree(PAPER_LIMITS)}
