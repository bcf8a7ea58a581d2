"""Export players."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evo import exporting
from evo.api.players import Player, load
from evo.errors import InputError, look_up
from evo.policies.parts import Reader
from evo.policies.policy import Policy
from evo.training.folder import new_file, write_file

logger = logging.getLogger(__name__)


def _console(policy: Policy) -> str:
    from evo.tasks.dino.chrome.page import console_snippet

    return console_snippet(policy)


_FORMATS: dict[str, tuple[str, Callable[[Policy], str | bytes]]] = {
    "python": (".py", exporting.as_python),
    "js": (".js", exporting.as_javascript),
    "mjs": (".mjs", exporting.as_javascript_module),
    "c": (".c", exporting.as_c),
    "onnx": (".onnx", exporting.as_onnx),
    "onnx-masked": (".onnx", partial(exporting.as_onnx, needs_legal=True)),
    "console": (".js", _console),
}


def export(
    player: Player,
    format: str | None = None,
    *,
    task: str | None = None,
    out: str | Path | None = None,
) -> Path:
    """Write a policy as one file that needs nothing of evo. By default `out` tells the format."""
    if format is None:
        fitting = (name for name, (suffix, _) in _FORMATS.items() if str(out).endswith(suffix))
        if not (format := next(fitting, "") if out else "python"):
            raise InputError(f"The name {out} tells no format. Give --format {'|'.join(_FORMATS)}.")
    if format == "js" and str(out).endswith(".mjs"):
        format = "mjs"
    suffix, convert = look_up("format", format, _FORMATS)
    path, policy = new_file(out, "policy", suffix), load(player, task)
    content = convert(policy)
    for decision, part in policy.parts.items():
        if not isinstance(part, Reader):
            logger.warning("The decision %s is left out: its %s stays in evo.", decision, part)
    write_file(path, content if isinstance(content, bytes) else content.encode())
    return path
