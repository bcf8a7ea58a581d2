"""Battles on the real simulator, against poke-env's stock players or any policy."""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

import numpy as np

from evo.authoring import Arena, Context, Part, Policy, RealArena, Scores, Script
from evo.support.arrays import Floats, Ints
from evo.support.extras import needing_extra
from evo.support.randomness import borrowed_globals, seed_globals
from evo.tasks.combat.showdown.node import Bridge, node_command
from evo.tasks.combat.showdown.player import FORMAT, PolicyPlayer
from evo.tasks.combat.showdown.roster import showdown_catalog

with needing_extra("showdown"):
    from poke_env.battle import Battle
    from poke_env.player import (
        MaxBasePowerPlayer,
        Player,
        RandomPlayer,
        SimpleHeuristicsPlayer,
    )

SECONDS_A_BATTLE = 60.0
STOCK_PLAYERS: dict[str, Callable[..., Player]] = {
    "random": RandomPlayer,
    "max-power": MaxBasePowerPlayer,
    "heuristic": SimpleHeuristicsPlayer,
}
_SIDES = ("p1", "p2")
_UNPARSED = {"win", "tie", "bigerror", *Player.MESSAGES_TO_IGNORE}

logger = logging.getLogger(__name__)
# poke-env warns of every log line that it does not know.
_PARSER_LOGGER = logging.Logger("poke-env", logging.ERROR)


class ShowdownArena(RealArena):
    worth_spreading = 100

    def __init__(self, simulated: Arena) -> None:
        super().__init__(simulated)
        node_command(Path())  # so that what is missing is named before any work
        showdown_catalog()

    def prepare(self, parts: Mapping[str, Part], context: Context) -> None:
        blank = self.policy(parts, np.zeros(sum(part.size for part in parts.values())))
        for policy in (blank, *context.opponents):
            _player(policy)

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        rivals = [_player(opponent) for opponent in context.opponents]
        players = [_player(self.policy(parts, candidate)) for candidate in candidates]
        seating = self.seating(seeds, len(rivals))
        wins, timed_out = np.zeros((2, len(players), len(seeds)))
        waiting, turns = list(np.ndindex(wins.shape))[::-1], 0
        while waiting:
            with Bridge() as bridge, borrowed_globals():
                try:
                    while waiting:
                        row, column = waiting.pop()
                        seed, seat = int(seeds[column]), int(seating[column].argmin())
                        pair = [[players[row], *rivals][index] for index in seating[column]]
                        with bridge.within(SECONDS_A_BATTLE):
                            winner, length = _battle(bridge, pair, seed)
                        wins[row, column], turns = winner == _SIDES[seat], turns + length
                except TimeoutError:
                    timed_out[row, column] = 1
                    logger.warning("The battle with seed %d timed out, and is not won.", seed)
        return Scores(wins, turns, {"win_rate": wins, "timed_out": timed_out})


def _player(policy: Policy) -> Player:
    names = {part.name if isinstance(part, Script) else "" for part in policy.parts.values()}
    if len(names) == 1 and (stock := STOCK_PLAYERS.get(names.pop())):
        return stock(battle_format=FORMAT, start_listening=False)
    return PolicyPlayer(policy, start_listening=False)


def _battle(bridge: Bridge, players: list[Player], seed: int) -> tuple[str, int]:
    """The winning side, and the number of turns."""
    seed_globals(seed)
    views = {
        side: Battle(f"battle-{FORMAT}-{seed}", side, _PARSER_LOGGER, gen=5) for side in _SIDES
    }
    news = bridge.call("start", seed=seed)
    while not news["ended"]:
        choices = {
            side: choice.removeprefix("/choose ")
            for side, player in zip(_SIDES, players, strict=True)
            if (choice := _answer(player, views[side], news["lines"][side]))
        }
        news = bridge.call("choose", choices=choices)
    return news["winner"], views["p1"].turn


def _answer(player: Player, view: Battle, lines: list[str]) -> str | None:
    is_asked = is_refused = False
    for line in lines:
        if line.startswith("|request|"):
            view.parse_request(request := json.loads(line.removeprefix("|request|")))
            is_asked = not request.get("wait")
        elif line.startswith("|error|"):
            is_refused = True
        elif len(words := line.split("|")) > 1 and words[1] not in _UNPARSED:
            view.parse_message(words)
    if is_asked:  # also after a hidden ability has stopped a switch
        order = player.choose_move(view)
        assert not isinstance(order, Awaitable)
        return order.message
    return "default" if is_refused else None
