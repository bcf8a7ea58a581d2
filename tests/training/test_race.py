import json
import shlex
from dataclasses import replace

import nim
import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.scores import Context
from evo.training import recipes, sparring
from evo.training.configuring import configure

pytestmark = pytest.mark.usefixtures("no_charts")

QUICK = {"steps": 30_000_000, "test_episodes": 50}


def entered(run):
    return [entrant.choices for heat in run.result.race.heats for entrant in heat.entrants]


def test_a_flag_fixes_that_one_choice():
    choices = entered(evo.evolve("dino", hidden=(3,), **QUICK))
    assert {tuple(own["hidden"]) for own in choices} == {(3,)}
    assert {own["method"] for own in choices} >= {"cmaes", "es", "genetic"}
    choices = entered(evo.anneal("dino", step=0.3, **QUICK))
    assert {(own["method"], own["step"]) for own in choices} == {("anneal", 0.3)}
    assert len({tuple(own["hidden"]) for own in choices}) > 1


def test_a_methods_own_setting_picks_it():
    assert configure(tasks.load("dino"), None, {"momentum": 0.2}).methods == ("es",)
    assert "cmaes" not in configure(tasks.load("dino"), None, {"population": 2}).methods


def test_the_reported_flags_repeat_the_winner(command):
    run = evo.evolve("dino", **QUICK)
    (note,) = [table.note for table in run.report.tables if table.title == "The race"]
    flags = shlex.split(note.partition("add to the command: ")[2])
    again = command.json("evolve --task dino --epochs 2 --tune test_episodes=2", *flags)
    (heat,) = again["race"]["heats"]
    assert {json.dumps(own["choices"]) for own in heat["entrants"]} == {
        json.dumps(run.result.race.winner)
    }


@pytest.mark.parametrize("task", ["cartpole", "dino", "dino-chrome", "combat"])
def test_built_in_games_say_nothing_about_the_search(task):
    definition = tasks.load(task)
    assert definition.method is None
    assert definition.defaults.keys() <= {"steps", "target", "validation_episodes", "test_episodes"}


class Lottery:
    observations, actions, max_steps = ("nothing",), ("left", "right"), 1

    def reset(self, seed):
        self.prize = seed % 7
        return (0.0,)

    def step(self, action):
        return (0.0,), self.prize, True


class Door(Lottery):
    def reset(self, seed):
        self.open = seed % 2
        return (float(self.open),)

    def step(self, action):
        return (0.0,), float(action == self.open), True


def test_a_run_that_learned_nothing_says_so_first():
    run = evo.evolve(Lottery, steps=6000, jobs=1)
    assert run.report.findings[0].startswith("This run did not clearly learn anything")
    assert all(heat.is_fresh for heat in run.result.race.heats)
    assert max(own["step"] for own in entered(run)) > 1


def test_a_run_ends_when_nothing_is_left_to_gain():
    run = evo.evolve(Door, jobs=1)
    assert (run.test.mean, run.result.race.ended_early) == (1, True)
    assert run.result.steps < 50_000
    assert run.report.findings[0].startswith("In new games")
    assert evo.resume(run.path, task=Door, epochs=2, jobs=1).result.epochs == run.result.epochs + 2


def test_a_run_behind_a_script_says_so_first():
    run = evo.evolve("dino", epochs=1, chains=1, test_episodes=30)
    assert any("ends behind paper-net" in line for line in run.report.findings[:2])


@pytest.mark.parametrize("ratio", [0.5, 4, 20])
def test_noise_is_luck_over_skill(ratio):
    rng = np.random.default_rng(0)
    skill, course = rng.normal(size=(2000, 1)), 10 * rng.normal(size=50)
    scores = skill + course + rng.normal(0, ratio**0.5, (2000, 50))
    assert recipes.noise_in(scores) == pytest.approx(ratio, rel=0.15)


def test_slow_games_get_few_searches_and_quiet_ones_few_episodes():
    settings = configure(tasks.load("dino"), None, {})
    slow, quiet, loud = (
        recipes.size_for(settings, games, noise, 1, is_fresh=True)
        for games, noise in [(500, 30), (1e7, 0), (1e7, 30)]
    )
    assert (slow.arms, slow.episodes, quiet.episodes) == (2, 1, 1)
    assert quiet.arms > 20
    assert loud.episodes > 4


def test_other_players_spar_where_all_is_lost_and_the_hardest_gets_half():
    players = dict(
        zip("abc", (evo.Policy.model_construct(parameters=(n,)) for n in range(3)), strict=True)
    )
    definition = replace(tasks.load("dino"), players=players, rivals=tuple(players))
    settings, context = (
        configure(definition, None, {}),
        Context.model_construct(opponents=(players["a"],)),
    )
    assert sparring.partners(np.zeros((5, 5)), definition, context, settings) == ("b", "c")
    assert sparring.partners(np.eye(5), definition, context, settings) == ()
    seating = nim.ARENA.seating(np.arange(12), 3)
    laggard = sparring.laggard(np.where(seating.max(axis=1) == 2, 0.0, 1.0), seating)
    assert sparring.mixed("abc", (), laggard) == ("b", "a", "b", "c")


def test_where_luck_hides_all_only_averaging_methods_descend():
    definition = tasks.load("cartpole")
    settings = configure(definition, None, {})
    shape = settings.stages[0].architecture
    for noise, methods in ((180, {"cmaes", "es"}), (5, {"cmaes", "es", "genetic", "anneal"})):
        size = recipes.size_for(settings, 10**6, noise, 2, is_fresh=False)
        offered = recipes.grown_recipes(settings, size, (), shape, 2, lambda _: np.ones(3))
        assert {next(offered).method for _ in range(7)} == methods
