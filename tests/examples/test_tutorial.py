import re
import runpy
from pathlib import Path

import evo

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def assemble():
    """The blocks build on each other, so they are marked `py`, which test_docs.py leaves alone."""
    Path("cards.py").write_text("\n\n".join(re.findall(r"```py\n(.*?)```", PAGE, re.DOTALL)))
    return runpy.run_path("cards.py")


def test_the_final_game_passes_the_check(command):
    assemble()
    command("check cards.py:drawn")


def test_the_commands_name_every_game_and_no_other():
    games = {name for name, value in assemble().items() if isinstance(value, evo.Game)}
    assert set(re.findall(r"cards\.py:(\w+)", PAGE)) == games


def test_the_listed_examples_have_their_games():
    rows = re.findall(r"\(\.\./(examples/\w+\.py)\) \| (.*?) \|", PAGE)
    assert rows
    for file, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) <= set(runpy.run_path(str(ROOT / file)))
