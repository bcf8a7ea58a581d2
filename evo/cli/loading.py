"""Import the libraries faster than Python would, in ways that only a process's owner may use."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module


def load_api() -> None:
    load("evo.api")
    load("cmaes", without=["scipy.stats"])  # Only its mixed-integer variants use that.


def load_charts() -> None:
    """Call this after a user's code has run, as that may want the whole of seaborn."""
    # Half of seaborn's import is for density plots and dendrograms, which no report has.
    load("seaborn", without=["scipy.stats", "scipy.cluster"])


def load(module: str, without: Sequence[str] = ()) -> None:
    """Import `module` as if its optional dependencies `without` were not installed."""
    if module in sys.modules:
        return
    hidden = [name for name in without if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()  # An import makes many objects that stay, and little garbage.
    try:
        import_module(module)
        gc.freeze()
    finally:
        gc.enable()
        for name in hidden:
            del sys.modules[name]
