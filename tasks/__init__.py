"""The built-in tasks. Each module has `Options` and `listing(options)`."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from evo.errors import look_up
from evo.listing import Listing

BUILT_IN = {"dino": "dino", "cartpole": "cartpole"}


def module_of(name: str) -> ModuleType:
    return import_module(f"evo.tasks.{look_up('task', name, BUILT_IN)}")


def load(name: str, options: Mapping[str, object] | None = None) -> Listing:
    module = module_of(name)
    listing: Listing = module.listing(module.Options.checked(options or {}, f"{name} option"))
    return listing
