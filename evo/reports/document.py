"""A report's content, apart from the form that it is shown in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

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
    draw: Callable[[Axes], object]
    note: str = ""
    height: float = 3.2


@dataclass(frozen=True)
class Verbatim:
    """Lines whose indentation matters."""

    title: str
    lines: Sequence[str]
    note: str = ""


@dataclass(frozen=True)
class Data:
    """Raw figures, saved as `name`.csv."""

    name: str
    columns: Sequence[str]
    rows: Callable[[], Iterable[Sequence[object]]]


type Block = Table | Chart | Verbatim


@dataclass(frozen=True)
class Report:
    title: str
    findings: Sequence[str]
    blocks: Sequence[Block]
    provenance: dict[str, str] = field(default_factory=dict)
    """What it takes to reproduce the report."""
    data: Sequence[Data] = ()
    links: dict[str, str] = field(default_factory=dict)
    """Paths from the page's folder, by their captions. Those that do not exist are left out."""
    lead: str = ""
    """What the findings are about, to stand near the first."""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]
