from dataclasses import replace
from typing import get_args

import nim
import pytest

import evo
from evo import tasks


def views():
    """The auto-battler's sub-choices take long to set up, and have its observations."""
    for name in (*tasks.GYMNASIUM_VIEWS, "battler"):
        option = tasks.module_of(name).Options.model_fields.get("observations")
        yield from ((name, view) for view in (get_args(option.annotation) if option else [None]))


@pytest.mark.parametrize(("name", "view"), sorted(views(), key=str))
def test_every_observation_is_defined(name, view):
    arena = tasks.load(name, {"observations": view} if view else {}).arena
    assert [own for own in arena.interface.observations if not arena.meaning_key(own)] == []


def test_the_listing_follows_the_options(command):
    assert "Pixels from the dino's tail" in command("tasks dino --set observations=plain").out
    assert "dive_late" in command.json("tasks dino")["tasks"][0]["meanings"]


def test_meanings_are_no_edit_to_a_game():
    described = replace(nim.GAME, meanings={"remainder_*": "1 if so many are left over"})
    plain, arena = tasks.load(nim.GAME).arena, tasks.load(described).arena
    assert (arena.id, arena.game) == (plain.id, plain.game)
    assert arena.meanings[arena.meaning_key("remainder_2")] == "1 if so many are left over"


def test_a_meaning_needs_its_observation():
    with pytest.raises(evo.InputError, match="remainder_0"):
        tasks.load(replace(nim.GAME, meanings={"remaindr_0": "text"}))
