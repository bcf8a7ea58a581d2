"""The course of a battle.

Both sides choose at once, which here is one after the other with nothing shown in between. A side
first decides whether to switch, and if it stays, which move to use.
"""

from evo.game import State, Tables, below, compiled, compiled_apart, copy_record
from evo.support.arrays import Flags
from evo.tasks.combat.conditions import announce, swap_in, upkeep
from evo.tasks.combat.damage import priority, speed
from evo.tasks.combat.moves import move_number, use_move
from evo.tasks.combat.roster import SLOTS, TEAM
from evo.tasks.combat.state import (
    CHOOSING,
    FIRST_ACTS,
    FIRST_MOVE,
    MOVE,
    REPLACING,
    SECOND_ACTS,
    STAY,
    SWITCH,
    UPKEEP,
    Side,
    can_enter,
    can_switch,
    can_use,
    may_stay,
)
from evo.tasks.combat.tables import Dex
from evo.tasks.combat.terms import Outcome

MOST_TURNS = 300
MOST_STEPS = 8 * MOST_TURNS + 2 * TEAM
SWITCH_PRIORITY = 9
FAINT_REWARD, VICTORY_REWARD = 2, 30  # the slides' weights, beside 1 for a fighter's full health


@compiled
def reset(state: State, tables: Tables) -> None:
    for side in state.sides:
        team = below(state, len(tables.teams))
        for member in range(TEAM):
            copy_record(side.team[member], tables.fighters[tables.teams[team, member]])
        side.left = TEAM
    state.first = below(state, 2)
    _announce(state, tables.dexes[0], (True, True))
    _ask_for_turn(state, 0)


@compiled
def turn(state: State, tables: Tables) -> tuple[int, int]:
    return int(state.seat), int(state.decision)


@compiled
def forbid(state: State, tables: Tables, legal: Flags) -> None:
    side, is_switch, has_move = state.sides[state.seat], state.decision == SWITCH, False
    for member in range(TEAM):
        legal[member] = is_switch & can_enter(side, member)
    legal[STAY] = is_switch & may_stay(state)
    for slot in range(SLOTS):
        legal[FIRST_MOVE + slot] = (not is_switch) & can_use(side, slot)
        has_move |= can_use(side, slot)
    legal[FIRST_MOVE] |= not (is_switch | has_move)  # It struggles.


@compiled
def step(state: State, tables: Tables, action: int) -> bool:
    state.sides[state.seat].choice = action
    if action == STAY:
        state.decision = MOVE
        return False
    if state.phase == CHOOSING and state.seat == 0:
        _ask_for_turn(state, 1)
        return False
    is_over = _play_on(state, tables.dexes[0])
    if is_over or tables.slides_rewards:
        _score(state, tables.slides_rewards)
    return is_over


@compiled
def _ask_for_turn(state: State, seat: int) -> None:
    state.phase, state.seat = CHOOSING, seat
    state.decision = SWITCH if can_switch(state.sides[seat]) else MOVE


@compiled_apart
def _play_on(state: State, dex: Dex) -> bool:
    """From a choice to the next question, or to the end."""
    if state.phase == CHOOSING:
        state.phase, state.first = FIRST_ACTS, _first_to_act(state, dex)
        for side in state.sides:
            side.outcome = side.last_move = 0
    elif state.phase != REPLACING:
        state.sides[state.seat].pivoting = False
        _switch(state, dex, state.seat)
    elif state.seat == 0 and not state.sides[1].team[0].health:
        state.seat = 1
        return False
    else:
        _replace_fainted(state, dex)

    while state.sides[0].left and state.sides[1].left:
        for side in state.sides:
            side.stood_until = state.phase if side.team[0].health else side.stood_until
        if state.phase <= SECOND_ACTS:
            seat = state.first if state.phase == FIRST_ACTS else 1 - state.first
            state.phase += 1
            _act(state, dex, seat)
            if state.sides[seat].pivoting and state.sides[1 - seat].left:
                state.seat, state.decision = seat, SWITCH
                return False
        elif state.phase == UPKEEP:
            state.phase = REPLACING
            _end_turn(state, dex)
        elif not (state.sides[0].team[0].health and state.sides[1].team[0].health):
            state.seat, state.decision = state.sides[0].team[0].health > 0, SWITCH
            return False
        else:
            for side in state.sides:
                side.team[0].acted = side.team[0].flinched = side.team[0].shielded = False
            state.turns += 1
            _ask_for_turn(state, 0)
            return bool(state.turns >= MOST_TURNS)
    return True


@compiled
def _urgency(dex: Dex, side: Side, weather: int) -> int:
    fighter, rank = side.team[0], SWITCH_PRIORITY
    if side.choice >= FIRST_MOVE:
        rank = priority(dex, fighter, dex.moves[move_number(side, side.choice - FIRST_MOVE)])
    return (rank << 20) + speed(dex, fighter, weather)


@compiled
def _first_to_act(state: State, dex: Dex) -> int:
    first, second = state.sides[0], state.sides[1]
    lead = _urgency(dex, first, state.weather) - _urgency(dex, second, state.weather)
    return int(lead < 0) if lead else int(below(state, 2))


@compiled
def _act(state: State, dex: Dex, seat: int) -> None:
    side = state.sides[seat]
    if side.team[0].acted or not side.team[0].health:  # It was dragged out, or has fainted.
        return
    if side.choice < FIRST_MOVE:
        side.outcome = Outcome.SWITCHED
        _switch(state, dex, seat)
    else:
        side.outcome = use_move(state, dex, side, state.sides[1 - seat])


@compiled
def _switch(state: State, dex: Dex, seat: int) -> None:
    side = state.sides[seat]
    swap_in(state, dex, side, int(side.choice))
    announce(state, dex, side.team[0], state.sides[1 - seat].team[0])


@compiled
def _replace_fainted(state: State, dex: Dex) -> None:
    fainted = (not state.sides[0].team[0].health, not state.sides[1].team[0].health)
    for seat in range(2):
        if fainted[seat]:
            swap_in(state, dex, state.sides[seat], int(state.sides[seat].choice))
    _announce(state, dex, fainted)


@compiled
def _announce(state: State, dex: Dex, has_entered: tuple[bool, bool]) -> None:
    for index in range(2):
        seat = state.first ^ index
        if has_entered[seat]:
            announce(state, dex, state.sides[seat].team[0], state.sides[1 - seat].team[0])


@compiled
def _end_turn(state: State, dex: Dex) -> None:
    if state.weather_turns:
        state.weather_turns -= 1
        state.weather *= state.weather_turns > 0
    for index in range(2):
        seat = state.first ^ index
        if state.sides[0].left and state.sides[1].left:
            upkeep(state, dex, state.sides[seat], state.sides[1 - seat].team[0])


@compiled_apart
def _score(state: State, slides_rewards: bool) -> None:
    lead = 0.0
    for seat in range(2):
        side = state.sides[seat]
        state.win_rate[seat] = side.left > 0 and not state.sides[1 - seat].left
        state.score[seat] = state.win_rate[seat]
        worth = FAINT_REWARD * side.left + VICTORY_REWARD * state.win_rate[seat]
        for fighter in side.team:
            worth += fighter.health / fighter.stats[0]
        lead = worth - lead
    if slides_rewards:
        state.score[0], state.score[1] = -lead, lead
