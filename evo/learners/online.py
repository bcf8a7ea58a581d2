"""Q-learning and SARSA, with traces (Sutton and Barto, Reinforcement Learning, 1998, ch. 6 and 7).

Each layer has a table of its own. Its step lasts until its decision comes up again, and its reward
is all that has changed in the meantime.
"""

from collections import deque
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from evo.arenas.compiled import CompiledArena
from evo.arenas.scores import Scores
from evo.compiling.cache import Kernel, compile_by, kernel
from evo.compiling.simd import as_words, stack
from evo.engine.episodes import (
    Scratch,
    chooser,
    episode_loop,
    scratch_for,
    seat_players,
    start_episode,
)
from evo.errors import InputError, look_up
from evo.game import Game, State, Tables, compiled, uniform
from evo.learners.settings import Learner
from evo.policies.compiled.forward import table_row
from evo.policies.compiled.layout import Layout, PartRecord, lay_out, padded
from evo.policies.parts import Table
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.problems.learning import LearnerSpec
from evo.support.arrays import Flags, Floats, Floats32, Ints
from evo.support.seeds import Purpose, episode_seeds

LONGEST_TRACE, FAINTEST_TRACE = 256, 1e-3
GAMES_A_CALL = 2000


class _LearnerState(NamedTuple):
    values: Floats32  # the tables, as the policy's parameters
    rewards: Floats  # [decision, profile, result]; profile 0 is the layer's own
    beliefs: Ints  # the observation of each further profile
    visits: Ints  # [decision, step % LONGEST_TRACE]: places in `values`
    depths: Ints  # [decision]: the steps of this game, and how many of them are still traced
    profile: Ints  # the one that its last observations have shown
    earlier: Floats  # [decision, result], at its last step
    rate: float
    discount: float
    trace: float
    is_on_policy: bool


@compiled
def _reinforce(learner: _LearnerState, decision: int, results: Floats, future: float) -> None:
    """Move the layer's last values towards what has come of them."""
    steps, traced = learner.depths[decision, 0], learner.depths[decision, 1]
    error, weight = learner.discount * future, 1.0
    for index in range(len(results)):
        error += learner.rewards[decision, learner.profile[0], index] * (
            results[index] - learner.earlier[decision, index]
        )
        learner.earlier[decision, index] = results[index]
    error -= learner.values[learner.visits[decision, (steps - 1) % LONGEST_TRACE]]
    for age in range(min(traced, LONGEST_TRACE)):
        place = learner.visits[decision, (steps - 1 - age) % LONGEST_TRACE]
        if place >= 0:
            learner.values[place] += learner.rate * weight * error
        weight *= learner.discount * learner.trace
        if weight < FAINTEST_TRACE:
            break


@compiled
def _remember(learner: _LearnerState, decision: int, place: int, keeps_trace: bool) -> None:
    steps, traced = (
        learner.depths[decision, 0],
        learner.depths[decision, 1] * keeps_trace,
    )
    for age in range(min(traced, LONGEST_TRACE) if learner.trace else 0):  # Replacing traces
        slot = (steps - 1 - age) % LONGEST_TRACE
        learner.visits[decision, slot] = (
            -1 if learner.visits[decision, slot] == place else learner.visits[decision, slot]
        )
    learner.visits[decision, steps % LONGEST_TRACE] = place
    learner.depths[decision, 0], learner.depths[decision, 1] = steps + 1, traced + 1


@compiled
def _pick(
    part: PartRecord, layout: Layout, values: Floats32, legal: Flags, dice: State, is_greedy: bool
) -> int:
    """The index of the best legal action, or of any. Ties are drawn."""
    chosen, best, ties = 0, -np.inf, 0
    for index in range(part.actions):
        value = values[index] if is_greedy else 0.0
        if legal[layout.actions[part.first_action + index]] and value >= best:
            best, ties = value, 1 if value > best else ties + 1
            chosen = index if uniform(dice) * ties < 1 else chosen
    return chosen


@compiled
def _profile(learner: _LearnerState, seen: Floats32) -> int:
    strongest = 0
    for index in range(len(learner.beliefs)):
        if not strongest or seen[learner.beliefs[index]] > seen[learner.beliefs[strongest - 1]]:
            strongest = index + 1
    return strongest


@lru_cache(maxsize=8)
def _learning_kernel(game: Game) -> Kernel:
    reset, turn, choose = game.reset, game.turn, chooser(game)
    observe, forbid, dtype, seats = game.observe, game.forbid, game.state_dtype, game.seats

    @compiled
    def read_results(words: Floats32, seating: Ints, results: Floats) -> None:
        for result in range(len(results)):
            results[result] = words[result * seats + seating.argmin()]

    @compiled
    def decide(state: State, tables: Tables, age: int, players: Any) -> int:
        layout, learner, opponents, seating, exploration, results, words, scratch = players
        seen, legal, dice = scratch.seen, scratch.legal, scratch.dice[0]
        seat, decision = turn(state, tables)
        player = seating[seat]
        part = layout.parts[player, decision]
        if player:
            weights = opponents[player - 1]
            return choose(state, tables, seat, decision, layout, part, weights, scratch, 0.0, False)
        if age:
            read_results(words, seating, results)
        observe(state, tables, seen)
        legal[:] = True
        forbid(state, tables, legal)
        row, learner.profile[0] = table_row(part, layout, seen), _profile(learner, seen)
        values = learner.values[row:]
        best = _pick(part, layout, values, legal, dice, True)
        is_exploring = uniform(dice) < exploration
        index = _pick(part, layout, values, legal, dice, False) if is_exploring else best
        # Watkins's Q(λ) traces only the greedy path.
        keeps_trace = learner.is_on_policy or values[index] == values[best]
        _reinforce(learner, decision, results, values[index if learner.is_on_policy else best])
        _remember(learner, decision, row + index, keeps_trace)
        return int(layout.actions[part.first_action + index])

    play_on = episode_loop(game, decide)

    def play_and_learn(
        tables: Tables,
        layout: Layout,
        learner: _LearnerState,
        opponents: Floats32,
        scratch: Scratch,
        seeds: Ints,
        seating: Ints,
        explorations: Floats,
        results: Floats,
    ) -> int:
        record = stack(1, dtype)
        state, words = record[0], as_words(record)
        steps = 0
        for episode in range(len(seeds)):
            start_episode(words, state, seeds[episode])
            reset(state, tables)
            seat_players(scratch, state.seed)
            learner.depths[:], learner.profile[0] = 0, 0
            seated, now, exploration = seating[episode], results[episode], explorations[episode]
            players = layout, learner, opponents, seated, exploration, now, words, scratch
            steps += play_on(state, tables, 0, players, scratch.controls)[0]
            read_results(words, seated, now)
            for decision in range(len(learner.depths)):
                _reinforce(learner, decision, now, 0.0)
        return steps

    return kernel(play_and_learn)


def learn_online(
    definition: TaskDefinition, learner: Learner, start: Policy | None = None
) -> tuple[Policy, Scores]:
    return deque(learning(definition, learner, start), maxlen=1).pop()


def learning(
    definition: TaskDefinition, learner: Learner, start: Policy | None = None
) -> Iterator[tuple[Policy, Scores]]:
    """Now and then, the tables frozen into a greedy policy, and the results of the games so far."""
    arena, opponents = definition.arena, definition.context.opponents
    if not (definition.learner_specs and isinstance(arena, CompiledArena)):
        raise InputError(f"{arena.id.name} has no rewards for online learners. Try --task tanks.")
    game, spec = arena.game, look_up("layers", learner.layers, definition.learner_specs)
    blank = _blank_policy(arena, spec)
    if start and start.parts != blank.parts:
        raise InputError("A learner can only go on from tables with the same layers.")
    players = [blank.parts, *(opponent.parts for opponent in opponents)]
    layout = lay_out(arena.interface, players, list(game.decisions), game.scripts)
    learner_state = _learner_state(game, spec, learner, (start or blank).vector)
    weights = padded([own.vector for own in opponents])
    fixed = (arena.tables, layout, learner_state, weights, scratch_for(game, layout))

    seeds = episode_seeds(Purpose.TRAINING, learner.seed, learner.games)
    explorations = np.linspace(learner.exploration, 0, len(seeds), endpoint=False)
    results, steps = np.zeros((len(seeds), len(game.results))), 0
    by_game: tuple[Any, ...] = (seeds, arena.seating(seeds, len(opponents)), explorations, results)
    for first in range(0, len(seeds), GAMES_A_CALL):
        share = (array[first : first + GAMES_A_CALL] for array in by_game)
        steps += compile_by(partial(_learning_kernel(game), *fixed, *share), "the learner")
        if not np.isfinite(learner_state.values).all():
            raise InputError(
                "The learner's values grew without bound. Lower the rate or the trace."
            )
        scores, *metrics = results[: first + GAMES_A_CALL].T[:, None]
        played = Scores(scores, steps, dict(zip(game.metrics, metrics, strict=True)))
        yield arena.policy(blank.parts, learner_state.values.tolist()), played


def _blank_policy(arena: CompiledArena, spec: LearnerSpec) -> Policy:
    parts = {}
    for name, decision in arena.decisions.items():
        states, actions, _ = spec.layers.get(name, ({}, decision.actions, {}))
        parts[name] = Table(states=dict(states), actions=actions)
    return arena.policy(parts, [0.0] * sum(part.size for part in parts.values()))


def _learner_state(
    game: Game, spec: LearnerSpec, learner: Learner, values: Floats
) -> _LearnerState:
    profiles, decisions = spec.profiles if learner.profiler else {}, list(game.decisions)
    rewards = np.zeros((len(decisions), 1 + len(profiles), len(game.results)))
    for depth, (name, layer) in enumerate(spec.layers.items()):
        others = [layer.rewards if depth else own for own in profiles.values()]
        rewards[decisions.index(name)] = [
            [own.get(result, 0) for result in game.results] for own in (layer.rewards, *others)
        ]
    return _LearnerState(
        values.astype(np.float32),
        rewards,
        np.array([list(game.observations).index(name) for name in profiles], np.int64),
        np.zeros((len(decisions), LONGEST_TRACE), np.int64),
        np.zeros((len(decisions), 2), np.int64),
        np.zeros(1, np.int64),
        np.zeros((len(decisions), len(game.results))),
        learner.rate,
        learner.discount,
        learner.trace,
        learner.method == "sarsa",
    )
