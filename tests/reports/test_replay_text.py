"""What a replay says, in a wide window and on a phone."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

import evo

pytestmark = pytest.mark.usefixtures("either_width")


def go_to(page, frame):
    page.fill("#scrub", str(frame))


def lines(page, name="events"):
    return page.eval_on_selector_all(f"#{name} li", "(all) => all.map((own) => own.innerText)")


def each_frame(page, *selectors):
    """The texts of those elements in every frame."""
    return page.evaluate(
        """(selectors) => {
          const scrub = document.getElementById("scrub");
          return Array.from({ length: +scrub.max + 1 }, (_, frame) => {
            scrub.value = frame;
            scrub.dispatchEvent(new Event("input"));
            return selectors.map((own) => document.querySelector(own).innerText);
          });
        }""",
        selectors,
    )


def note_what_is_drawn(page):
    page.evaluate(
        """() => {
          window.drawn = [];
          CanvasRenderingContext2D.prototype.fillText = (words) => drawn.push(words);
        }"""
    )


def assert_readable(page):
    faults = page.evaluate(
        """() => [...document.querySelectorAll("#result, #heading, li, #chosen")].filter((own) =>
          parseFloat(getComputedStyle(own).fontSize) < 14 ||
          own.getBoundingClientRect().right > innerWidth
        ).map((own) => own.innerText)"""
    )
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_lineup_fight_tells_its_whole_story_and_names_poison(visit):
    Path("units.csv").write_text(
        "name,attack,health,keywords,ability\n"
        "Bomb,1,1,,death: damage all enemies 1\nAdder,1,30,poison,\nOx,1,20,,\n"
    )
    fight = evo.fight("Bomb,Adder", "Ox,Ox,Ox,Ox,Ox", units="units.csv", watch="f.html", fights=1)
    page = visit("f.html")
    frames = [events.splitlines() for (events,) in each_frame(page, "#events")]
    told = [line.strip() for line in fight.log if " enters as " not in line]
    assert [line for events in frames for line in events] == told
    assert max(map(len, frames)) > 8
    assert sum(line.endswith("by A's Adder, whose poison kills it") for line in told) == 5
    assert page.inner_text("#result") == "A scores 1 and wins against B."
    go_to(page, max(range(len(frames)), key=lambda frame: len(frames[frame])))
    assert_readable(page)


def test_the_battler_keeps_one_name_and_side_and_names_its_cards(visit):
    page = visit(evo.watch("greedy", task="battler", seed=2).path)
    name = re.search(r"takes place .* of 8, as (player \d)", page.inner_text("#result"))[1]
    frames = each_frame(page, "#standing", "#chosen", "#events", "#seen")
    assert all(standing.startswith(f"{name.capitalize()}: ") for standing, *_ in frames)
    assert not re.search(r"(shop|field)\d\b|\b[AB]'s", str(frames))
    buys = [(standing, own) for standing, own, *_ in frames if own.startswith("buy → ")]
    assert len(buys) > 5
    for standing, chosen in buys:
        assert re.sub(r"buy → | \(place \d\)", "", chosen) in standing.partition("Shop: ")[2]
    assert_readable(page)


def test_combat_names_its_winner_moves_and_fighters(visit):
    replay = evo.watch("heuristic", task="combat", opponent="random")
    page = visit(replay.path)
    assert page.inner_text("#result") == "heuristic scores 1 and wins against random."
    frames = each_frame(page, "#chosen", "#events")
    assert not re.search(r"(move|switch)[ _]\d", str(frames))
    for (chosen, _), (_, events) in pairwise(frames):
        if chosen.startswith("switch to "):
            assert f"{chosen.removeprefix('switch to ')} came in" in events.splitlines()
    assert re.search(r" used .*\n(.*\n)*The opposing .* fainted", frames[-1][1])
    assert_readable(page)
    loser = visit(evo.watch("random", task="combat", opponent="heuristic").path)
    assert loser.inner_text("#result") == "random scores 0 and loses to heuristic."


def test_tanks_shows_no_order_before_the_first(visit):
    page = visit(evo.watch("aggressive", task="tanks").path)
    note_what_is_drawn(page)
    go_to(page, 1)
    assert "Last order" in page.evaluate("drawn.splice(0)")
    assert lines(page)[0].startswith("Its order was: ")
    go_to(page, 0)
    assert "Last order" not in page.evaluate("drawn")
    assert lines(page) == []


def test_the_crash_shows_the_stated_score_and_the_last_choice(visit):
    replay = evo.watch("paper-tree", seed=1)
    page, score = visit(replay.path), f"{replay.scores['paper-tree']:,g}"
    assert "." in score
    go_to(page, int(page.get_attribute("#scrub", "max")) - 1)
    last = page.inner_text("#chosen"), page.inner_text("#seen")
    go_to(page, 0)
    note_what_is_drawn(page)
    page.click("#end")
    assert (page.inner_text("#chosen"), page.inner_text("#seen")) == last
    assert score in page.evaluate("drawn")
    assert page.inner_text("#heading") == f"Score {score}"
    assert page.inner_text("#result") == f"paper-tree scores {score} and crashes."
    assert_readable(page)


def test_the_keys_work_after_a_button_and_leave_shortcuts_alone(visit):
    page = visit(evo.watch("paper-tree").path)
    page.click("#forward")
    page.press("body", "ArrowRight")
    page.press("#forward", "ArrowRight")
    page.press("#speed", "ArrowLeft")
    assert (page.input_value("#scrub"), page.input_value("#speed")) == ("2", "1")
    for key in ("altKey", "ctrlKey", "metaKey"):
        pressed = f"{{ key: 'ArrowLeft', {key}: true, bubbles: true, cancelable: true }}"
        assert page.evaluate(
            f"document.body.dispatchEvent(new KeyboardEvent('keydown', {pressed}))"
        )
    assert page.input_value("#scrub") == "2"
    page.click("#back")
    page.press("body", " ")
    assert page.inner_text("#play") == "Pause"
