"""Run a job of the API, and print whatever kind of result it gives."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import singledispatch
from pathlib import Path
from typing import Any

from typer import Exit

from evo.api import BalanceResult, MiningResult, Run, SearchResult, StudyResult
from evo.cli.loading import load_charts
from evo.cli.output import Monitor, monitoring, print_findings, print_outcome
from evo.flags import CODE_OPTIONS
from evo.reports.document import Report
from evo.reports.runs import ReportListener
from evo.support.folders import task_flags
from evo.support.shell import evo_command
from evo.training.command import flag_words
from evo.training.settings import SELF
from evo.training.tally import Epoch


class _RunPrinter(ReportListener):
    """Shows a run's epochs, and then its findings without waiting for its charts."""

    def __init__(self, monitor: Monitor, *, json: bool) -> None:
        self.monitor, self.json, self.has_printed = monitor, json, False

    def __call__(self, epoch: Epoch) -> None:
        self.monitor(epoch)

    def on_report(self, report: Report) -> None:
        self.monitor.remove_bar()
        if not self.json:
            # A closed pipe, as after `| head`, must not cost the run its report. Rich exits on one.
            with self.monitor.real_stdout(), suppress(BrokenPipeError, SystemExit):
                print_findings(report)
                sys.stdout.flush()
            self.has_printed = True
        load_charts()


def run_and_print(
    start: Callable[..., Any],
    subject: object,
    given: dict[str, Any],
    json: bool,
    *,
    has_epochs: bool = False,
) -> None:
    with monitoring() as monitor:
        printer = _RunPrinter(monitor, json=json)
        result = start(subject, **given | ({"callbacks": [printer]} if has_epochs else {}))
    if printer.has_printed:
        print(f"Report: {result.folder.report}")
    else:
        print_outcome(result.report, *_described(result), json=json)
    if isinstance(result, Run) and not json:
        verb = "compare" if result.has_tree_baseline else "evaluate"
        rivals = [rival for rival in given.get("opponent") or () if rival != SELF]
        flags = [word for rival in rivals for word in ("--opponent", rival)]
        flags += task_flags(result.policy.task.name)
        options = result.policy.task.options
        flags += flag_words(verb, {name: options.get(name) for name in CODE_OPTIONS})
        print(f"Next:   {evo_command(verb, result.path, *flags)}")
    if isinstance(result, BalanceResult) and result.failed:
        raise Exit(1)


def _named_parameters(run: Run) -> dict[str, object]:
    return {"parameters": run.result.parameters} if run.result.parameters else {}


@singledispatch
def _described(result: object) -> tuple[Path, dict[str, object]]:
    """The report's page, and the figures for --json."""
    raise NotImplementedError


@_described.register
def _(run: Run) -> tuple[Path, dict[str, object]]:
    figures: dict[str, object] = {"run": run.path, "policy": run.folder.policy}
    kept = {"steps", "seconds", "epochs", "failed", "elo", "against", "race"}
    figures |= run.result.model_dump(include=kept)
    figures |= _named_parameters(run)
    return run.folder.report, figures | {"test": {**run.test.as_json(), **run.result.metrics}}


@_described.register
def _(found: SearchResult) -> tuple[Path, dict[str, object]]:
    return found.path / "report.html", {
        "best": found.best,
        "trials": len(found.trials),
        "study": found.path / "optuna.db",
        "command": found.command,
        "run": found.winner.path,
        "test": found.winner.test.as_json(),
        **_named_parameters(found.winner),
    }


@_described.register
def _(study: StudyResult) -> tuple[Path, dict[str, object]]:
    pairs = [{"task": task, **asdict(pair)} for task, own in study.pairs.items() for pair in own]
    overall = [asdict(pair) for pair in study.overall]
    return study.path, {"pairs": pairs, "overall": overall, "aggregates": study.aggregates}


@_described.register
def _(mined: MiningResult) -> tuple[Path, dict[str, object]]:
    lineups = [entry._asdict() for entry in mined.lineups]
    return mined.path, {
        "run": mined.path.parent,
        "lineups": lineups,
        "best_reply": mined.best_reply,
        "fights": mined.fights,
    }


@_described.register
def _(rated: BalanceResult) -> tuple[Path, dict[str, object]]:
    units = [unit._asdict() for unit in rated.units]
    figures = {name: own for name, own in vars(rated).items() if name not in ("path", "report")}
    return rated.path, figures | {"units": units}
