"""A fight's events in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evo.tasks.battler.fights import board
from evo.tasks.battler.rosters.units import Keyword, Roster, Trigger

SIDES = ("A", "B")


def unit_names(events: list[list[int]], roster: Roster) -> dict[int, str]:
    """A side's later units of one kind are numbered."""
    names, seen = {}, Counter[tuple[int, str]]()
    for event, unit, side, kind, _ in events:
        if event == board.ENTERS:
            name = roster.units[kind].name
            seen[side, name] += 1
            names[unit] = name + f" #{seen[side, name]}" * (seen[side, name] > 1)
    return names


def narrate(
    events: list[list[int]], roster: Roster, margin: int | None, sides: Sequence[str] = SIDES
) -> Iterator[str]:
    """The margin is None if the fight hit a limit."""
    names = {side: f"{sides[side]}'s tribe bonus" for side in range(2)}
    units = unit_names(events, roster)
    healths: dict[int, float] = {}
    indent = ""
    for event, unit, other, x, y in events:
        is_poisoned = event == board.HARMED and y <= 0 < round(healths[unit] - x, 6)
        if event in (board.ENTERS, board.HARMED, board.BUFFED):
            healths[unit] = y
        if event == board.ENTERS:
            names[unit] = f"{sides[other]}'s {units[unit]}"
            yield f"{indent}{names[unit]} enters as {roster.units[x].attack}/{y}"
            continue
        who, indent = names[unit], "  "
        match event:
            case board.STRIKES:
                yield f"{who} attacks {names[other]}"
            case board.HARMED if is_poisoned:
                yield f"  {who} is hit for {x} by {names[other]}, whose poison kills it"
            case board.HARMED:
                yield f"  {who} is hit for {x} by {names[other]}, and has {max(y, 0)} health left"
            case board.SHIELDED:
                yield f"  {who} loses its shield"
            case board.DIES:
                yield f"  {who} dies"
            case board.ACTS:
                yield f"  {who} acts on {Trigger(x).name.lower().replace('_', ' ')}"
            case board.BUFFED:
                yield f"  {who} becomes {x}/{y}"
            case board.GRANTED:
                yield f"  {who} gains {str(Keyword(x).name).lower()}"
    if margin is None:
        yield "The fight hits a limit, and has no result"
    else:
        yield f"{sides[margin < 0]} wins by {abs(margin)}" if margin else "A tie"
