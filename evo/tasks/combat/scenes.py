"""One frame for each time that the watched side is asked, with that side first."""

import math
from functools import partial
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from evo.authoring import Frames, Passage, Renderer, Trajectory, renderer_for, seated_result
from evo.tasks.combat.narration import Narrator
from evo.tasks.combat.state import ACTIONS, CHOOSING, MOVE, STAY
from evo.tasks.combat.tables import STRUGGLE, Catalog
from evo.tasks.combat.terms import Ailment, Stat, Weather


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
            "health": math.ceil(1000 * own["health"].item() / own["stats"][0]) / 1000,
            "status": Ailment(own["status"]).name.lower() if own["status"] else "",
        }

    def side(own: Any) -> dict[str, object]:
        active = own["team"][0]
        locked = active["locked"]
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
            "can_move": bool(active["uses"][locked - 1] if locked else active["uses"].any()),
        }

    narrator = Narrator(species, moves, trajectory.seat)
    events = [list(narrator.events(*pair)) for pair in pairwise(trajectory.states)]
    frames = [
        {
            "sides": [side(state["sides"][seat]) for seat in order],
            "weather": Weather(state["weather"]).name.lower(),
        }
        for state in states
    ]
    story = [
        _passage(frame, state, [line for own in events[start:end] for line in own])
        for frame, state, (start, end) in zip(frames, states, pairwise([0, *steps]), strict=True)
    ]
    tracks = {"turn": states["turns"] + 1}
    return Frames(steps, tracks, {"frames": frames}, story, seated_result(trajectory))


def _passage(frame: dict[str, Any], state: Any, events: list[str]) -> Passage:
    def standing(side: dict[str, Any]) -> str:
        active, *bench = side["team"]
        left = sum(member["health"] > 0 for member in bench)
        notes = [f"{math.ceil(100 * active['health'])}%", active["status"], *side["marks"]]
        return f"{active['name']}: {', '.join(filter(None, notes))}; {left} in reserve"

    own, other = frame["sides"]
    switches = [
        f"switch to {member['name']}" * (member["health"] > 0) for member in own["team"][1:]
    ]
    moves = own["moves"] if own["can_move"] else ["struggle"]
    choices = dict(zip_longest(ACTIONS[1:], switches + moves, fillvalue=""))
    is_between = state["phase"] == CHOOSING
    moment = f"{'Before' if is_between else 'In'} turn {state['turns'] + 1}"
    weather = "" if frame["weather"] == "clear" else f", {frame['weather']}"
    lines = [standing(own), f"The opposing {standing(other)}"]
    return Passage(f"{moment}{weather}", events, lines, choices)
