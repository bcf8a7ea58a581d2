"""What a game has to know in order to feed an export."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evo.policies.parts import Reader, Tree
from evo.policies.policy import Policy
from evo.policies.trees import tested, unflatten

_ORDER = "Give every input in this order, as its meaning says, and scale it no further."
_LEGAL = "If your game forbids some actions, pass `legal` each time: the policy relies on it."
_UNREAD = "Not read by this policy, so 0 will do."
_UNEXPLAINED = "An input without a meaning is what the game gave in its place in training."


class InputGuide(NamedTuple):
    meanings: Mapping[str, str] = {}
    """By observation, with units."""
    remark: str = ""

    def notes(self, policy: Policy) -> Sequence[str]:
        is_partial = not all(meaning for _, meaning in self.rows(policy))
        notes = [_ORDER, self.remark, _UNEXPLAINED * is_partial]
        notes += _choices(policy) if len(policy.parts) > 1 else []
        notes += _ranges(policy) if policy.interface.controls else [_LEGAL]
        return list(filter(None, notes))

    def rows(self, policy: Policy) -> Sequence[tuple[str, str]]:
        """Each input's name and meaning, in order."""
        read: set[str] = set()
        for part, values in policy.pieces().values():
            if isinstance(part, Reader):
                read.update(
                    tested(unflatten(part, values)) if isinstance(part, Tree) else part.observations
                )
        return [
            (name, f"{_UNREAD * (name not in read)} {self.meanings.get(name, '')}".strip())
            for name in policy.interface.observations
        ]


def _choices(policy: Policy) -> Iterator[str]:
    for name, part in policy.parts.items():
        if isinstance(part, Reader):
            yield f"The decision {name} chooses among {', '.join(part.actions)}."
        else:
            yield f"The decision {name} is not in this file, so your game has to make it."


def _ranges(policy: Policy) -> Iterator[str]:
    controls = policy.interface.controls
    if controls and not controls.choices:
        for at, (name, (low, high)) in enumerate(
            zip(policy.interface.actions, controls.ranges, strict=True)
        ):
            low, high = -math.inf if low is None else low, math.inf if high is None else high
            ends = f"{low:g} or {high:g}" if at in controls.buttons else f"from {low:g} to {high:g}"
            yield f"The action's entry {at}, {name}, is {ends}."
