"""Six against six, by the main rules of Pokémon Showdown's fifth-generation random battles."""

from functools import lru_cache
from typing import Literal

from pydantic import Field

from evo.authoring import (
    COMPUTED_INPUTS,
    PLAIN_INPUTS,
    Arena,
    CompiledArena,
    Context,
    TaskDefinition,
    TaskId,
)
from evo.errors import InputError
from evo.support.fingerprint import data_fingerprint
from evo.support.records import Record
from evo.tasks.combat.game import GAMES
from evo.tasks.combat.roster import BUILT_IN, read_roster
from evo.tasks.combat.scenes import renderer
from evo.tasks.combat.tables import Catalog

SHOWDOWN = "showdown"
SETUPS = {SHOWDOWN: f"{__name__}.showdown.node:install"}

DEFAULTS = {"steps": 120_000_000, "validation_episodes": 4000, "test_episodes": 4000}
PLAIN_DEFAULTS = DEFAULTS | {"steps": 300_000_000}


TURN = "Ask switch first where a switch is possible, and move if the fighter stays."


class Options(Record):
    roster: str | None = Field(None, description="showdown, or a file; by default the built-in one")
    observations: Literal["designed", "plain", "naive"] = Field(
        "designed",
        description="designed, with computed damage and duels; plain, as shown or listed; "
        "or naive, ten numbers as in Zhang's DQN",
    )
    score: Literal["win", "slides"] = Field(
        "win", description="1 for a win, or the rewards of Zhang's DQN"
    )


def catalog_of(roster: str | None) -> Catalog:
    if roster == SHOWDOWN:
        from evo.tasks.combat.showdown.roster import showdown_catalog

        return showdown_catalog()
    return Catalog(read_roster(roster)) if roster else _built_in_catalog()


@lru_cache
def _built_in_catalog() -> Catalog:
    return Catalog(read_roster(BUILT_IN))


def define(name: str, options: Options) -> TaskDefinition:
    catalog, game = catalog_of(options.roster), GAMES[options.observations]
    identity = TaskId(
        name=name,
        options=options.model_dump(exclude_defaults=True),
        source=data_fingerprint(*catalog.tables[1:], catalog.tables.dexes),
    )
    tables = catalog.tables._replace(slides_rewards=options.score == "slides")
    arena = CompiledArena(game, identity, tables)
    players = arena.scripted_players()

    def real(visible: bool) -> Arena:
        if visible:
            raise InputError("Showdown's simulator has no window. Drop --visible.")
        from evo.tasks.combat.showdown.arena import ShowdownArena

        return ShowdownArena(arena)

    return TaskDefinition(
        arena=arena,
        defaults=PLAIN_DEFAULTS if options.observations == "plain" else DEFAULTS,
        players=players,
        rivals=tuple(players),
        context=Context(opponents=(players["heuristic"],)),
        real=real,
        inputs_remark=f"{COMPUTED_INPUTS} {PLAIN_INPUTS} " * (options.observations != "plain")
        + TURN,
        renderer=renderer(catalog),
    )
