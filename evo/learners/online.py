"""Q-learning and SARSA, with traces (Sutton and Barto, Reinforcement Learning, 1998, ch. 6 and 7).

Each layer has a table of its own. Its step lasts until its decision comes up again, and its reward
is all that has changed in the meantime.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from evo.arrays import Flags, Floats, Ints, Singles
from evo.engine.cache import Kernel, compile_by, kernel
from evo.engine.kernels import DICE, chooser, start_episode
from evo.engine.parts import Part, Wiring, table_row
from evo.engine.rollout import CompiledArena
from evo.engine.simd import LANES, as_words, stack
from evo.engine.wiring import padded, units_needed, wire
from evo.errors import InputError, look_up
from evo.game import Game, State, Tables, compiled, uniform
from evo.learners.lesson import Learner, Lesson
from evo.listing import Listing
from evo.policies.parts import Table
from evo.policies.policy import Policy
from evo.task import Scores
from evo.training.seeds import Purpose, episode_seeds

LONGEST_TRACE, FAINTEST_TRACE = 256, 1e-3
GAMES_A_CALL = 2000


class _Mind(NamedTuple):
    values: Singles  # the tables, as the policy's parameters
    rewards: Floats  # [decision, profile, result]; profile 0 is the layer's own
    beliefs: Ints  # the observation of each further profile
    visits: Ints  # [decision, step % LONGEST_TRACE]: places in `values`
    depths: Ints  # [decision]: the steps of this game, and how many of them are still traced
    earlier: Floats  # [decision, result], at its last step
    rate: float
    discount: float
    trace: float
    is_on_policy: bool


@compiled
def _reinforce(mind: _Mind, decision: int, profile: int, results: Floats, future: float) -> None:
    """Move the layer's last values towards what has come of them."""
    steps, traced = mind.depths[decision, 0], mind.depths[decision, 1]
    error, weight = mind.discount * future, 1.0
    for index in range(len(results)):
        error += mind.rewards[decision, profile, index] * (
            results[index] - mind.earlier[decision, index]
        )
        mind.earlier[decision, index] = results[index]
    error -= mind.values[mind.visits[decision, (steps - 1) % LONGEST_TRACE]]
    for age in range(min(traced, LONGEST_TRACE)):
        place = mind.visits[decision, (steps - 1 - age) % LONGEST_TRACE]
        if place >= 0:
            mind.values[place] += mind.rate * weight * error
        weight *= mind.discount * mind.trace
        if weight < FAINTEST_TRACE:
            break


@compiled
def _remember(mind: _Mind, decision: int, place: int, keeps_trace: bool) -> None:
    steps, traced = mind.depths[decision, 0], mind.depths[decision, 1] * keeps_trace
    for age in range(min(traced, LONGEST_TRACE) if mind.trace else 0):  # Replacing traces
        slot = (steps - 1 - age) % LONGEST_TRACE
        mind.visits[decision, slot] = (
            -1 if mind.visits[decision, slot] == place else mind.visits[decision, slot]
        )
    mind.visits[decision, steps % LONGEST_TRACE] = place
    mind.depths[decision, 0], mind.depths[decision, 1] = steps + 1, traced + 1


@compiled
def _pick(
    part: Part, wiring: Wiring, values: Singles, legal: Flags, dice: State, is_greedy: bool
) -> int:
    """The index of the best legal action, or of any. Ties are drawn."""
    chosen, best, ties = 0, -np.inf, 0
    for index in range(part.actions):
        value = values[index] if is_greedy else 0.0
        if legal[wiring.actions[part.first_action + index]] and value >= best:
            best, ties = value, 1 if value > best else ties + 1
            chosen = index if uniform(dice) * ties < 1 else chosen
    return chosen


@compiled
def _profile(mind: _Mind, seen: Singles) -> int:
    strongest = 0
    for index in range(len(mind.beliefs)):
        if not strongest or seen[mind.beliefs[index]] > seen[mind.beliefs[strongest - 1]]:
            strongest = index + 1
    return strongest


@lru_cache(maxsize=8)
def _learning_kernel(game: Game) -> Kernel:
    reset, turn, choose, step = game.reset, game.turn, chooser(game), game.step
    observe, forbid = game.observe, game.forbid
    dtype, max_steps, seats = game.state_dtype, game.max_steps, game.seats
    observations, actions = len(game.observations), len(game.actions)

    def play_and_learn(
        tables: Tables,
        wiring: Wiring,
        mind: _Mind,
        opponents: Singles,
        units: Singles,
        seeds: Ints,
        seating: Ints,
        explorations: Floats,
        results: Floats,
    ) -> int:
        record = stack(1, dtype)
        state, memory, dice = record[0], as_words(record), stack(1, DICE)[0]
        seen, legal, steps = stack(observations, np.float32), stack(actions, np.bool_), 0
        for episode in range(len(seeds)):
            start_episode(memory, state, seeds[episode])
            reset(state, tables)
            dice.seed, dice.draws, mind.depths[:] = ~state.seed, 0, 0
            own_seat, now, age, over, profile = (
                seating[episode].argmin(),
                results[episode],
                0,
                False,
                0,
            )
            while not over and age < max_steps:
                seat, decision = turn(state, tables)
                player = seating[episode, seat]
                part = wiring.parts[player, decision]
                if player:
                    parameters = opponents[player - 1]
                    action = choose(
                        state,
                        tables,
                        wiring,
                        part,
                        parameters,
                        seen,
                        legal,
                        units,
                        0.0,
                        dice,
                        False,
                    )
                else:
                    observe(state, tables, seen)
                    legal[:] = True
                    forbid(state, tables, legal)
                    row, profile = table_row(part, wiring, seen), _profile(mind, seen)
                    values = mind.values[row:]
                    best = _pick(part, wiring, values, legal, dice, True)
                    is_exploring = uniform(dice) < explorations[episode]
                    index = (
                        _pick(part, wiring, values, legal, dice, False) if is_exploring else best
                    )
                    # Watkins's Q(λ) traces only the greedy path.
                    keeps_trace = mind.is_on_policy or values[index] == values[best]
                    _reinforce(
                        mind, decision, profile, now, values[index if mind.is_on_policy else best]
                    )
                    _remember(mind, decision, row + index, keeps_trace)
                    action = wiring.actions[part.first_action + index]
                over, age = step(state, tables, action), age + 1
                for result in range(len(now)):
                    now[result] = memory[result * seats + own_seat]
            for decision in range(len(mind.depths)):
                _reinforce(mind, decision, profile, now, 0.0)
            steps += age
        return steps

    return kernel(play_and_learn)


def learn_online(
    listing: Listing, learner: Learner, start: Policy | None = None
) -> tuple[Policy, Scores]:
    return deque(learning(listing, learner, start), maxlen=1).pop()


def learning(
    listing: Listing, learner: Learner, start: Policy | None = None
) -> Iterator[tuple[Policy, Scores]]:
    """Now and then, the tables frozen into a greedy policy, and the results of the games so far."""
    arena, opponents = listing.arena, listing.context.opponents
    if not (listing.lessons and isinstance(arena, CompiledArena)):
        raise InputError(f"{arena.id.name} has no lessons for online learners. Try --task tanks.")
    game, lesson = arena.game, look_up("layers", learner.layers, listing.lessons)
    blank = _blank_policy(arena, lesson)
    if start and start.parts != blank.parts:
        raise InputError("A learner can only go on from tables with the same layers.")
    players = [blank.parts, *(opponent.parts for opponent in opponents)]
    wiring = wire(arena.interface, players, list(game.decisions), game.scripts)
    mind = _mind(game, lesson, learner, (start or blank).vector)
    units = np.zeros(units_needed(wiring) + LANES, np.float32)
    fixed = (arena.tables, wiring, mind, padded([own.vector for own in opponents]), units)

    seeds = episode_seeds(Purpose.TRAINING, learner.seed, learner.games)
    explorations = np.linspace(learner.exploration, 0, len(seeds), endpoint=False)
    results, steps = np.zeros((len(seeds), len(game.results))), 0
    by_game: tuple[Any, ...] = (seeds, arena.seating(seeds, len(opponents)), explorations, results)
    for first in range(0, len(seeds), GAMES_A_CALL):
        share = (array[first : first + GAMES_A_CALL] for array in by_game)
        steps += compile_by(partial(_learning_kernel(game), *fixed, *share), "the learner")
        if not np.isfinite(mind.values).all():
            raise InputError(
                "The learner's values grew without bound. Lower the rate or the trace."
            )
        scores, *metrics = results[: first + GAMES_A_CALL].T[:, None]
        played = Scores(scores, steps, dict(zip(game.metrics, metrics, strict=True)))
        yield arena.policy(blank.parts, mind.values.tolist()), played


def _blank_policy(arena: CompiledArena, lesson: Lesson) -> Policy:
    parts = {}
    for name, decision in arena.decisions.items():
        states, actions, _ = lesson.layers.get(name, ({}, decision.actions, {}))
        parts[name] = Table(states=dict(states), actions=actions)
    return arena.policy(parts, [0.0] * sum(part.size for part in parts.values()))


def _mind(game: Game, lesson: Lesson, learner: Learner, values: Floats) -> _Mind:
    profiles, decisions = lesson.profiles if learner.profiler else {}, list(game.decisions)
    rewards = np.zeros((len(decisions), 1 + len(profiles), len(game.results)))
    for depth, (name, layer) in enumerate(lesson.layers.items()):
        others = [layer.rewards if depth else own for own in profiles.values()]
        rewards[decisions.index(name)] = [
            [own.get(result, 0) for result in game.results] for own in (layer.rewards, *others)
        ]
    return _Mind(
        values.astype(np.float32),
        rewards,
        np.array([list(game.observations).index(name) for name in profiles], np.int64),
        np.zeros((len(decisions), LONGEST_TRACE), np.int64),
        np.zeros((len(decisions), 2), np.int64),
        np.zeros((len(decisions), len(game.results))),
        learner.rate,
        learner.discount,
        learner.trace,
        learner.method == "sarsa",
    )
