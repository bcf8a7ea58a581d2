"""The watched player's shops, fields and fights."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from evo.authoring import Frames, Renderer, Trajectory, Workers, renderer_for
from evo.tasks.battler.fights.base import Lineup
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.fights.scenes import SCRIPT, Picture, card, fight_pictures
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.game import rules
from evo.tasks.battler.rosters.units import Roster


def renderer(roster: Roster) -> Renderer:
    return renderer_for(SCRIPT, partial(_frames, roster))


def _lineup(kinds: Any) -> Lineup:
    return tuple(takewhile(lambda kind: kind != EMPTY, kinds.tolist()))


def _frames(roster: Roster, trajectory: Trajectory) -> Frames:
    steps, pictures = zip(*_pictures(roster, trajectory), strict=True)
    return Frames(np.array(steps), {"picture": np.arange(len(steps))}, {"pictures": pictures})


def _pictures(roster: Roster, trajectory: Trajectory) -> Iterator[tuple[int, Picture]]:
    states, seat, simulator = trajectory.states, trajectory.seat, Simulator.of(roster, Workers(1))
    asked = set(trajectory.steps[trajectory.decision_log.decisions == rules.MAIN].tolist())
    fights = set((np.flatnonzero(np.diff(states["round"])) + 1).tolist())

    def standing(state: Any, heading: str) -> Picture:
        players = state["players"][: rules.SEATS]
        return {"heading": heading, "seat": seat, "healths": players["health"].tolist()}

    def cards(kinds: Any) -> list[Any]:
        return [card(roster, kind) for kind in _lineup(kinds)]

    for step in sorted(asked | fights):
        state, before = states[step], states[step - 1]
        if step in fights and not before["players"][seat]["placed"]:
            rival, pictures = _fight(before, state, seat, simulator, roster)
            heading = f"Round {state['round']}: the fight with player {rival + 1}"
            for picture in pictures:
                yield (
                    step,
                    picture | standing(state if picture is pictures[-1] else before, heading),
                )
        if step in asked:
            own = state["players"][seat]
            heading = f"Round {state['round'] + 1}: {own['gold']} gold, level {own['level']}"
            rows = [cards(own["field"]), cards(own["shop"][: own["offers"]])]
            yield step, standing(state, heading) | {"rows": rows, "story": [], "shop": True}
    final = states[-1]
    heading = f"Place {final['placement'][seat]:g} of {rules.SEATS}"
    rows = [cards(final["players"][seat]["field"]), []]
    yield len(states) - 1, standing(final, heading) | {"rows": rows, "story": []}


def _fight(
    before: Any, after: Any, seat: int, simulator: Simulator, roster: Roster
) -> tuple[int, list[Picture]]:
    """The engine plays this round's fight again with the same luck, and keeps its events."""
    order = after["pairing"][: before["alive"]].tolist()
    index = order.index(seat) // 2 * 2
    pair = order[index], order[(index + 1) % len(order)]
    first, second = (_lineup(after["players"][own]["shown"]) for own in pair)
    luck = int(after["seed"]) | rules.fight_draws(int(before["round"]), index) << 32
    pictures = fight_pictures(simulator, roster, first, second, luck)
    if pair[1] == seat:
        pictures = [own | {"rows": own["rows"][::-1], "sides": "BA"} for own in pictures]
    return pair[pair[0] == seat], pictures
