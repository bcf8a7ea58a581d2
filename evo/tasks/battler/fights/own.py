"""The designer's own fight, as a Python function or any program."""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from evo.authoring import Pickled, Workers
from evo.errors import InputError
from evo.support import answering
from evo.support.arrays import Ints
from evo.tasks.battler.fights.base import Lineups, Margins, Referee, Tally, padded, width_of
from evo.tasks.battler.fights.programs import FightError, Launch, Pool
from evo.tasks.battler.rosters.units import Roster
from evo.tasks.own import find

type Fight = str | Callable[[list[dict[str, Any]], list[dict[str, Any]], int], float]
"""FILE.py:NAME, MODULE:NAME, or the function itself."""

USUAL_FIGHTS = 150_000
LARGEST_SHARE, LARGEST_SHARE_ON_A_CLUSTER = 64, 1024


def launch_for(
    fight: Fight | None, command: str | None, timeout: float, workers: Workers
) -> Launch:
    """A function too gets processes of its own, so that a crash or a hang can be reported."""
    if workers.on_card:
        raise InputError("Your own fight cannot play on a card. Drop --device.")
    if fight and command:
        raise InputError("Give --fight or --fight-command, not both.")
    if command:
        return Launch(command, "", timeout)
    if isinstance(fight, str) and ":" not in fight:
        raise InputError(f"Name the function within the file: --fight {fight}:NAME")
    function = find(fight, "fight") if isinstance(fight, str) else fight
    if not callable(function):
        raise InputError("A fight is a function of (first, second, seed), or FILE.py:NAME.")
    # A file that is run anew may hold what no pickle can, but a cluster's machines may lack it.
    if isinstance(fight, str) and not workers.cluster:
        pickled: Pickled[Any] = Pickled.of(partial(find, fight, "fight"))
    else:
        pickled = Pickled.of(lambda: function)
    greeting = json.dumps([pickled.import_path, b64encode(pickled.content).decode()])
    return Launch(("-m", answering.__name__), greeting + "\n", timeout)


@dataclass(frozen=True)
class OwnReferee(Referee):
    pool: Pool
    roster: Roster
    workers: Workers
    swaps: bool = True
    """Whether the sides change places on odd seeds, since a fight may favour the first."""
    tally: Tally = field(default_factory=Tally)
    usual_fights: int | None = USUAL_FIGHTS

    def of_roster(self, roster: Roster) -> Self:
        return replace(self, roster=roster)

    def on(self, workers: Workers) -> Self:
        return replace(self, workers=workers)

    def margins(
        self,
        ours: Lineups,
        theirs: Lineups,
        firsts: ArrayLike,
        seconds: ArrayLike,
        seeds: ArrayLike,
    ) -> Margins:
        width = max(width_of(ours), width_of(theirs))
        lineups = np.vstack([padded(ours, width), padded(theirs, width)]).astype(np.int64)
        columns = np.broadcast_arrays(np.atleast_2d(firsts), np.add(seconds, len(ours)), seeds)
        first, second, luck = (np.ravel(own).astype(np.int64) for own in columns)
        is_swapped = (luck % 2 == 1) & self.swaps
        first, second = np.where(is_swapped, [second, first], [first, second])
        workers, fights = self.workers, np.column_stack([lineups[first], lineups[second], luck])
        largest = LARGEST_SHARE_ON_A_CLUSTER if workers.cluster else LARGEST_SHARE
        count = workers.width * -(-len(fights) // (largest * workers.width))
        shares = np.array_split(fights, min(count, len(fights)) or 1)
        try:
            if workers.cluster:
                calls = [(self.pool, self._rows, own) for own in shares]
                played = workers.map(_play, calls)
            else:
                played = workers.side_by_side(partial(_play, self.pool, self._rows), shares)
        except BaseException:
            self.pool.end()
            raise
        self.tally.fights += len(fights)
        margins = np.concatenate(played).astype(np.int16)
        return np.where(is_swapped, -margins, margins).reshape(columns[0].shape)

    @cached_property
    def _rows(self) -> list[tuple[str, str]]:
        """Each unit's name, and its row as JSON."""
        return [(unit.name.removesuffix(";"), json.dumps(unit.row)) for unit in self.roster.units]


def _play(pool: Pool, rows: Sequence[tuple[str, str]], fights: Ints) -> list[int]:
    """A fight is a row of both lineups, padded to one width, and the seed."""
    half = fights.shape[1] // 2

    def sides(fight: list[int], part: int) -> tuple[str, ...]:
        lineups = fight[:half], fight[half:-1]
        return tuple(", ".join([rows[unit][part] for unit in own if unit >= 0]) for own in lineups)

    lines = [
        '{{"first": [{}], "second": [{}], "seed": {}}}\n'.format(*sides(fight, 1), fight[-1])
        for fight in fights.tolist()
    ]
    try:
        with pool.program() as program:
            return program.margins(lines)
    except FightError as error:
        index, problem = error.args
        (first, second), seed = sides(fights[index].tolist(), 0), fights[index, -1]
        raise InputError(
            f"Your fight {problem}. That was for {first} against {second}, with seed {seed}."
        ) from None
