"""What a game has to know in order to feed an export."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evo.policies.parts import Reader
from evo.policies.policy import Policy

_ORDER = "Give every input, in this order, as the game has it: the export does its own scaling."
_UNREAD = "Not read by this policy: 0 will do."
_UNEXPLAINED = (
    "An input without a meaning is the value that the game gave in its place in training."
)


class InputGuide(NamedTuple):
    meanings: Mapping[str, str] = {}
    """By observation, with units."""
    remark: str = ""

    def notes(self, policy: Policy) -> Sequence[str]:
        is_partial = not all(meaning for _, meaning in self.rows(policy))
        return [_ORDER, *filter(None, [self.remark, _UNEXPLAINED * is_partial])]

    def rows(self, policy: Policy) -> Sequence[tuple[str, str]]:
        """Each input's name and meaning, in order."""
        readers = [part for part in policy.parts.values() if isinstance(part, Reader)]
        read = {name for part in readers for name in part.observations}
        return [
            (name, self.meanings.get(name, "") if name in read else _UNREAD)
            for name in policy.interface.observations
        ]
