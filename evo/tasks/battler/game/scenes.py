"""The watched player's shops, fields and fights."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

import numpy as np

from evo.authoring import Frames, Passage, Renderer, Trajectory, Workers, renderer_for
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.fights.scenes import SCRIPT, Card, Picture, card, fight_pictures
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.game import rules
from evo.tasks.battler.rosters.units import Roster


def renderer(roster: Roster) -> Renderer:
    return renderer_for(SCRIPT, partial(_frames, roster))


def _lineup(kinds: Any) -> Lineup:
    return tuple(takewhile(lambda kind: kind != EMPTY, kinds.tolist()))


class _Frame(NamedTuple):
    step: int
    healths: list[int]
    picture: Picture
    passage: Passage


def _frames(roster: Roster, trajectory: Trajectory) -> Frames:
    frames, seat = list(_course(roster, trajectory)), trajectory.seat
    pictures = [own.picture.as_json() | {"healths": own.healths} for own in frames]
    return Frames(
        np.array([own.step for own in frames]),
        {"picture": np.arange(len(frames))},
        {"pictures": pictures, "seat": seat},
        [own.passage for own in frames],
        _result(trajectory),
    )


def _result(trajectory: Trajectory) -> str:
    places, seat = trajectory.states[-1]["placement"], trajectory.seat
    own = f"takes place {places[seat]:g} of {rules.SEATS}, as player {seat + 1}"
    best = np.flatnonzero(places == places.min()).tolist()
    if seat in best:
        return own
    winners = " and ".join(f"player {rival + 1} ({trajectory.rivals[rival]})" for rival in best)
    return f"{own}; first place goes to {winners}"


def _course(roster: Roster, trajectory: Trajectory) -> Iterator[_Frame]:
    states, seat, simulator = trajectory.states, trajectory.seat, Simulator.of(roster, Workers(1))
    asked = set(trajectory.steps[trajectory.decision_log.decisions == rules.MAIN].tolist())
    fights = set((np.flatnonzero(np.diff(states["round"])) + 1).tolist())

    def frame(step: int, state: Any, picture: Picture, heading: str, **choices: str) -> _Frame:
        healths = state["players"][: rules.SEATS]["health"].tolist()
        passage = picture.passage(f"{heading}. {_name(seat)} has {max(healths[seat], 0)} health.")
        return _Frame(step, healths, picture, passage._replace(choices=choices))

    def cards(kinds: Any) -> list[Card]:
        return [card(roster, kind) for kind in _lineup(kinds)]

    for step in sorted(asked | fights):
        state, before = states[step], states[step - 1]
        if step in fights and not before["players"][seat]["placed"]:
            rival, (*pictures, end) = _fight(before, state, seat, simulator, roster)
            heading = f"Round {state['round']}: the fight with player {rival + 1}"
            yield from (frame(step, before, picture, heading) for picture in pictures)
            lost = before["players"]["health"] - state["players"]["health"]
            has_won = state["players"][seat]["last_result"] > 0
            loser = rival if has_won and not _meets_copy(before, state, seat) else seat
            harm = [f"With the winner's shop level, {_name(loser)} loses {lost[loser]} health"]
            events = [*end.events, *harm * bool(lost[loser])]
            yield frame(step, state, end._replace(events=events), heading)
        if step in asked:
            own = state["players"][seat]
            heading = f"Round {state['round'] + 1}: {own['gold']} gold, level {own['level']}"
            field, shop = cards(own["field"]), cards(own["shop"][: own["offers"]])
            names = _names(rules.FIELD_ACTIONS, field) | _names(rules.SHOP_ACTIONS, shop)
            yield frame(
                step, state, Picture([field, shop], [_name(seat), "Shop"]), heading, **names
            )
    final = states[-1]
    picture = Picture([cards(final["players"][seat]["field"])], [_name(seat)])
    heading = f"Place {final['placement'][seat]:g} of {rules.SEATS}"
    yield frame(len(states) - 1, final, picture, heading)


def _name(seat: int) -> str:
    return f"Player {seat + 1}"


def _names(slots: Sequence[str], cards: Sequence[Card]) -> dict[str, str]:
    """A card that has a twin is told apart by its place."""
    names = [own[0] for own in cards]
    apart = [
        f"{name} (place {at})" if names.count(name) > 1 else name
        for at, name in enumerate(names, 1)
    ]
    return dict(zip_longest(slots, apart, fillvalue=""))


def _meets_copy(before: Any, after: Any, seat: int) -> bool:
    """Whose owner takes no harm."""
    return bool(before["alive"] % 2 and after["pairing"][before["alive"] - 1] == seat)


def _fight(
    before: Any, after: Any, seat: int, simulator: Simulator, roster: Roster
) -> tuple[int, list[Picture]]:
    """The engine plays this round's fight again with the same luck, and keeps its events."""
    order = after["pairing"][: before["alive"]].tolist()
    index = order.index(seat) // 2 * 2
    pair = order[index], order[(index + 1) % len(order)]
    first, second = (_lineup(after["players"][own]["shown"]) for own in pair)
    luck = int(after["seed"]) | rules.fight_draws(int(before["round"]), index) << 32
    pictures = fight_pictures(simulator, roster, (first, second), luck, list(map(_name, pair)))
    if pair[1] == seat:
        pictures = [own._replace(rows=own.rows[::-1], labels=own.labels[::-1]) for own in pictures]
    return pair[pair[0] == seat], pictures
