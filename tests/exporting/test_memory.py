"""Exports of recurrent policies over whole episodes, with several players at once."""

import json
import runpy
import subprocess
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import recurrence
import reference
from engine.test_controls import SLIDE
from exporting.test_exports import (
    CONTROLS,
    NAMES,
    needs,
    needs_onnx_web,
    output_of_c,
    output_of_csharp,
)

import evo
from evo import tasks
from evo.policies.growth import random_parameters
from evo.policies.interface import Interface
from evo.policies.parts import Input, Network, Table
from evo.policies.policy import Policy, TaskId
from evo.problems.families import Architecture


class Step(NamedTuple):
    player: int
    decision: str
    seen: list[float]
    legal: list[bool]


NODE = """
const { act, newMemory } = require("./policy.js"), memories = [];
const play = ([player, decision, seen, legal]) =>
  act(seen, (memories[player] ??= newMemory()), legal, decision);
console.log(JSON.stringify(require("./steps.json").map(play)));
"""
WEB = """
const ort = require("onnxruntime-web"), memories = [], actions = [];
const row = (type, values) => new ort.Tensor(type, values, [1, values.length]);
ort.env.wasm.numThreads = 1;
ort.InferenceSession.create(require("fs").readFileSync(process.argv[1])).then(async (session) => {
  for (const [player, decision, seen, legal] of require("./steps.json")) {
    const memory = memories[player] ?? row("float32", Array(Number(process.argv[2])).fill(0));
    const feeds = { observation: row("float32", seen), memory, legal: row("bool", legal) };
    const all = await session.run(feeds);
    memories[player] = all[`next_memory_${decision}`];
    actions.push(Number(all[`action_${decision}`].data[0]));
  }
  console.log(JSON.stringify(actions));
});
"""
C = """
#include <stdio.h>
#include <string.h>
#include "policy.c"
int main(void) {
    FILE *steps = fopen("steps", "rb");
    float step[2 + EVO_OBSERVATIONS + EVO_ACTIONS], *seen = step + 2;
    evo_memory memories[100];
    memset(memories, 63, sizeof memories);
    for (int at = 0; at < 100; at++) evo_reset(memories + at);
    while (fread(step, sizeof step, 1, steps)) {
        evo_memory *memory = memories + (int)step[0];
        %s
    }
}
"""
C_CHOICE = """bool legal[EVO_ACTIONS];
for (int at = 0; at < EVO_ACTIONS; at++) legal[at] = seen[EVO_OBSERVATIONS + at];
printf("%d ", evo_decide(seen, memory, legal, (int)step[1]));"""
C_ARRAY = """float action[SIZE];
step[1] ? evo_decide(seen, memory, (int)step[1], action) : evo_act(seen, memory, action);
for (int at = 0; at < SIZE; at++) printf("%.9g ", action[at]);"""
CSHARP = """
var memories = Enumerable.Range(0, 100).Select(_ => EvoPolicy.NewMemory()).ToArray();
for (int at = 0; at < numbers.Length; at += 2 + width + count) {
    float[] memory = memories[(int)numbers[at]];
    var seen = new ArraySegment<float>(numbers, at + 2, width).ToArray();
    var flags = new ArraySegment<float>(numbers, at + 2 + width, count);
    var legal = flags.Select(own => own > 0).ToArray();
    int decision = (int)numbers[at + 1];
    %s
}"""


def in_python(policy, steps):
    module = runpy.run_path(str(evo.export(policy, "python")))
    memories = {step.player: module["new_memory"]() for step in steps}
    return [module["act"](s.seen, memories[s.player], s.legal, s.decision) for s in steps]


def in_js(policy, steps):
    needs("node")
    evo.export(policy, "js").replace("policy.js")
    Path("steps.json").write_text(json.dumps(steps))
    return json.loads(subprocess.check_output(["node", "-e", NODE]))


def as_rows(policy, steps):
    rows = [[s.player, list(policy.parts).index(s.decision), *s.seen, *s.legal] for s in steps]
    return np.array(rows, np.float32)


def in_csharp(policy, steps):
    as_rows(policy, steps).tofile("seen")
    body = "print(EvoPolicy.Act(seen, memory, legal, decision));"
    if policy.interface.controls:
        body = "foreach (float own in EvoPolicy.Act(seen, memory, decision)) print(own);"
    return output_of_csharp(policy, CSHARP % body)


def in_c(policy, steps):
    needs("gcc")
    evo.export(policy, "c").replace("policy.c")
    as_rows(policy, steps).tofile("steps")
    if controls := policy.interface.controls:
        return output_of_c(C % C_ARRAY.replace("SIZE", str(np.prod(controls.shape))))
    return output_of_c(C % C_CHOICE)


def memory_of(policy):
    return sum(part.memory for part in policy.parts.values() if isinstance(part, Network))


def in_onnx(policy, steps):
    """Each batch has the next step of every player."""
    path = evo.export(policy, "onnx")
    pytest.importorskip("onnx").checker.check_model(path, full_check=True)
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    names = [output.name for output in session.get_outputs()]
    queues = {s.player: [] for s in steps}
    for index, step in enumerate(steps):
        queues[step.player].append(index)
    memories, actions = np.zeros((len(queues), memory_of(policy)), np.float32), [None] * len(steps)
    while indices := [queue.pop(0) for queue in queues.values() if queue]:
        players, decisions, seen, legal = zip(*(steps[index] for index in indices), strict=True)
        feeds = {"observation": np.float32(seen), "memory": memories[list(players)]}
        feeds |= {} if np.all(legal) else {"legal": np.array(legal)}
        outputs = dict(zip(names, session.run(names, feeds), strict=True))
        for row, (index, player) in enumerate(zip(indices, players, strict=True)):
            suffix = f"_{decisions[row]}" * (len(policy.parts) > 1)
            actions[index] = outputs[f"action{suffix}"][row]
            memories[player] = outputs[f"next_memory{suffix}"][row]
    return actions


def in_onnx_web(policy, steps):
    needs_onnx_web()
    Path("steps.json").write_text(json.dumps(steps))
    arguments = [evo.export(policy, "onnx-masked"), str(memory_of(policy))]
    return json.loads(subprocess.check_output(["node", "--liftoff-only", "-e", WEB, *arguments]))


def in_numpy(policy, steps):
    interface, pieces, memories, actions = policy.interface, policy.pieces(), {}, []
    for player, decision, seen, legal in steps:
        part, values = pieces[decision]
        own, flags = list(map(interface.actions.index, part.actions)), np.array(legal)
        ratings = values  # The table here has one state.
        if isinstance(part, Network):
            memory = memories.get((player, decision), np.zeros(part.memory))
            named = dict(zip(interface.observations, seen, strict=True))
            ratings, memories[player, decision] = recurrence.step(
                part, values, named, memory, flags[own]
            )
        best = own[np.where(flags[own], ratings, -np.inf).argmax()]
        chosen = np.array([best if flags[own].any() else flags.argmax()])
        actions += interface.decode(chosen, ratings[None], flags[None])
    return actions


FORMATS = [in_python, in_js, in_c, in_csharp, in_onnx]
ACTIONS = tuple("abcdefgh")
POLICIES = {
    "choices": {
        "plain": reference.network(NAMES[::-1], "cab", hidden=(5,), memory=3),
        "forgetful": reference.network(NAMES, "ab"),
        "shared": reference.network(NAMES, "db", hidden=(4,), shared=True, memory=2),
        "table": Table(states={NAMES[0]: 1}, actions=("a", "e")),
        "threshold": reference.network(NAMES[:1], "ba", bias=False, threshold=0.1, memory=1),
    },
    "single": {"act": reference.network(NAMES, ACTIONS, hidden=(4,), activation="relu", memory=2)},
    "controls": {"act": reference.network(NAMES, ACTIONS, hidden=(6, 5), memory=4)},
    "several controls": {
        "plain": reference.network(NAMES, ACTIONS, memory=1),
        "shared": reference.network(NAMES * 2, ACTIONS, shared=True, memory=2),
    },
}


def drawn(parts, rng):
    pieces = [
        random_parameters(part, rng) if isinstance(part, Network) else rng.normal(size=part.size)
        for part in parts.values()
    ]
    return np.concatenate(pieces).tolist()


def made_up(kind):
    """A policy, and the steps of three players in a random order."""
    rng, parts = np.random.default_rng(0), POLICIES[kind]
    controls = CONTROLS if "controls" in kind else None
    interface = Interface(observations=NAMES, actions=ACTIONS, controls=controls)
    task = TaskId(name="made-up")
    policy = Policy(task=task, interface=interface, parts=parts, parameters=drawn(parts, rng))
    seen = rng.normal(size=(600, len(NAMES))).astype(np.float32).tolist()
    legal = rng.random((600, len(ACTIONS))) < (1 if controls else 0.7)
    legal[:, -1] = True
    players, decisions = rng.integers(3, size=600).tolist(), rng.choice(list(parts), 600).tolist()
    return policy, list(map(Step, players, decisions, seen, legal.tolist(), strict=True))


def assert_same(actions, expected):
    assert np.ravel(actions) == pytest.approx(np.ravel(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "run"),
    [*((kind, run) for kind in POLICIES for run in FORMATS), ("choices", in_onnx_web)],
)
def test_each_player_and_decision_has_its_own_memory(kind, run):
    policy, steps = made_up(kind)
    assert_same(run(policy, steps), in_numpy(policy, steps))


@pytest.mark.parametrize("kind", POLICIES)
def test_act_remembers_as_the_exports_do(kind):
    policy, steps = made_up(kind)
    steps, actions = sorted(steps, key=lambda step: step.player), []
    for _, episode in groupby(steps, key=lambda step: step.player):
        policy.reset()
        actions += [policy.act(s.seen, legal=s.legal, decision=s.decision) for s in episode]
    assert_same(in_python(policy, steps), actions)


def recorded(definition, policy, episodes):
    """The steps of whole episodes in the compiled engine, and its actions."""
    steps, actions, controls = [], [], policy.interface.controls
    legal = [True] * len(policy.interface.actions)
    for seed in range(episodes):
        log = definition.arena.trajectory(policy, seed, definition.context).decision_log
        steps += [Step(seed, "act", seen, legal) for seen in log.seen.tolist()]
        actions += list(controls.decode(log.outputs) if controls else log.actions)
    return steps, actions


@pytest.mark.parametrize("run", FORMATS)
@pytest.mark.parametrize("game", ["cartpole", SLIDE], ids=["choices", "controls"])
def test_exports_follow_the_engine_over_whole_episodes(game, run):
    definition = tasks.load(game)
    task = definition.task(Architecture(hidden=(6,), memory=4, bias=False))
    policy = task.policy(task.space.sample(np.random.default_rng(0)))
    steps, actions = recorded(definition, policy, 20)
    assert len(np.unique(actions)) > 1
    assert_same(run(policy, steps), actions)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_source_code_follows_the_engine_through_chaos(activation):
    """With weights this large, one bit of rounding would soon change the actions."""
    inputs = [Input(name=name, center=0.1, spread=30) for name in NAMES]
    network = Network(
        inputs=inputs, actions=ACTIONS, hidden=(48,), activation=activation, memory=48
    )
    policy, steps = made_up("single")
    parameters = (12 * random_parameters(network, np.random.default_rng(0))).tolist()
    policy = policy.replace(parts={"act": network}, parameters=parameters)
    steps = [step._replace(player=0) for step in steps[:120]]
    actions = [policy.act(step.seen, legal=step.legal) for step in steps]
    assert in_numpy(policy, steps) != actions
    for run in (in_python, in_js, in_c, in_csharp):
        assert run(policy, steps) == actions


def test_a_missing_memory_is_explained():
    needs("node")
    policy, (step, *_) = made_up("single")
    with pytest.raises(TypeError, match=r"new_memory\(\)"):
        runpy.run_path(str(evo.export(policy)))["act"](step.seen, step.legal)
    program = f"import {{ act, newMemory }} from './{evo.export(policy, 'mjs')}'; act({step.seen})"
    node = subprocess.run(["node", "--input-type=module", "-e", program], capture_output=True)
    assert b"TypeError: The second argument of act is a memory" in node.stderr
