"""The swing-up of examples/swing_up.py under JAX, with a 5-16-1 tanh network for each candidate.

Prints the steps a second of its fastest configuration as JSON. In JAX's favour, every step that it
computes is counted, also those after an episode has ended, and no optimizer runs.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from itertools import product
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp

STEPS, HIDDEN = 1000, 16
MASS, POLE_MASS, LENGTH, GRAVITY, FRICTION, MOTOR, TRACK, TICK = (
    1,
    0.5,
    0.6,
    9.82,
    0.1,
    10,
    2.4,
    0.01,
)
BATCHES = ((32, 16), (256, 1), (256, 16), (64, 128), (1024, 16))  # candidates and their episodes


def with_products(inputs: Any, weights: Any) -> Any:
    return inputs @ weights


def with_sums(inputs: Any, weights: Any) -> Any:
    """XLA can fuse this with its neighbours, which it does not do with a matrix product."""
    return sum(inputs[row] * weights[row] for row in range(len(weights)))


def advance(state: Any, action: Any) -> tuple[Any, Any]:
    x, speed, angle, spin, sin, cos = state
    push = MOTOR * action - FRICTION * speed
    whirl = POLE_MASS * LENGTH * spin * spin * sin
    inertia = 4 * MASS - 3 * POLE_MASS * cos * cos
    on_cart = 4 * push - 2 * whirl + 3 * POLE_MASS * GRAVITY * sin * cos
    on_pole = 6 * (push * cos + MASS * GRAVITY * sin) - 3 * whirl * cos
    x, angle = x + TICK * speed, angle + TICK * spin
    speed, spin = speed + TICK * on_cart / inertia, spin + TICK * on_pole / (LENGTH * inertia)
    sin, cos = jnp.sin(angle), jnp.cos(angle)
    return (x, speed, angle, spin, sin, cos), 0.5 * (cos + 1) * jnp.cos(0.5 * jnp.pi / TRACK * x)


def episode(layer: Callable[..., Any], key: Any, network: Any) -> Any:
    first, first_biases, last, last_bias = network

    def step(carry: Any, _: None) -> Any:
        state, score, alive = carry
        x, speed, _, spin, sin, cos = state
        hidden = jnp.tanh(layer(jnp.stack([x, speed, cos, sin, spin]), first) + first_biases)
        state, reward = advance(state, jnp.tanh(layer(hidden, last) + last_bias))
        return (state, score + reward * alive, alive & (jnp.abs(state[0]) <= TRACK)), None

    x, speed, tilt, spin = 0.2 * jax.random.normal(key, (4,))
    start = (x, speed, jnp.pi + tilt, spin, jnp.sin(jnp.pi + tilt), jnp.cos(jnp.pi + tilt))
    return jax.lax.scan(step, (start, jnp.float32(0), jnp.bool(True)), length=STEPS)[0][1]


def measure(layer: Callable[..., Any], size: int, episodes: int, seconds: float) -> dict[str, Any]:
    def evaluate(key: Any, population: Any) -> Any:
        play = jax.vmap(jax.vmap(partial(episode, layer), (0, None)), (None, 0))
        return play(jax.random.split(key, episodes), population).mean(1)

    devices, key = jax.device_count(), jax.random.key(0)
    shapes = ((5, HIDDEN), (HIDDEN,), (HIDDEN,), ())
    population = [
        0.5 * jax.random.normal(own, (devices, size // devices, *shape))
        for own, shape in zip(jax.random.split(key, len(shapes)), shapes, strict=True)
    ]
    spread = jax.pmap(evaluate, in_axes=(None, 0))  # compiles as jit does, for each device
    jax.block_until_ready(spread(key, population))
    started, generations = perf_counter(), 0
    while perf_counter() - started < seconds:
        generations += 1
        jax.block_until_ready(spread(key, population))
    return {
        "steps": generations * size * episodes * STEPS,
        "seconds": perf_counter() - started,
        "setting": f"{size} candidates of {episodes} episodes, {layer.__name__.replace('_', ' ')}",
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=1, help="for each configuration")
    parser.add_argument("--quick", action="store_true", help="try the smallest batch only")
    arguments = parser.parse_args()
    settings = product((with_products, with_sums), BATCHES[:1] if arguments.quick else BATCHES)
    runs = [measure(layer, *batch, arguments.seconds) for layer, batch in settings]
    print(json.dumps(max(runs, key=lambda run: run["steps"] / run["seconds"])))


if __name__ == "__main__":
    main()
