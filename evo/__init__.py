"""Gradient-free neuroevolution: small policies for games, trained in seconds."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evo.api import *  # noqa: F403
else:

    def __getattr__(name):
        """Import the API on first use, so that `evo --help` does not wait for Numba."""
        # `from evo import tasks` asks here before it imports the subpackage.
        if find_spec(f"evo.{name}") is None:
            api = import_module("evo.api")
            if name in (*api.__all__, "__all__"):
                return getattr(api, name)
        raise AttributeError(f"module 'evo' has no attribute {name!r}")
