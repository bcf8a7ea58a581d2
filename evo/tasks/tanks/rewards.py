"""What the online learners see and are rewarded for. The paper publishes neither."""

from evo.authoring import Layer, LearnerSpec
from evo.tasks.tanks.observations import BELIEFS, STATES
from evo.tasks.tanks.orders import ORDERS, ORDERS_OF, STRATEGIES

# Rewards for each unit of a metric's change
_GENERAL = {
    "win_rate": 10,
    "siege": 5,
    "besieged": -5,
    "destroyed": 0.01,
    "lost": -0.01,
    "factories": 0.5,
    "explored": 1,
}
_COUNTERS = (
    _GENERAL | {"besieged": -10, "destroyed": 0.02, "explored": 0},  # against aggressive
    _GENERAL | {"factories": 1, "lost": -0.02, "siege": 10},  # against defensive
    _GENERAL | {"factories": 1, "destroyed": 0.02, "explored": 2},  # against resource
)


def _states(names: str) -> dict[str, int]:
    return {f"{name}_state": STATES[f"{name}_state"] for name in names.split()}


def _layer(strategy: str, names: str, **stress: float) -> Layer:
    return Layer(_states(names), ORDERS_OF[strategy], _GENERAL | stress)


_PROFILES = dict(zip(BELIEFS, _COUNTERS, strict=True))
_TOP = "points strength enemy_found open_factories threat"
LEARNER_SPECS = {
    "multi": LearnerSpec(
        {
            "strategy": Layer(_states(_TOP), STRATEGIES, _GENERAL),
            "explore": _layer("explore", "points scouts explored", explored=5),
            "defend": _layer("defend", "points headquarters guards threat", besieged=-10),
            "attack_headquarters": _layer(
                "attack_headquarters", "points strength spread opposition", siege=10
            ),
            "attack_resources": _layer(
                "attack_resources", "points factories open_factories opposition", factories=1
            ),
        },
        _PROFILES,
    ),
    # As in the paper, the single layer has only the attributes that matter most.
    "single": LearnerSpec(
        {"strategy": Layer(_states(f"{_TOP} scouts factories opposition"), ORDERS, _GENERAL)},
        _PROFILES,
    ),
}
