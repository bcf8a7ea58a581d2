import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def imported_packages():
    for path in (ROOT / "evo").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    extras = PROJECT["optional-dependencies"]
    for_users = [extras[name] for name in extras.keys() - {"test", "lint", "peers"}]
    entries = [entry for group in (PROJECT["dependencies"], *for_users) for entry in group]
    declared = {canonicalize_name(Requirement(entry).name) for entry in entries}
    owners = packages_distributions()
    undeclared = {
        package
        for package in set(imported_packages()) - sys.stdlib_module_names - {"evo"}
        if declared.isdisjoint(map(canonicalize_name, owners.get(package, [package])))
    }
    assert undeclared == set()


def test_no_numba_newer_than_the_tested_one_is_allowed():
    (numba,) = (own for own in map(Requirement, PROJECT["dependencies"]) if own.name == "numba")
    assert [minor for minor in range(99) if f"0.{minor}.1" in numba.specifier] == [68]
