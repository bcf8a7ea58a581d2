"""A policy as one file that needs nothing of evo."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pprint import pformat
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, StrictUndefined

from evo.exporting.blueprint import Blueprint, blueprint
from evo.exporting.inputs import InputGuide
from evo.policies.policy import Policy


class Export(NamedTuple):
    policy: Policy
    guide: InputGuide = InputGuide()
    stem: str = "policy"
    """Of the file."""

    def blueprint(self) -> Blueprint:
        notes, inputs = self.guide.notes(self.policy), self.guide.rows(self.policy)
        return blueprint(self.policy) | {"notes": notes, "inputs": inputs}


def javascript_declarations(policy: Policy) -> str:
    """Declares `act`, `ACTIONS` and the like, and `newMemory` if the policy is recurrent."""
    return _filled("javascript", Export(policy), loading="")


def _as_csharp(export: Export) -> str:
    # A project may hold several policies, so each class is named after its file.
    words = re.findall(r"[A-Za-z0-9]+", export.stem)
    name = "".join(word[0].upper() + word[1:] for word in words).removesuffix("Policy")
    return _filled("csharp", export, name=f"{'Evo' * (not name[:1].isalpha())}{name}Policy")


def _as_onnx(export: Export, *, needs_legal: bool = False) -> bytes:
    from evo.exporting.onnx_model import onnx_model

    return onnx_model(export.blueprint(), needs_legal)


def _filled(language: str, export: Export, **options: str) -> str:
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "python": _python,
        "ascii": ascii,
        "json": _json,
        "c": _c,
        "csharp": _csharp,
    }
    template = Path(__file__).with_name(f"{language}.jinja").read_text("utf-8")
    return environment.from_string(template).render(export.blueprint(), **options)


FORMATS: dict[str, tuple[str, Callable[[Export], str | bytes]]] = {
    "python": (".py", partial(_filled, "python")),
    "js": (".js", partial(_filled, "javascript", loading="script")),
    "mjs": (".mjs", partial(_filled, "javascript", loading="module")),
    "c": (".c", partial(_filled, "c")),
    "csharp": (".cs", _as_csharp),
    "onnx": (".onnx", _as_onnx),
    "onnx-masked": (".onnx", partial(_as_onnx, needs_legal=True)),
}
"""Each with its suffix."""


# Names come from users, and so enter the code only through these, as literals in ASCII.


def _python(value: object) -> str:
    text = pformat(value, width=100, compact=True, sort_dicts=False)
    return text.encode("ascii", "backslashreplace").decode()


def _json(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")  # It may end up within a script element.


def _c(value: object) -> str:
    if isinstance(value, str):
        # A question mark could begin a trigraph.
        plain = (
            chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in value.encode()
        )
        return f'"{"".join(plain)}"'
    if isinstance(value, list):
        entries = [_c(entry) for entry in np.array(value, object).ravel().tolist()] or ["0"]
        lines = (", ".join(entries[at : at + 6]) for at in range(0, len(entries), 6))
        return "{" + ",\n    ".join(lines) + "}"
    return f"{value!r}f" if isinstance(value, float) else str(value)


def _csharp(value: object) -> str:
    """A list is flattened, as for C."""
    if isinstance(value, str):
        return json.dumps(value)  # C# has all of JSON's escapes.
    return "{}" if isinstance(value, list) and not np.size(value) else _c(value)
