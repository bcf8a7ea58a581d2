"""The rules `front`: the first unit of each side hits the other, as in Super Auto Pets."""

from typing import Any

from evo.game import compiled, compiled_apart
from evo.tasks.battler.fights import board, steps
from evo.tasks.battler.fights.board import Fight, unit_at
from evo.tasks.battler.fights.tables import FightTables


@compiled_apart
def play(fight: Fight, tables: FightTables, first: Any, second: Any) -> int:
    """The first one's margin."""
    leader, clashes = steps.begin(fight, tables, first, second), 0
    while steps.goes_on(fight, clashes, board.MAX_STRIKES):
        armed = fight.armed[0] & 1 | (fight.armed[1] & 1) << 1
        if not armed:
            break
        for turn in range(2):
            side = leader ^ turn
            if armed >> side & 1:
                steps.announce(fight, tables, unit_at(fight, side, 0), unit_at(fight, side ^ 1, 0))
        for turn in range(2):
            _hit(fight, tables, leader ^ turn)
        if fight.dying or fight.resolved < fight.queued:
            steps.settle(fight, tables, leader)
        clashes += 1
    return steps.margin(fight, tables)


@compiled
def _hit(fight: Fight, tables: FightTables, side: int) -> None:
    attacker = unit_at(fight, side, 0)
    keywords = fight.keywords[attacker]
    for _ in range(2 if keywords & board.WINDFURY else 1):
        for place in range(min(2 if keywords & board.CLEAVE else 1, fight.count[side ^ 1])):
            steps.hit(fight, tables, attacker, unit_at(fight, side ^ 1, place))
