"""A policy as one file that needs nothing of evo."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pprint import pformat

import numpy as np
from jinja2 import Environment, StrictUndefined

from evo.exporting.blueprint import blueprint
from evo.policies.policy import Policy


def as_python(policy: Policy) -> str:
    return _filled("python", policy)


def javascript_declarations(policy: Policy) -> str:
    """Declares `act`, `ACTIONS` and the like, and `newMemory` if the policy is recurrent."""
    return _filled("javascript", policy, loading="")


def as_javascript(policy: Policy) -> str:
    return _filled("javascript", policy, loading="script")


def as_javascript_module(policy: Policy) -> str:
    return _filled("javascript", policy, loading="module")


def as_c(policy: Policy) -> str:
    return _filled("c", policy)


def as_onnx(policy: Policy, *, needs_legal: bool = False) -> bytes:
    from evo.exporting.onnx_model import onnx_model

    return onnx_model(blueprint(policy), needs_legal)


FORMATS: dict[str, tuple[str, Callable[[Policy], str | bytes]]] = {
    "python": (".py", as_python),
    "js": (".js", as_javascript),
    "mjs": (".mjs", as_javascript_module),
    "c": (".c", as_c),
    "onnx": (".onnx", as_onnx),
    "onnx-masked": (".onnx", partial(as_onnx, needs_legal=True)),
}
"""Each with its suffix."""


def _filled(language: str, policy: Policy, **options: str) -> str:
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"python": _python, "json": _json, "c": _c}
    template = Path(__file__).with_name(f"{language}.jinja").read_text("utf-8")
    return environment.from_string(template).render(blueprint(policy), **options)


# Names come from users, and so enter the code only through these, as literals in ASCII.


def _python(value: object) -> str:
    text = pformat(value, width=100, compact=True, sort_dicts=False)
    return text.encode("ascii", "backslashreplace").decode()


def _json(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")  # It may end up within a script element.


def _c(value: object) -> str:
    if isinstance(value, str):
        plain = (
            chr(b) if (chr(b).isalnum() and b < 128) or b in b"_. -" else f"\\{b:03o}"
            for b in value.encode()
        )
        return f'"{"".join(plain)}"'
    if isinstance(value, list):
        entries = [_c(entry) for entry in np.array(value, object).ravel().tolist()] or ["0"]
        lines = (", ".join(entries[at : at + 6]) for at in range(0, len(entries), 6))
        return "{" + ",\n    ".join(lines) + "}"
    return f"{value!r}f" if isinstance(value, float) else str(value)
