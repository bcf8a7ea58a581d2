"""Every exported file against the engine, on what the engine's own games have recorded."""

import json
import os
import runpy
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.policies.compiled.actor import raw_outputs
from evo.policies.interface import Choice, Controls, Interface, Piece
from evo.policies.parts import Input, Network, Reader, Table, Tree
from evo.policies.policy import Policy, TaskId
from evo.policies.trees import Split, tree_from
from evo.problems.families import Architecture

ROWS = 2000  # benchmarks/shipping.py takes 100,000.

NODE = """
const { act, OBSERVATIONS } = require("./policy.js"), fs = require("fs");
const seen = new Float32Array(new Uint8Array(fs.readFileSync("seen")).buffer);
const legal = fs.readFileSync("legal");
const rows = seen.length / OBSERVATIONS.length;
const row = (all, at) => all.subarray((at * all.length) / rows, ((at + 1) * all.length) / rows);
const choose = (_, at) => act(row(seen, at), row(legal, at), process.argv[1]);
console.log(JSON.stringify(Array.from({ length: rows }, choose)));
"""
WEB = """
const ort = require("onnxruntime-web"), fs = require("fs");
const [model, output, width] = process.argv.slice(1);
const seen = new Float32Array(new Uint8Array(fs.readFileSync("seen")).buffer);
const legal = new Uint8Array(fs.readFileSync("legal")), rows = seen.length / width;
const feeds = { observation: new ort.Tensor("float32", seen, [rows, Number(width)]) };
if (legal.includes(0)) feeds.legal = new ort.Tensor("bool", legal, [rows, legal.length / rows]);
ort.env.wasm.numThreads = 1;
ort.InferenceSession.create(fs.readFileSync(model))
  .then((session) => session.run(feeds))
  .then((all) => console.log(JSON.stringify(Array.from((all.action ?? all[output]).data, Number))));
"""
C = """
#include <stdio.h>
#include "policy.c"
int main(void) {
    FILE *rows = fopen("seen", "rb"), *flags = fopen("legal", "rb");
    float seen[EVO_OBSERVATIONS];
    bool legal[EVO_ACTIONS];
    while (fread(seen, sizeof seen, 1, rows) && fread(legal, sizeof legal, 1, flags)) { %s }
}
"""
CSHARP = """
using System; using System.IO; using System.Linq;
class Program { static void Main() {
    byte[] bytes = File.ReadAllBytes("seen");
    var numbers = new float[bytes.Length / 4];
    Buffer.BlockCopy(bytes, 0, numbers, 0, bytes.Length);
    int width = EvoPolicy.Inputs.GetLength(0), count = EvoPolicy.Actions.Length;
    Action<double> print = (own) => Console.WriteLine(BitConverter.DoubleToInt64Bits(own));
    %s
} }
"""
CSHARP_ROWS = """
byte[] flags = File.ReadAllBytes("legal");
for (int row = 0; row < numbers.Length / width; row++) {
    var seen = new ArraySegment<float>(numbers, row * width, width).ToArray();
    var legal = new ArraySegment<byte>(flags, row * count, count).Select(own => own > 0).ToArray();
    %s
}"""


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def in_python(policy, decision, seen, legal):
    act = runpy.run_path(str(evo.export(policy, "python")))["act"]
    return [act(row, flags, decision) for row, flags in zip(seen, legal, strict=True)]


def in_js(policy, decision, seen, legal):
    needs("node")
    evo.export(policy, "js").replace("policy.js")
    seen.tofile("seen"), legal.tofile("legal")
    return json.loads(subprocess.check_output(["node", "-e", NODE, decision]))


def in_c(policy, decision, seen, legal):
    needs("gcc")
    evo.export(policy, "c").replace("policy.c")
    seen.tofile("seen"), legal.tofile("legal")
    exported = [name for name, part in policy.parts.items() if isinstance(part, Reader)]
    body = f'printf("%d ", evo_decide(seen, legal, {exported.index(decision)}));'
    if controls := policy.interface.controls:
        size = np.prod(controls.shape)
        body = f"float a[{size}]; evo_act(seen, a); for (int i = 0; i < {size}; i++) "
        body += 'printf("%.9g ", a[i]);'
    return output_of_c(C % body)


def output_of_c(program):
    Path("main.c").write_text(program)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["gcc", *flags, "main.c", "-lm"], check=True)
    return list(map(float, subprocess.check_output("./a.out").split()))


def in_csharp(policy, decision, seen, legal):
    seen.tofile("seen"), legal.tofile("legal")
    place = f'Array.IndexOf(EvoPolicy.Decisions, "{decision}")'
    body = f"print(EvoPolicy.Act(seen, legal, {place}));"
    if policy.interface.controls:
        body = "foreach (float own in EvoPolicy.Act(seen)) print(own);"
    return output_of_csharp(policy, CSHARP_ROWS % body)


def output_of_csharp(policy, body):
    needs("mcs")
    Path("policy.cs").unlink(missing_ok=True)
    Path("seen").touch()
    Path("main.cs").write_text(CSHARP % body)
    subprocess.run(
        [
            "mcs",
            "-warn:4",
            "-warnaserror",
            "-nowarn:219",
            "main.cs",
            evo.export(policy, out="policy.cs"),
        ],
        check=True,
    )
    return (
        np.array(subprocess.check_output(["mono", "main.exe"]).split(), np.int64)
        .view(float)
        .tolist()
    )


def in_onnx(policy, decision, seen, legal):
    runtime = pytest.importorskip("onnxruntime")
    path = evo.export(policy, "onnx")
    pytest.importorskip("onnx").checker.check_model(path, full_check=True)
    session = runtime.InferenceSession(path)
    return run_onnx(session, len(session.get_outputs()), decision, seen, legal)


def in_onnx_reference(policy, decision, seen, legal):
    reference = pytest.importorskip("onnx.reference")
    session = reference.ReferenceEvaluator(str(evo.export(policy, "onnx")))
    return run_onnx(session, len(session.output_names), decision, seen, legal)


def run_onnx(session, outputs, decision, seen, legal):
    name = "action" if outputs == 1 else f"action_{decision}"
    return session.run([name], {"observation": seen} | ({} if legal.all() else {"legal": legal}))[0]


def needs_onnx_web():
    needs("node")
    if subprocess.run(["node", "-e", "require.resolve('onnxruntime-web')"]).returncode:
        pytest.skip("the npm package onnxruntime-web is not on NODE_PATH")


def in_onnx_web(policy, decision, seen, legal):
    needs_onnx_web()
    path = evo.export(policy, "onnx" if legal.all() else "onnx-masked")
    seen.tofile("seen"), legal.tofile("legal")
    # Optimizing the runtime's WebAssembly would take longer than running it.
    line = ["node", "--liftoff-only", "-e", WEB, path, f"action_{decision}", str(seen.shape[1])]
    return json.loads(subprocess.check_output(line))


FORMATS = [in_python, in_js, in_c, in_csharp, in_onnx, in_onnx_reference, in_onnx_web]
FAMILIES = {
    "tanh": ("cartpole", {"hidden": (16, 8)}),
    "linear": ("cartpole", {"hidden": (), "bias": False}),
    "sigmoid": ("dino", {"hidden": (5,), "activation": "sigmoid"}),
    "threshold": ("dino", {"activation": "relu", "threshold": 0.2, "actions": ("down", "up")}),
    "shared": ("combat", {"hidden": (4,)}),
    "tree": ("dino", {"family": "tree", "depth": 5}),
    "table": ("tanks", {}),
}


def policy_of(family):
    name, architecture = FAMILIES[family]
    definition, rng = tasks.load(name), np.random.default_rng(1)
    if family == "table":
        layers = definition.learner_specs["multi"].layers.items()
        parts = {key: Table(states=dict(own.states), actions=own.actions) for key, own in layers}
        size = sum(part.size for part in parts.values())
        return definition, definition.arena.policy(parts, rng.normal(size=size))
    task = definition.task(Architecture(**architecture))
    candidate = task.space.sample(rng)
    for _ in range(200 * (family == "tree")):
        candidate = task.space.neighbours(candidate, 3, rng)[-1]
    return definition, task.policy(candidate)


def disagreements(family, run, rows):
    """Of recorded choices, with the engine's gap between the two actions at each."""
    definition, policy = policy_of(family)
    decision_log = definition.arena.record(policy, np.arange(rows // 5), definition.context)
    assert len(decision_log.actions) >= rows
    gaps = []
    for index, (decision, (part, values)) in enumerate(policy.pieces().items()):
        own = np.flatnonzero(decision_log.decisions[:rows] == index)
        seen, chosen = np.ascontiguousarray(decision_log.seen[own]), decision_log.actions[own]
        ratings = np.full((len(own), len(policy.interface.actions)), -np.inf)
        columns = list(map(policy.interface.actions.index, part.actions))
        ratings[:, columns] = raw_outputs(policy.interface, part, values[None], seen)[0]
        # What the engine passed over for a later or a lower one was illegal.
        best, is_earlier = (
            ratings[np.arange(len(own)), chosen, None],
            np.arange(ratings.shape[1]) < chosen[:, None],
        )
        legal = (ratings < best) | ((ratings == best) & ~is_earlier)
        exported = np.array(run(policy, decision, seen, legal), int)
        wrong = np.flatnonzero(exported != chosen)
        gaps += np.abs(ratings[wrong, chosen[wrong]] - ratings[wrong, exported[wrong]]).tolist()
    return gaps


@pytest.mark.parametrize("run", FORMATS)
@pytest.mark.parametrize("family", FAMILIES)
def test_exports_choose_the_engines_action(family, run):
    gaps = disagreements(family, run, ROWS)
    assert len(gaps) <= ROWS / 100
    assert max(gaps, default=0) < 1e-5


def by_hand(interface, part):
    parameters = np.random.default_rng(0).normal(size=part.size)
    if isinstance(part, Tree):
        parameters[: 2 * part.tests : 2] = np.arange(part.tests) % len(part.observations)
    task = TaskId(name='"""*/\n</script>')
    return Policy(task=task, interface=interface, parts={"act": part}, parameters=parameters)


NAMES = ('"); evil("', "*/ \\ ??/", "é\u2028\n'''", "__proto__")
CONTROLS = Controls(
    shape=(3, 2),
    choices=(Choice(first=-1, count=3),),
    ranges=((-2, 3), (0, 1), (0, None), (None, None), (-1, 4)),
    buttons=(1, 4),
)


@pytest.mark.parametrize("run", FORMATS)
@pytest.mark.parametrize("kind", ["network", "tree", "offset"])
def test_array_actions_offsets_and_odd_names(kind, run):
    actions, controls = tuple("abcdefgh"), None if kind == "offset" else CONTROLS
    interface = Interface(observations=NAMES, actions=actions, controls=controls, first_action=-2)
    part = Network(inputs=[Input(name=name, spread=2) for name in NAMES], actions=actions)
    if kind == "tree":
        part = Tree(observations=NAMES, depth=3, actions=actions, output_leaves=True)
    policy, seen = by_hand(interface, part), np.random.default_rng(0).normal(size=(200, 4))
    exported = run(policy, "act", seen.astype(np.float32), np.ones((200, 8), bool))
    assert np.ravel(exported) == pytest.approx(np.ravel([*map(policy.act, seen)]), abs=1e-5)


def test_structured_and_named_observations():
    needs("node")
    pieces = (
        Piece(path=("x",), numbers=2),
        Piece(path=("k", 0), choices=(Choice(first=1, count=2),)),
    )
    part = Network(inputs=[Input(name=name) for name in NAMES], actions=tuple("abc"))
    rows = np.random.default_rng(0).normal(size=(50, 4)).tolist()
    structured = [{"x": [row[:2]], "k": [1 + (row[2] > 0)]} for row in rows]
    for own, given in (
        (pieces, structured),
        ((), [dict(zip(NAMES, r, strict=True)) for r in rows]),
    ):
        policy = by_hand(Interface(observations=NAMES, actions=tuple("abc"), pieces=own), part)
        act, expected = runpy.run_path(str(evo.export(policy)))["act"], [*map(policy.act, given)]
        assert [*map(act, given)] == expected
        call = f"const {{act}} = require('./{evo.export(policy, 'js')}');"
        call += "console.log(JSON.stringify(JSON.parse(process.argv[1]).map((seen) => act(seen))))"
        assert (
            json.loads(subprocess.check_output(["node", "-e", call, json.dumps(given)])) == expected
        )
    with pytest.raises(ValueError, match="missing or NaN"):
        act({})


SEEN = [[0.0, 0.0, angle / 10, 0.0] for angle in range(-9, 10)]


@pytest.mark.parametrize(
    ("kind", "name", "loading"),
    [
        ("commonjs", "policy.js", "import { act } from './policy.js'"),
        ("module", "policy.js", "import './policy.js'; const { act } = evoPolicy"),
        ("commonjs", "policy.mjs", "import { act } from './policy.mjs'"),
        ("module", "policy.mjs", "import policy from './policy.mjs'; const { act } = policy"),
    ],
)
def test_javascript_loads_as_a_module(kind, name, loading):
    needs("node")
    _, policy = policy_of("linear")
    evo.export(policy, "js", out=name)
    Path("package.json").write_text(json.dumps({"type": kind}))
    Path("main.mjs").write_text(
        f"{loading}; console.log(JSON.stringify({SEEN}.map((x) => act(x))))"
    )
    assert json.loads(subprocess.check_output(["node", "main.mjs"])) == [*map(policy.act, SEEN)]


@pytest.mark.parametrize(
    ("format", "kind", "act"),
    [
        ("js", "text/javascript", "act"),
        ("js", "module", "evoPolicy.act"),
        ("mjs", "module", "(await import(document.scripts[0].src)).act"),
    ],
)
def test_javascript_loads_in_a_browser(chromium, format, kind, act):
    _, policy = policy_of("linear")
    code = b64encode(evo.export(policy, format).read_bytes()).decode()
    with chromium.open_page(100, 100) as page:
        page.set_content(
            f'<script type="{kind}" src="data:text/javascript;base64,{code}"></script>'
        )
        chosen = page.evaluate(f"async () => {{ const f = {act}; return {SEEN}.map((x) => f(x)) }}")
    assert chosen == [*map(policy.act, SEEN)]


def inputs_of(path):
    module = runpy.run_path(str(path))
    return dict(module["INPUTS"]), " ".join(module["INPUT_NOTES"])


def test_an_export_says_which_inputs_evo_computes(command):
    assert "observations=plain" in command("export paper-net --out net.py").err
    meanings, notes = inputs_of("net.py")
    assert list(meanings) == list(tasks.load("dino").arena.interface.observations)
    assert meanings["speed"] == "Pixels that the obstacles move in a frame"
    assert meanings["contact"].startswith("Not read")
    assert "evo computes" in notes
    assert "pass `legal`" in notes
    task = tasks.load("dino", {"observations": "plain"}).task(Architecture())
    meanings, notes = inputs_of(
        evo.export(task.policy(task.space.sample(np.random.default_rng(0))))
    )
    assert all(meanings.values())
    assert "evo computes" not in notes


def test_a_tree_marks_the_inputs_that_it_never_tests():
    tree, parameters = tree_from(Split("b", 0, "x", "y"), ("a", "b"), ("x", "y"))
    interface = Interface(observations=("a", "b"), actions=("x", "y"))
    policy = Policy(
        task=TaskId(name="t"), interface=interface, parts={"act": tree}, parameters=parameters
    )
    meanings, _ = inputs_of(evo.export(policy))
    assert [own.startswith("Not read") for own in meanings.values()] == [True, False]


def test_the_meanings_of_a_users_game_reach_every_format_as_text(no_charts):
    class Guess:
        observations, actions = ("depth", "tide"), ("dive", "wait")

        def __init__(self):
            self.meanings = {"depth": "Metres below the keel", "tide": "".join(NAMES)}

        def reset(self, seed):
            return [seed % 3, 1]

        def step(self, action):
            return [0, 0], action, True

    run = evo.evolve(Guess, epochs=1, jobs=1)
    assert inputs_of(evo.export(run))[0] == Guess().meanings
    for format in ("js", "mjs", "c", "csharp", "onnx"):
        assert b"Metres below the keel" in evo.export(run, format).read_bytes()
    assert "without a meaning" in inputs_of(evo.export(run.policy))[1]
    letters = output_of_csharp(run, "foreach (char own in EvoPolicy.Inputs[1, 1]) print(own);")
    assert "".join(chr(int(own)) for own in letters) == "".join(NAMES)


@pytest.mark.parametrize(
    ("file", "name"),
    [("cave-troll.cs", "CaveTrollPolicy"), ("BossPolicy.cs", "BossPolicy"), ("2.cs", "Evo2Policy")],
)
def test_a_csharp_class_is_named_after_its_file(file, name):
    assert f"public static class {name}\n" in evo.export("paper-net", out=file).read_text()


def test_the_command_never_overwrites_and_refuses_scripts(command):
    assert command.json("export paper-tree --out tree.c")["file"] == "tree.c"
    assert "evo_act" in Path("tree.c").read_text()
    assert "exists already" in command.refusal("export paper-net --out tree.c")
    assert "exists already" in command.refusal("export paper-net --format c --out", os.devnull)
    assert "Give --format" in command.refusal("export paper-net --out player.cpp")
    assert "Did you mean 'onnx'" in command.refusal("export paper-net --format onx")
    assert "not a switch: script" in command.refusal("export heuristic --task combat")
