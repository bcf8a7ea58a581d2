"""Export players."""

import logging
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from evo import tasks
from evo.api.players import Player, load
from evo.errors import InputError, look_up
from evo.exporting import FORMATS, Export
from evo.exporting.inputs import InputGuide
from evo.policies.parts import Reader
from evo.policies.policy import Policy
from evo.support.folders import new_file, write_file
from evo.training.folder import run_at
from evo.training.result import Result

logger = logging.getLogger(__name__)


def _format(name: str) -> tuple[str, Callable[[Export], str | bytes]]:
    if name in FORMATS:
        return FORMATS[name]
    known: dict[str, Any] = FORMATS | tasks.registered("EXPORTS")
    suffix, place = look_up("format", name, known)
    return suffix, resolve_name(place)


def _guide(policy: Policy, player: Player, task: str | None) -> InputGuide:
    """From the task, or else from what the run has kept of it."""
    saved = Path() if isinstance(player, Policy) else Path(player)
    if task or policy.task.name in tasks.BUILT_IN:
        try:
            definition = tasks.reload(policy.task, task, saved)
        except InputError as error:  # A table that has moved need not stop the export.
            logger.warning("The export lacks the meanings of its inputs. %s", error)
        else:
            return InputGuide(definition.arena.meanings_by_observation(), definition.inputs_remark)
    result = run_at(saved).result
    is_kept = not isinstance(player, Policy) and result.exists()
    return InputGuide(Result.load(result).meanings if is_kept else {})


def export(
    player: Player,
    format: str | None = None,
    *,
    task: str | None = None,
    out: str | Path | None = None,
) -> Path:
    """Write a policy as one file that needs nothing of evo. By default `out` tells the format."""
    if format is None:
        fitting = (name for name, (suffix, _) in FORMATS.items() if str(out).endswith(suffix))
        if not (format := next(fitting, "") if out else "python"):
            raise InputError(f"The name {out} tells no format. Give --format {'|'.join(FORMATS)}.")
    if format == "js" and str(out).endswith(".mjs"):
        format = "mjs"
    suffix, convert = _format(format)
    path, policy = new_file(out, "policy", suffix), load(player, task)
    guide = _guide(policy, player, task)
    content = convert(Export(policy, guide, path.stem))
    if guide.remark and format in FORMATS:
        logger.warning(guide.remark)
    for decision, part in policy.parts.items():
        if not isinstance(part, Reader):
            logger.warning("The decision %s is left out: its %s stays in evo.", decision, part)
    write_file(path, content if isinstance(content, bytes) else content.encode())
    return path
