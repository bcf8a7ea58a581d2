from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from replay_pages import HOSTILE, use_the_controls

import evo
from evo import tasks
from evo.parallel.workers import Workers
from evo.problems.families import Architecture
from evo.reports.replay import page as packing
from evo.tasks.battler.fights.scenes import fight_pictures
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.rosters.unit_table import UnitTable


def untrained(name):
    task = tasks.load(name).task(Architecture(family="lineup" if name == "lineup" else "network"))
    return task.policy(task.space.sample(np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("task", "players"),
    [
        ("dino", ["paper-net", "paper-tree"]),
        ("dino-chrome", []),
        ("cartpole", []),
        ("lineup", []),
        ("battler", ["greedy"]),
        ("combat", ["heuristic"]),
        ("tanks", ["aggressive"]),
    ],
)
def test_a_replay_works_and_ends_on_the_evaluated_score(visit, task, players):
    players = [*players, untrained(task)]
    page = visit(evo.watch(*players, task=task, seed=3, episode=2).path)
    expected = [evo.evaluate(own, task=task, seed=3, episodes=2).scores[1] for own in players]
    texts = page.eval_on_selector_all(".score", "(all) => all.map((own) => own.innerText)")
    shown = [float(text.replace(",", "")) for text in texts]
    assert shown == pytest.approx(expected, abs=1e-4)
    assert bool(page.inner_text("#chosen")) == (task != "lineup")
    use_the_controls(page)
    if task == "tanks":
        stage = page.eval_on_selector("#stage", "(own) => own.getBoundingClientRect().toJSON()")
        area = {key: stage[key] for key in ("x", "y", "width", "height")}
        foggy = page.screenshot(clip=area)
        assert page.screenshot(clip=area) == foggy
        page.click("#toggle")
        assert page.screenshot(clip=area) != foggy


def test_a_units_name_stays_text(visit, command):
    Path("units.csv").write_text(f"name,attack,health\n{HOSTILE},2,9\nPlain,1,7\n")
    command("fight --units units.csv --watch fight.html", HOSTILE, "Plain")
    assert HOSTILE not in Path("fight.html").read_text()
    page = visit("fight.html")
    use_the_controls(page)
    assert page.query_selector_all("img") == []
    names = "JSON.parse(document.getElementById('replay').textContent).clips[0].props.pictures[0]"
    assert page.evaluate(names)["rows"][0][0][0] == HOSTILE


def test_a_long_game_loses_its_beginning(visit, monkeypatch):
    monkeypatch.setattr(packing, "MOST_BYTES", 60_000)
    path = evo.watch("paper-net").path
    assert path.stat().st_size <= 60_000
    assert int(visit(path).get_attribute("#scrub", "min")) > 0


def test_the_pictures_of_a_fight_end_with_its_survivors():
    roster, rng = UnitTable(None).roster, np.random.default_rng(0)
    simulator, levels = (
        Simulator.of(roster, Workers(1)),
        {unit.name: unit.level for unit in roster.units},
    )
    for seed in range(200):
        pair = list(map(tuple, rng.choice(roster.draftable, (2, 7)).tolist()))
        rows = fight_pictures(simulator, roster, pair, seed)[-1].rows
        first, second = (
            max(sum(levels[card[0].partition(" #")[0]] for card in row), bool(row)) for row in rows
        )
        assert first - second == simulator.duel(*pair, np.array([seed]))[0]


def test_the_fights_shown_are_those_of_the_game():
    definition, rounds = tasks.load("battler"), 0
    for seed in range(8):
        clip = definition.renderer.render(
            definition.arena, definition.players["greedy"], seed, definition.context
        )
        for (before, _), (end, passage) in pairwise(
            zip(clip.props["pictures"], clip.story, strict=True)
        ):
            assert end["labels"][0] == f"Player {seed + 1}"
            if passage.events and " wins by " in passage.events[0]:
                has_lost = end["healths"][seed] < before["healths"][seed]
                assert has_lost == (not end["rows"][0])
                assert passage.events[0].startswith(end["labels"][has_lost])
                if has_lost:
                    harm = before["healths"][seed] - end["healths"][seed]
                    assert passage.events[1].endswith(f"Player {seed + 1} loses {harm} health")
                rounds += 1
    assert rounds > 50


def test_a_run_links_to_its_replay_and_only_games_have_one(command, no_charts):
    run = Path(command.json("evolve --task cartpole --epochs 1")["run"])
    assert 'href="replay.html"' in (run / "report.html").read_text()
    assert (run / "replay.html").exists()
    assert "exists already" in command.refusal("watch", run, "--out", run / "replay.html")
    function = evo.evolve(lambda x: -(x[0] ** 2), options={"size": 1}, epochs=1, jobs=1)
    assert not (function.path / "replay.html").exists()


def test_a_gif(command, chromium):
    # Playwright allows one session a thread, and this module holds one open.
    assert command.start("watch paper-tree --out dino.gif --seconds 1").wait() == 0
    with Image.open("dino.gif") as gif:
        assert (gif.width, gif.n_frames) == (720, 26)
