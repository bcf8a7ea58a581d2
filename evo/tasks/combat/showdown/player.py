"""An evo policy as a poke-env player."""

import random
from os import PathLike
from pathlib import Path
from typing import Any

from evo.authoring import Agent, CompiledArena, Policy, policy_at
from evo.errors import InputError
from evo.support.extras import needing_extra
from evo.tasks.combat.game import GAME, GAMES
from evo.tasks.combat.showdown.roster import showdown_catalog
from evo.tasks.combat.state import FIRST_MOVE, MOVE, STAY

with needing_extra("showdown"):
    from poke_env.battle import AbstractBattle, Battle
    from poke_env.player import BattleOrder, Player, SingleBattleOrder

    from evo.tasks.combat.showdown.transcript import transcribe

FORMAT = "gen5randombattle"


class PolicyPlayer(Player):
    """Plays a `combat` policy, run folder or policy file. The keywords are poke-env's."""

    def __init__(self, policy: Policy | str | PathLike[str], **keywords: Any) -> None:
        if not isinstance(policy, Policy):
            policy = policy_at(Path(policy))
        self.catalog = showdown_catalog()
        # Whatever the opponent sees, a policy gets the observations that it was made for.
        is_plain = policy.interface.observations == tuple(GAMES["plain"].observations)
        game = GAMES["plain"] if is_plain else GAME
        self.arena, self.policy = CompiledArena(game, tables=self.catalog.tables), policy
        self.arena.admit(policy)
        Agent(self.arena, policy)  # It compiles before a battle's clock runs.
        self.agents: dict[str, Agent] = {}
        """One for each battle, since it may have a memory."""
        super().__init__(**{"battle_format": FORMAT, **keywords})

    def choose_move(self, battle: AbstractBattle) -> BattleOrder:
        if not isinstance(battle, Battle):
            raise InputError("A combat policy plays single battles only.")
        record = transcribe(battle, self.catalog)
        record["seed"] = random.getrandbits(32)  # for the scripts that draw lots
        if not (agent := self.agents.get(battle.battle_tag)):
            agent = self.agents[battle.battle_tag] = Agent(self.arena, self.policy)
        if (action := agent.choose(record)) == STAY:
            record["decision"] = MOVE
            action = agent.choose(record)
        if action < FIRST_MOVE:
            return SingleBattleOrder(f"/choose switch {action + 1}")
        return SingleBattleOrder(f"/choose move {action - FIRST_MOVE + 1}")

    def _battle_finished_callback(self, battle: AbstractBattle) -> None:
        self.agents.pop(battle.battle_tag, None)
