"""Imports point one way, between folders and between modules."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
RANKS = [
    *("errors", "support", "flags", "spreadsheets", "parallel", "compiling", "card", "game"),
    *(
        "schedules",
        "optimizers",
        "policies",
        "exporting",
        "recording",
        "engine",
        "arenas",
        "problems",
    ),
    *("learners", "training", "reports", "authoring", "tasks", "studies", "api", "cli"),
]
FOR_GAMES = {"authoring", "game", "errors", "support", "spreadsheets", "reports", "tasks"}
NO_GAMES = {"own", "gym_view", "locations"}

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "evo").rglob("*.py")
    if path.parent.name != "evo" or not path.name.startswith("__")
}


def imports_of(path):
    """Also those within functions, and those for type checks alone."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in FILES else node.module for member in members)
        elif isinstance(node, ast.Import):
            yield from ("evo.api" if alias.name == "evo" else alias.name for alias in node.names)


IMPORTS = {module: FILES.keys() & set(imports_of(path)) for module, path in FILES.items()}


def part(module, depth):
    return [*module.split("."), ""][depth]


def test_each_folder_imports_only_those_below_it():
    for module, imported in IMPORTS.items():
        for other in imported:
            assert RANKS.index(part(other, 1)) <= RANKS.index(part(module, 1)), (module, other)


def test_there_is_no_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_games_import_the_authoring_api_and_not_each_other():
    for module, imported in IMPORTS.items():
        if part(module, 1) == "tasks" and part(module, 2) not in {"", *NO_GAMES}:
            assert {part(other, 1) for other in imported} <= FOR_GAMES, module
            games = {part(other, 2) for other in imported if part(other, 1) == "tasks"}
            assert games <= {part(module, 2), "own"}, module


def test_only_what_is_about_units_imports_a_game():
    for module, imported in IMPORTS.items():
        games = {part(other, 2) for other in imported if part(other, 1) == "tasks"} - {
            "",
            *NO_GAMES,
        }
        assert part(module, 1) == "tasks" or games <= (
            {"battler"} if re.search("lineups|balancing|fight_setup", module) else set()
        )


def test_few_files_are_loose():
    assert sum(path.is_file() for path in (ROOT / "evo").iterdir()) <= 8
