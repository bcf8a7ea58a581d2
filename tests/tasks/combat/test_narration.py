import re

from evo import tasks

EVENT = re.compile(r"(The opposing )?(.+?) (came in|was dragged in|fainted|used|could not)(.*)")


def test_the_story_of_a_battle_could_have_happened():
    """A reader who knows the story alone agrees with every picture."""
    definition, causes = tasks.load("combat"), set()
    for seed in range(150):
        player = definition.players["random"]
        clip = definition.renderer.render(definition.arena, player, seed, definition.context)
        active = [side["team"][0]["name"] for side in clip.props["frames"][0]["sides"]]
        fainted = [set(), set()]
        for passage, frame in zip(clip.story, clip.props["frames"], strict=True):
            has_cause = False
            for line in passage.events:
                is_foe, name, verb, rest = EVENT.fullmatch(line).groups()
                side = bool(is_foe)
                assert name not in fainted[side]
                if verb.endswith(" in"):
                    active[side] = name
                assert name == active[side]
                if verb == "fainted":
                    assert has_cause or rest
                    fainted[side].add(name)
                    causes.add(rest)
                has_cause |= verb != "fainted"
                if rest == " from poison":
                    own = next(m for m in frame["sides"][side]["team"] if m["name"] == name)
                    assert own["status"] in ("poison", "toxic", "")  # It is cleared on the bench.
            for side, shown in enumerate(frame["sides"]):
                assert shown["team"][0]["name"] == active[side]
                assert {own["name"] for own in shown["team"] if not own["health"]} == fainted[side]
    assert {"", " from poison", " from its burn"} <= causes
