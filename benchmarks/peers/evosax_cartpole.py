"""evosax with gymnax on CartPole. Prints the steps a second of one configuration as JSON.

Every step that JAX computes is counted, also those after an episode has ended.
"""

import argparse
import json
from collections.abc import Callable
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp
import optax
from evosax.algorithms import Open_ES
from evosax.problems import MLP, GymnaxProblem

STEPS = 500


def lean_evaluation(problem: GymnaxProblem, unroll: int) -> Callable[..., Any]:
    """Without the resets and the recorded states of `problem.eval`, which training never uses."""
    game, rules = problem.env, problem.env_params

    def episode(key: Any, weights: Any) -> Any:
        def step(carry: Any, _: None) -> Any:
            seen, state, score, alive = carry
            action = problem.policy.apply(weights, seen, key)
            seen, state, reward, done, _ = game.step_env(key, state, action, rules)
            return (seen, state, score + reward * alive, alive * (1 - done)), None

        start = (*game.reset(key, rules), 0.0, 1.0)
        return jax.lax.scan(step, start, length=STEPS, unroll=unroll)[0][2]

    def evaluate(key: Any, population: Any) -> Any:
        keys = jax.random.split(key, problem.num_rollouts)
        return jax.vmap(jax.vmap(episode, (0, None)), (None, 0))(keys, population).mean(1)

    return evaluate


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--hidden", default="16")
    parser.add_argument("--rollout", choices=["stock", "lean"], default="lean")
    parser.add_argument("--population", type=int, default=256)
    parser.add_argument("--episodes", type=int, default=16)
    parser.add_argument("--unroll", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=2)
    arguments = parser.parse_args()
    devices, size = jax.device_count(), arguments.population

    layers = (*map(int, arguments.hidden.split(",")), 2)
    network = MLP(layers, output_fn=lambda outputs, key: jnp.argmax(outputs))
    problem = GymnaxProblem("CartPole-v1", network, STEPS, arguments.episodes, False)
    key = jax.random.key(0)
    if arguments.rollout == "lean":
        evaluate = lean_evaluation(problem, arguments.unroll)
    else:
        problem_state = problem.init(key)

        def evaluate(key: Any, population: Any) -> Any:
            return problem.eval(key, population, problem_state)[0]

    spread = jax.pmap(evaluate, in_axes=(None, 0))
    strategy = Open_ES(size, problem.sample(key), optimizer=optax.adam(0.1))
    settings = strategy.default_params

    def on_several(key: Any, state: Any) -> Any:
        population, state = strategy.ask(key, state, settings)
        shares = jax.tree.map(lambda x: x.reshape(devices, -1, *x.shape[1:]), population)
        fitness = jax.device_get(spread(key, shares)).ravel()
        return strategy.tell(key, population, -fitness, state, settings)[0]

    @jax.jit
    def on_one_device(key: Any, state: Any) -> Any:
        population, state = strategy.ask(key, state, settings)
        return strategy.tell(key, population, -evaluate(key, population), state, settings)[0]

    generation = on_one_device if devices == 1 else on_several
    state = strategy.init(key, problem.sample(key), settings)
    state = generation(key, generation(key, state))  # compiles
    started, generations = perf_counter(), 0
    while perf_counter() - started < arguments.seconds:
        generations += 1
        state = jax.block_until_ready(generation(jax.random.key(generations), state))
    steps = generations * size * arguments.episodes * STEPS
    print(json.dumps({"steps": steps, "seconds": perf_counter() - started}))


if __name__ == "__main__":
    main()
