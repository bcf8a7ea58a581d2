"""The report of one training run."""

from collections.abc import Iterator

import numpy as np

from evo.arrays import Floats
from evo.policies.policy import Policy
from evo.studies.reports.charts import boxplots, curves
from evo.studies.reports.document import Block, Report, Table
from evo.studies.summary import number, summarize
from evo.training.folder import Result, RunFolder
from evo.training.settings import Settings

_CURVES = ("epoch", "stage", "energy", "best", "temperature")


def champion_scores(result: Result) -> Floats:
    return np.array([score for score in result.scores if score is not None])


def run_report(folder: RunFolder) -> Report:
    settings, policy = folder.settings(), Policy.load(folder.policy)
    findings = ["This run is not finished, so its test seeds are still unplayed."]
    blocks: list[Block] = []
    if folder.result.exists():
        result = Result.load(folder.result)
        findings, blocks = list(_findings(result, policy)), list(_held_out(result))
    budget = ", ".join(f"{unit} {limit:,}" for unit, limit in settings.budget.limits.items())
    return Report(
        f"{settings.task.name}: {settings.method}",
        findings,
        [*blocks, *_training_curves(folder, settings)],
        {"Command": settings.command, "Seed": str(settings.seed), "Budget": budget},
    )


def _findings(result: Result, policy: Policy) -> Iterator[str]:
    yield f"Held-out score: {summarize(champion_scores(result))}."
    yield (
        f"Policy: {policy}, {len(policy.parameters):,} parameters. Training took "
        f"{result.epochs:,} epochs, {result.steps:,} steps and {result.seconds:.1f} s."
    )
    if result.failed:
        yield f"{result.failed:,} candidates scored NaN or infinity, and were ranked last."
    if lost := result.scores.count(None):
        yield f"{lost:,} test episodes scored NaN or infinity, and are left out of the mean."
    for name, mean in result.metrics.items():
        yield f"Mean {name}: {number(mean)}."


def _held_out(result: Result) -> Iterator[Block]:
    rivals = {name: np.array(scores) for name, scores in result.rivals.items()}
    samples = {"this run": champion_scores(result)} | rivals
    summaries = {name: summarize(scores) for name, scores in samples.items()}
    yield Table(
        "Held-out scores",
        ("Player", "Mean", "95% interval", "Deviation"),
        [(name, number(s.mean), s.interval, number(s.std)) for name, s in summaries.items()],
        "All play the same test seeds, which training and validation never saw.",
    )
    yield boxplots(samples, "Spread of the held-out scores")


def _training_curves(folder: RunFolder, settings: Settings) -> Iterator[Block]:
    rows = (tuple(row[name] for name in _CURVES) for row in folder.epochs())
    epochs, stages, energy, best, temperature = np.fromiter(rows, (float, len(_CURVES))).T
    if not len(epochs):
        return
    growths = epochs[1:][np.diff(stages) > 0].tolist()
    grown = " At the dotted line the network grows and the search starts anew." * bool(growths)
    yield curves(
        epochs,
        {"current point, training seeds": energy, "champion, validation seeds": best},
        "Energy",
        ("Epoch", f"Score ({settings.objective})"),
        marks=growths,
        note=f"Higher is better. Every epoch has new training seeds.{grown}",
    )
    if np.isfinite(temperature).any():
        names = ("Epoch", "Temperature")
        yield curves(epochs, {"": temperature}, "Temperature", names, marks=growths)
