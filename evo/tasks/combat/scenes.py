"""One frame for each time that the watched side is asked, with that side first."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from evo.authoring import Frames, Renderer, Trajectory, duel_result, renderer_for
from evo.tasks.combat.state import CHOOSING, MOVE, STAY
from evo.tasks.combat.tables import STRUGGLE, Catalog
from evo.tasks.combat.terms import Ailment, Outcome, Stat, Weather

_ENDINGS = {
    Outcome.FAILED: ", but it failed",
    Outcome.MISSED: ", and missed",
    Outcome.BLOCKED: ", but was blocked",
    Outcome.NO_EFFECT: ", to no effect",
    Outcome.CRITICAL: ": a critical hit",
}


def renderer(catalog: Catalog) -> Renderer:
    return renderer_for(Path(__file__).with_name("scene.js"), partial(_frames, catalog))


def _frames(catalog: Catalog, trajectory: Trajectory) -> Frames:
    follows_stay = (trajectory.decision_log.decisions == MOVE) & (
        np.roll(trajectory.decision_log.actions, 1) == STAY
    )
    steps = np.append(trajectory.steps[~follows_stay], len(trajectory.states) - 1)
    species, types = (["", *own] for own in (catalog.species, catalog.types))
    moves = dict(zip(catalog.moves.values(), catalog.moves, strict=True)) | {STRUGGLE: "struggle"}
    order, states = [trajectory.seat, 1 - trajectory.seat], trajectory.states[steps]

    def fighter(own: Any) -> dict[str, object]:
        return {
            "name": species[own["species"]],
            "types": [types[kind] for kind in own["types"] if kind],
            "health": round(float(own["health"] / own["stats"][0]), 3),
            "status": Ailment(own["status"]).name.lower() if own["status"] else "",
        }

    def side(own: Any) -> dict[str, object]:
        active = own["team"][0]
        marks = [
            f"{s.name.lower()} {n:+}" for s, n in zip(Stat, active["boosts"], strict=True) if n
        ]
        marks += [name for name in ("substitute", "confusion", "seeded") if active[name]]
        marks += [name for name in ("spikes", "toxic_spikes") if own[name]]
        return {
            "team": list(map(fighter, own["team"])),
            "level": int(active["level"]),
            "marks": [mark.replace("_", " ") for mark in marks],
            "moves": [moves[number] for number in active["moves"] if number],
        }

    def events(before: Any, after: Any) -> Iterator[tuple[int, str]]:
        for seat in (after["first"], 1 - after["first"]):
            old, new = before["sides"][seat], after["sides"][seat]
            was, now = (species[own["team"][0]["species"]] for own in (old, new))
            is_news = before["phase"] == CHOOSING or not old["outcome"]
            if is_news and new["outcome"] == Outcome.UNABLE:
                yield order.index(seat), f"{was} could not move"
            elif is_news and new["outcome"] > Outcome.UNABLE:
                ending = _ENDINGS.get(new["outcome"], "")
                yield order.index(seat), f"{was} used {moves[new['last_move']]}{ending}"
            has_lost, is_standing = new["left"] < old["left"], new["team"][0]["health"] > 0
            if has_lost and is_standing:
                yield order.index(seat), f"{was} fainted"
            if was != now:
                yield order.index(seat), f"{now} came in"
            if has_lost and not is_standing:
                yield order.index(seat), f"{now} fainted"

    frames = [
        {
            "sides": [side(state["sides"][seat]) for seat in order],
            "weather": Weather(state["weather"]).name.lower(),
            "events": list(events(states[index - 1], state)) if index else [],
        }
        for index, state in enumerate(states)
    ]
    return Frames(
        steps, {"turn": states["turns"] + 1}, {"frames": frames, "result": duel_result(trajectory)}
    )
