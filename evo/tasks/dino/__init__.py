"""Jump and duck past cacti and birds at a speed that never stops rising."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from evo.authoring import (
    COMPUTED_INPUTS,
    FAMILIES,
    PLAIN_INPUTS,
    CompiledArena,
    TaskDefinition,
    TaskId,
)
from evo.game import Decision
from evo.support.records import Record
from evo.tasks.dino import observations
from evo.tasks.dino.game import GAME
from evo.tasks.dino.paper_network import PaperNetworkTask, PaperSettings
from evo.tasks.dino.plain import PLAIN_GAME
from evo.tasks.dino.players import PAPER_THRESHOLD, PLAYERS
from evo.tasks.dino.scenes import RENDERER
from evo.tasks.dino.thresholds import ThresholdTask

_GAMES = {
    name: replace(GAME, decisions={"act": Decision(seen, tuple(GAME.actions))})
    for name, seen in {
        "full": observations.FULL,
        "designed": observations.FULL,
        "paper": observations.PAPER,
    }.items()
} | {"plain": PLAIN_GAME}

DEFAULTS = {"steps": 8_000_000_000}

PAPER = {
    "method": "anneal",
    "activation": "relu",
    "actions": ("down", "up"),
    "steps": 10_000_000_000,
    "target": 3200,
    "inputs": observations.PAPER,
    "hidden": (2,),
    "bias": False,
    "threshold": PAPER_THRESHOLD,
    "scaled": False,
    "start": "uniform",
    "objective": "mean-std",
    "population": 100,
    "episodes": 15,
    "chains": 24,
    "validation_episodes": 128,
    "anneal": {"schedule": "hyperbolic", "t0": 200, "rate": 0.003, "moves": "uniform"},
    "baseline": {
        "family": "thresholds",
        "epochs": 100,
        "population": 32,
        "episodes": 3,
        "chains": 1,
    },
}


class Options(Record):
    observations: Literal["full", "designed", "plain", "paper"] = Field(
        "full", description="full or designed, with timings; plain, as on screen; paper, its three"
    )


def define(name: str, options: Options) -> TaskDefinition:
    identity = TaskId(name=GAME.name, version=GAME.version, options=options.model_dump())
    arena = CompiledArena(_GAMES[options.observations], identity)
    plain = TaskDefinition(arena=arena, defaults=DEFAULTS, players=PLAYERS, renderer=RENDERER)
    if options.observations == "plain":  # All that is the paper's needs the paper's inputs.
        return plain
    return replace(
        plain,
        inputs_remark=f"{COMPUTED_INPUTS} {PLAIN_INPUTS}",
        presets={"paper": PAPER},
        rivals=tuple(PLAYERS),
        families=FAMILIES | {"network": PaperNetworkTask, "thresholds": ThresholdTask},
        family_settings=PaperSettings,
    )
