"""Results on standard output; progress and notes on standard error."""

import json
import logging
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, TextIO

from rich import box, progress
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from evo.reports.document import Report, Table, Verbatim
from evo.reports.summary import number
from evo.training.tally import Epoch

SECONDS_BETWEEN_LINES = 3.0
MOST_ROWS = 15
_UNLIMITED_WIDTH = 200


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _UNLIMITED_WIDTH
    return console


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False, default=str))


def print_table(table: Table) -> None:
    grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, column in enumerate(table.columns):
        grid.add_column(
            Text(column), overflow="fold", justify="left" if index < table.labels else "right"
        )
    for row in table.rows:
        grid.add_row(*map(Text, row))
    _console().print(grid)


def print_outcome(
    report: Report, page: Path, figures: Mapping[str, Any], *, json: bool, tables: int = 1
) -> None:
    """The figures as JSON, or else the report's findings, first tables and verbatim blocks."""
    if json:
        print_json({"report": page, "findings": report.findings, **figures})
        return
    print_findings(report, tables)
    print(f"Report: {page}")


def print_findings(report: Report, tables: int = 1) -> None:
    print(*filter(None, [report.lead]), *report.findings, sep="\n")
    for table in report.tables[:tables]:
        print_table(replace(table, rows=table.rows[:MOST_ROWS]))
        if len(table.rows) > MOST_ROWS:
            print(f"{len(table.rows) - MOST_ROWS:,} more rows are in the report.")
    for block in report.blocks:
        if isinstance(block, Verbatim) and block.lines:
            print(f"{block.title}:", *block.lines, block.note, sep="\n  ")


class Monitor(logging.Handler):
    """Shows the library's notes, and epochs as a bar on a terminal or as plain lines elsewhere."""

    def __init__(self, real_stdout: Callable[[], AbstractContextManager[object]]) -> None:
        super().__init__()
        self.real_stdout = real_stdout
        self.console = _console(stderr=True)
        self.bar = progress.Progress(
            progress.BarColumn(bar_width=20),
            progress.TextColumn("{task.description}", markup=False),
            console=self.console,
            transient=True,
            redirect_stdout=False,
        )
        self.row = self.bar.add_task("", total=1)
        self.first: Epoch | None = None
        self.shown_at = -math.inf

    def emit(self, record: logging.LogRecord) -> None:
        self.console.print(record.getMessage(), soft_wrap=True)

    def __call__(self, epoch: Epoch) -> None:
        self.first = self.first or epoch
        live = self.console.is_terminal
        if monotonic() - self.shown_at < (0.1 if live else SECONDS_BETWEEN_LINES):
            return
        self.shown_at = monotonic()
        words = [f"{epoch.progress:4.0%}", f"epoch {epoch.epoch}", f"best {number(epoch.best)}"]
        if epoch.temperature is not None:
            words.append(f"T {epoch.temperature:.3g}")
        if gained := epoch.progress - self.first.progress:
            left = (epoch.seconds - self.first.seconds) / gained * (1 - epoch.progress)
            words.append(f"{left:.0f} s left")
        if live:
            self.bar.update(self.row, completed=epoch.progress, description="  ".join(words))
            self.bar.start()
        else:
            self.console.print("  ".join(words))

    def remove_bar(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()


@contextmanager
def monitoring() -> Iterator[Monitor]:
    """What a user's task prints, also in C or in a worker, must stay out of the results."""
    stdout, logger = sys.stdout, logging.getLogger("evo")
    stdout.flush()
    with _stdout_to(sys.stderr, 2) as descriptor:
        monitor = Monitor(partial(_stdout_to, stdout, descriptor))
        logger.setLevel(logging.INFO)
        logger.addHandler(monitor)
        try:
            yield monitor
        finally:
            logger.removeHandler(monitor)
            monitor.remove_bar()


@contextmanager
def _stdout_to(stream: TextIO, descriptor: int) -> Iterator[int]:
    """Yields a descriptor of where standard output went before."""
    original = os.dup(1)
    os.dup2(descriptor, 1)
    try:
        with redirect_stdout(stream):
            yield original
    finally:
        os.dup2(original, 1)
        os.close(original)
