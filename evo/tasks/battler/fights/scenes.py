"""A fight's recorded events as pictures of two rows of cards."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evo.authoring import Clip, Passage
from evo.tasks.battler.fights import board
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.fights.narration import SIDES, narrate, unit_names
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.units import Keyword, Roster

SCRIPT = Path(__file__).with_name("scene.js")
MOST_PICTURES = 400  # of one fight; an endless one has thousands

type Card = list[Any]  # name, tribe, attack, health, keywords; in a fight also harm and roles


class Picture(NamedTuple):
    rows: Sequence[Sequence[Card]]
    labels: Sequence[str]
    events: Sequence[str] = ()

    def passage(self, heading: str) -> Passage:
        def listed(row: Sequence[Card]) -> str:
            living = (f"{name} {hit}/{health}" for name, _, hit, health, *_ in row if health > 0)
            return ", ".join(living) or "no units"

        rows = zip(self.labels, self.rows, strict=True)
        return Passage(heading, self.events, [f"{label}: {listed(row)}" for label, row in rows])

    def as_json(self) -> dict[str, object]:
        return {"rows": self.rows, "labels": self.labels}


def card(roster: Roster, kind: int) -> Card:
    unit = roster.units[kind]
    return [unit.name, "".join(unit.tribes[:1]), unit.attack, unit.health, unit.keywords]


def fight_pictures(
    simulator: Simulator,
    roster: Roster,
    lineups: tuple[Lineup, Lineup],
    seed: int,
    sides: Sequence[str] = SIDES,
) -> list[Picture]:
    """The start, each attack with all that follows from it, and the end."""
    events = simulator.log(*lineups, seed)
    lines = narrate(events, roster, simulator.margin(*lineups, seed), sides)
    *pictures, end = _pictures(events, roster, lines, sides)
    if (lost := len(pictures) + 1 - MOST_PICTURES) > 0:
        end = end._replace(events=[f"{lost:,} more attacks are left out", *end.events])
    return [*pictures[: MOST_PICTURES - 1], end]


def _pictures(
    events: list[list[int]], roster: Roster, lines: Iterator[str], sides: Sequence[str]
) -> Iterator[Picture]:
    cards: dict[int, Card] = {}
    rows: tuple[list[int], list[int]] = ([], [])
    story, names = list[str](), unit_names(events, roster)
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

        return Picture([list(map(shown, row)) for row in rows], sides, list(story))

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
            cards[unit][0], cards[unit][3] = names[unit], y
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
    pictures = fight_pictures(simulator, roster, (first, second), seed)
    headings = ["The start", *(f"Attack {n}" for n in range(1, len(pictures) - 1)), "The end"]
    margin = simulator.margin(first, second, seed)
    score, result = {
        1: (1.0, "wins against B"),
        0: (
            0.5,
            "ties with B"
            if margin == 0
            else "has no result against B, since the fight hit a limit",
        ),
        -1: (0.0, "loses to B"),
    }[np.sign(margin or 0)]
    return Clip(
        score,
        {"picture": np.arange(len(pictures))},
        {"pictures": [picture.as_json() for picture in pictures]},
        story=list(map(Picture.passage, pictures, headings, strict=True)),
        result=result,
    )
