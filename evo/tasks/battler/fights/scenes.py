"""A fight's recorded events as pictures of two rows of cards."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from evo.authoring import Clip
from evo.tasks.battler.fights import board
from evo.tasks.battler.fights.base import Lineup, points
from evo.tasks.battler.fights.narration import narrate
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.units import Keyword, Roster

SCRIPT = Path(__file__).with_name("scene.js")
MOST_PICTURES = 400  # of one fight; an endless one has thousands

Picture: TypeAlias = dict[str, Any]
Card: TypeAlias = list[Any]  # name, tribe, attack, health, keywords


def card(roster: Roster, kind: int) -> Card:
    unit = roster.units[kind]
    return [unit.name, "".join(unit.tribes[:1]), unit.attack, unit.health, unit.keywords]


def fight_pictures(
    simulator: Simulator, roster: Roster, first: Lineup, second: Lineup, seed: int
) -> list[Picture]:
    """The start, each attack with all that follows from it, and the end."""
    margin = int(simulator.duel(first, second, np.array([seed]))[0])
    pictures = list(_pictures(simulator.log(first, second, seed), roster, margin))
    return pictures[: MOST_PICTURES - 1] + pictures[MOST_PICTURES - 1 :][-1:]


def _pictures(events: list[list[int]], roster: Roster, margin: int) -> Iterator[Picture]:
    cards: dict[int, Card] = {}
    rows: tuple[list[int], list[int]] = ([], [])
    lines, story = narrate(events, roster, margin), list[str]()
    dead, strike, harms = set[int](), list[int](), dict[int, int]()

    def picture() -> Picture:
        def shown(unit: int) -> Card:
            role = "dead" if unit in dead else ""
            return [
                *cards[unit],
                harms.get(unit, 0),
                role,
                strike.index(unit) if unit in strike else -1,
            ]

        return {"rows": [list(map(shown, row)) for row in rows], "story": list(story)}

    for event, unit, other, x, y in events:
        if event == board.STRIKES:
            yield picture()
            for row in rows:
                row[:] = [own for own in row if own not in dead]
            story, strike, harms = [], [unit, other], {}
        if event != board.PLACED:
            line = next(lines)
            story += [line.strip()] * (event != board.ENTERS or line[0] == " ")
        if event == board.ENTERS:
            cards[unit] = card(roster, x)
            cards[unit][3] = y
            rows[other].append(unit)
        elif event == board.PLACED:  # Its place counts the living only.
            row = rows[other]
            row.remove(unit)
            living = [index for index, own in enumerate(row) if own not in dead]
            row.insert(living[x] if x < len(living) else len(row), unit)
            cards[unit][4] = y
        elif event == board.HARMED:
            cards[unit][3], harms[unit] = y, harms.get(unit, 0) + x
        elif event == board.SHIELDED:
            cards[unit][4] &= ~Keyword.SHIELD.value
        elif event == board.BUFFED:
            cards[unit][2:4] = x, y
        elif event == board.GRANTED:
            cards[unit][4] |= x
        elif event == board.DIES:
            dead.add(unit)
    yield picture()
    for row in rows:
        row[:] = [own for own in row if own not in dead]
    story, strike, harms = [next(lines)], [], {}
    yield picture()


def fight_clip(
    simulator: Simulator, roster: Roster, first: Lineup, second: Lineup, seed: int
) -> Clip:
    pictures = fight_pictures(simulator, roster, first, second, seed)
    score = float(points(simulator.duel(first, second, np.array([seed])))[0])
    return Clip(score, {"picture": np.arange(len(pictures))}, {"pictures": pictures})
