import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["cli", "api", "studies", "tasks", "core", "schedules"]


def layer(module):
    name = module.split(".")[1] if "." in module else "api"  # `evo` itself offers the API
    return LAYERS.index(name if name in LAYERS else "core")


def test_imports_point_one_way():
    for path in (ROOT / "evo").rglob("*.py"):
        own = ".".join(path.relative_to(ROOT).parts)
        if own in ("evo.__init__.py", "evo.__main__.py"):
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "evo":
                assert layer(f"{node.module}.{node.names[0].name}") >= layer(own), path


def test_games_do_not_import_each_other():
    for path in (ROOT / "evo/tasks").glob("*/**/*.py"):
        own = path.relative_to(ROOT).parts[2]
        assert set(re.findall(r"from evo\.tasks\.(\w+)", path.read_text("utf-8"))) <= {own}, path
