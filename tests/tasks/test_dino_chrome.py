import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.compiling.cache import kernel
from evo.policies.parts import Input, Layer, Network
from evo.policies.trees import Split, tree_from
from evo.tasks.dino.chrome import rules
from evo.tasks.dino.chrome.game import GAME, observe
from evo.tasks.dino.chrome.page import DRIVER

# A hand rule with a habit for the open road, and random keys while no obstacle is near.
RECORD = """async ({ seed, habit, whim, caution, frames }) => {
  const ACTIONS = ["down", "up", "none"], KINDS = ["", "cactusSmall", "cactusLarge", "pterodactyl"];
  const rows = [], known = new Set();
  let bits = seed + 1, idle = habit;
  const chance = () => (bits = (Math.imul(bits, 1103515245) + 12345) >>> 0) / 2 ** 32;
  const choose = ([speed, altitude, velocity, contact, clear, top, underside]) => {
    if (chance() < whim) idle = ACTIONS[Math.floor(3 * chance())];
    if (contact < 8 && underside < 25) return "up";
    return contact < caution && (altitude || idle === "up" || underside) ? "down" : idle;
  };
  const watch = (game, seen, action) => {
    const { tRex, horizon: { obstacles } } = game, last = obstacles.at(-1);
    const spawned = last && !known.has(last) && known.add(last);
    const kind = KINDS.indexOf(last?.typeConfig.type);
    const spawn = spawned
      ? [kind, last.size, last.yPos, 1000 * last.speedOffset, last.gap]
      : [0, 0, 0, 0, 0];
    const score = Math.round(Math.ceil(game.distanceRan) * 0.025);
    const places = [0, 1, 2, 3].map((slot) => obstacles[slot]?.xPos ?? 0);
    const state = [tRex.yPos, +tRex.jumping, +tRex.ducking, score, +game.crashed, ...places];
    rows.push([ACTIONS.indexOf(action), ...spawn, +!!spawned, ...state, ...seen]);
  };
  await evo.play(choose, { seed, frames, watch });
  return JSON.stringify(rows);
}"""


def replay(record, script, out, seen, gaps):
    state = record[0]
    rules.reset(state, ())
    for frame in range(len(script)):
        action, kind, size, top, drift, gap = script[frame]
        observe(state, (), seen[frame])
        out[frame, 0] = rules.advance(state, action)
        if kind:
            gaps[frame] = rules.least_gap(state, kind, size)
            rules.spawn(state, kind, size, top, drift, gap)
        out[frame, 5] = rules.finish(state)
        out[frame, 1], out[frame, 2], out[frame, 3] = state.y, state.jumping, state.ducking
        out[frame, 4] = state.score
        for slot in range(4):
            out[frame, 6 + slot] = state.x[slot] * (slot < state.count)


@pytest.fixture(scope="module")
def recordings(chromium):
    from evo.tasks.dino.chrome.arena import dino_page

    styles = [
        {"habit": habit, "whim": whim, "caution": caution, "frames": 8000 if whim < 0.2 else 3000}
        for habit in ("down", "none")
        for whim in (0, 0.02, 0.1, 0.3, 0.7)
        for caution in (30, 14)
    ]
    with dino_page() as page:
        games = [page.evaluate(RECORD, own | {"seed": seed}) for seed, own in enumerate(styles)]
    return [np.array(json.loads(game)) for game in games]


def test_the_rules_follow_real_chromium_frame_by_frame(recordings):
    follow = kernel(replay)
    for rows in recordings:
        script, real = np.rint(rows[:, :6]).astype(np.int64), rows[:, 6:16]
        out, seen = np.zeros(real.shape), np.zeros((len(rows), 8), np.float32)
        follow(np.zeros(1, GAME.state_dtype), script, out, seen, least := np.zeros(len(rows)))
        np.testing.assert_array_equal(out, real)
        np.testing.assert_allclose(seen, rows[:, 16:], atol=1e-4)
        assert ((least - 1 <= script[:, 5]) & (script[:, 5] <= 1.5 * least + 2)).all()
    assert len(recordings) == 20
    assert sum(rows[-1, 11] for rows in recordings) >= 5  # crashes
    assert sum(len(rows) > 7000 for rows in recordings) >= 3  # top speed


def hand_rule():
    arena = tasks.load("dino-chrome").arena
    root = Split("contact", 8, Split("underside", 20, "up", "down"), "down")
    tree, parameters = tree_from(root, arena.interface.observations, rules.ACTIONS)
    return arena, arena.policy({"act": tree}, parameters)


def test_obstacles_come_as_they_do_in_chromium(recordings):
    def shares(kinds, sizes):
        return np.bincount((4 * kinds + sizes).astype(int), minlength=14) / len(kinds)

    real = np.vstack([rows[2600:][rows[2600:, 1] > 0] for rows in recordings])
    arena, policy = hand_rule()
    states = arena.trajectory(policy, 0, tasks.load("dino-chrome").context).states[2600:]
    is_new = states["x"] == 600 + np.array([0, 17, 25, 46])[states["kind"]]
    kinds = states["kind"][is_new & (states["kind"] > 0)]
    sizes = states["width"][is_new & (states["kind"] > 0)] // np.array([1, 17, 25, 46])[kinds]
    assert shares(kinds, sizes) == pytest.approx(shares(real[:, 1], real[:, 2]), abs=0.06)
    assert not ((kinds[2:] == kinds[1:-1]) & (kinds[2:] == kinds[:-2])).any()


def test_a_policy_plays_the_real_page(chromium, command):
    hand_rule()[1].save("rule.json")
    played = command.json("evaluate rule.json --real --episodes 2 --set frames=1500")
    simulated = command.json("evaluate rule.json --episodes 2 --set frames=1500")
    assert (played["survived"], played["scores"]) == (1, simulated["scores"])
    assert "no window" in command.refusal("evaluate heuristic --task combat --visible")


def test_the_browser_works_inside_a_running_event_loop(chromium):
    async def notebook_cell():
        evo.watch("paper-net", out="dino.gif", seconds=0.2)
        return evo.evaluate(hand_rule()[1], real=True, episodes=1, options={"frames": 300})

    assert asyncio.run(notebook_cell()).metrics["survived"] == 1
    assert Path("dino.gif").read_bytes().startswith(b"GIF")


def test_the_console_snippet_plays_and_names_what_has_changed(chromium):
    snippet = evo.export(hand_rule()[1], "console").read_text()
    with chromium.open_page(1000, 700) as page:
        with pytest.raises(chromium.BrowserError, match="not chrome://dino"):
            page.evaluate(snippet)
        with pytest.raises(chromium.BrowserError):
            page.goto("chrome://dino")
        page.wait_for_function("() => typeof Runner !== 'undefined' && Runner.getInstance().tRex")
        page.evaluate("() => { Runner.getInstance().config.maxSpeed = 14 }")
        with pytest.raises(chromium.BrowserError, match="has changed: its maxSpeed is not 13"):
            page.evaluate(snippet)
        page.evaluate(f"() => {{ Runner.getInstance().config.maxSpeed = 13;\n{snippet} }}")
        page.wait_for_function("() => Runner.getInstance().tRex.ducking")
    with pytest.raises(evo.InputError, match="needs a dino-chrome policy"):
        evo.export("paper-net", "console")
    assert not Path("policy-2.js").exists()


def test_a_recurrent_policy_starts_each_game_on_the_page_afresh():
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    network = Network(inputs=[Input(name="contact")], actions=("down", "up"), memory=1)
    # The memory fills at the first frame, and then Up wins.
    layer = Layer(np.array([[0, 0, 0], [0, 1, 0]]), np.array([0.5, 0, 3]))
    policy = hand_rule()[0].policy({"act": network}, network.flatten([layer]).tolist())
    driver = """let games = 0;
        const evoDriver = () => ({ play: async (choose) => games++ < 2
            ? [1, 2, 3].map(() => choose(Array(8).fill(0))).join() : process.exit() });"""
    snippet = evo.export(policy, "console").read_text().replace(DRIVER, driver)
    assert subprocess.check_output(["node", "-e", snippet]).split() == [b"down,up,up"] * 2


def test_it_passes_the_check(command):
    assert command.json("check dino-chrome --set frames=600")["passed"]
