"""A battle's events in words, from the states before and after one step of the engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evo.tasks.combat.state import CHOOSING, FIRST_ACTS, REPLACING, SEED, UPKEEP, WEATHER
from evo.tasks.combat.terms import Ailment, Outcome, Weather

_ENDINGS = {
    Outcome.FAILED: ", but it failed",
    Outcome.MISSED: ", and missed",
    Outcome.BLOCKED: ", but was blocked",
    Outcome.NO_EFFECT: ", to no effect",
    Outcome.CRITICAL: ": a critical hit",
}


@dataclass(frozen=True)
class Narrator:
    species: Sequence[str]
    moves: Mapping[int, str]
    watched: int
    """A seat."""

    def name(self, seat: int, fighter: Any) -> str:
        return "The opposing " * (seat != self.watched) + self.species[int(fighter["species"])]

    def events(self, before: Any, after: Any) -> Iterator[str]:
        """In the order in which they happened. Within one step a side loses one fighter at most."""
        old, new, first = before["sides"], after["sides"], int(after["first"])
        phases, seats = _phases_played(before, after), (first, 1 - first)
        active = [self.name(seat, old[seat]["team"][0]) for seat in range(2)]
        last = [self.name(seat, new[seat]["team"][0]) for seat in range(2)]

        def fallen(phase: int | None, *order: int) -> Iterator[str]:
            for seat in order:
                when = new[seat]["stood_until"] if new[seat]["stood_until"] in phases else None
                if new[seat]["left"] < old[seat]["left"] and when == phase:
                    cause = f" from {_hazard(after, seat)}" if phase == UPKEEP else ""
                    yield f"{last[seat]} fainted{cause}"

        def switched(seat: int) -> str:
            active[seat] = self.name(seat, old[seat]["team"][new[seat]["choice"]])
            return f"{active[seat]} came in"

        for seat in _entering(before, after):
            yield switched(seat)
        yield from fallen(None, 0, 1)
        for phase in phases:
            if phase == UPKEEP:
                yield from fallen(phase, *seats)
                break
            seat = seats[phase - FIRST_ACTS]
            outcome, foe = new[seat]["outcome"], 1 - seat
            if outcome == Outcome.SWITCHED:
                yield switched(seat)
            elif outcome == Outcome.UNABLE:
                yield f"{active[seat]} could not move"
            elif outcome:
                move = self.moves[new[seat]["last_move"]]
                yield f"{active[seat]} used {move}{_ENDINGS.get(outcome, '')}"
                if active[foe] != last[foe]:
                    active[foe] = last[foe]
                    yield f"{last[foe]} was dragged in"
            yield from fallen(phase, foe, seat)


def _phases_played(before: Any, after: Any) -> range:
    """None while the sides only choose."""
    end = REPLACING if after["turns"] > before["turns"] else after["phase"]
    return range(max(before["phase"], FIRST_ACTS), end)


def _entering(before: Any, after: Any) -> list[int]:
    """The seats whose step begins with a new fighter: after a pivot, or for a fainted one."""
    if before["phase"] == CHOOSING:
        return []
    if before["phase"] != REPLACING:
        return [int(before["seat"])]
    old, new = (state["sides"]["team"][:, 0]["species"] for state in (before, after))
    return [seat for seat in range(2) if old[seat] != new[seat]]


def _hazard(state: Any, seat: int) -> str:
    side = state["sides"][seat]
    if side["last_hazard"] == WEATHER:
        return "the sandstorm" if state["weather"] == Weather.SAND else "the hail"
    if side["last_hazard"] == SEED:
        return "the leech seed"
    return "its burn" if side["team"][0]["status"] == Ailment.BURN else "poison"
