"""A report's content, apart from the form that it is shown in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    """How many columns hold words. The rest hold figures, and are aligned right."""


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[["Axes"], object]
    note: str = ""
    height: float = 3.2


Block: TypeAlias = Table | Chart


@dataclass(frozen=True)
class Report:
    title: str
    findings: Sequence[str]
    blocks: Sequence[Block]
    provenance: dict[str, str] = field(default_factory=dict)
    """What it takes to reproduce the report."""
