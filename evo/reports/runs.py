"""The report of one training run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from evo.arenas.scores import against_text
from evo.policies import trees
from evo.policies.parts import Point, Tree
from evo.policies.policy import Policy
from evo.reports.charts import boxplots, curves
from evo.reports.document import Block, Data, Report, Table, Verbatim
from evo.reports.races import race_findings, race_table, warnings
from evo.reports.summary import (
    cut_text,
    figures_text,
    number,
    parameters_text,
    summarize,
    summary_table,
)
from evo.support.arrays import Floats
from evo.support.seeds import Purpose, episode_seeds
from evo.training.folder import RunFolder
from evo.training.result import Result
from evo.training.settings import Settings

SHOWN_ENTRIES = 20
_CURVES = ("epoch", "stage", "energy", "best", "temperature")


class ReportListener(ABC):
    """A training callback that also gets the run's report, before its charts are drawn."""

    @abstractmethod
    def on_report(self, report: Report) -> None: ...


def champion_scores(result: Result) -> Floats:
    return np.array([float(score) for score in result.scores if score is not None])


def run_report(folder: RunFolder) -> Report:
    settings, policy = folder.settings(), Policy.load(folder.policy)
    findings = ["This run is not finished, so its test seeds are still unplayed."]
    blocks: list[Block] = []
    data = []
    if folder.result.exists():
        result = Result.load(folder.result)
        findings = list(_findings(result, policy, settings.objective))
        blocks = list(_held_out(result, settings.method))
        seeds = episode_seeds(Purpose.TEST, settings.seed, len(result.scores)).tolist()
        data = [Data("scores", ("seed", "score"), lambda: zip(seeds, result.scores, strict=True))]
    budget = ", ".join(f"{unit} {limit:,}" for unit, limit in settings.budget.limits.items())
    return Report(
        f"{settings.task.name}: {settings.method}",
        findings,
        [*blocks, *_rules(policy), *training_curves(folder, settings)],
        {"Command": settings.command, "Seed": str(settings.seed), "Budget": budget},
        data,
        {
            "Watch it play": folder.replay.name,
            "The policy": folder.policy.name,
            "The epochs": folder.history.name,
        },
    )


def _findings(result: Result, policy: Policy, objective: str) -> Iterator[str]:
    summary = summarize(champion_scores(result), result.distinct)
    yield from warnings(result, champion_scores(result), objective)
    is_point = any(isinstance(part, Point) for part in policy.parts.values())
    against, cut = against_text(result.opponents), cut_text(result.metrics)
    yield (
        f"The best that was found scores {summary}{cut}."
        if is_point
        else f"In new games{against}, the trained player scores {summary}{cut}."
    )
    epochs = f"{result.epochs:,} epoch{'s' * (result.epochs != 1)}"
    yield (
        f"Policy: {policy}, {len(policy.parameters):,} parameters. Training took "
        f"{epochs}, {result.steps:,} steps and {result.seconds:.1f} s."
    )
    if result.race:
        yield from race_findings(result.race)
    if result.parameters:
        yield f"Best: {parameters_text(result.parameters)}"
    elif is_point:
        names, entries = policy.interface.actions, policy.parameters[:SHOWN_ENTRIES]
        shown = ", ".join(names[int(entry)] if names else f"{entry:.6g}" for entry in entries)
        yield f"Best: {shown}{', ...' * (len(policy.parameters) > SHOWN_ENTRIES)}"
    if result.failed:
        yield f"{result.failed:,} candidates scored NaN or infinity, and were ranked last."
    if lost := result.scores.count(None):
        yield f"{lost:,} test episodes scored NaN or infinity, and are left out of the mean."
    if result.metrics:
        yield f"Held-out {figures_text(result.metrics)}."
    for name, own in result.against.items():
        yield (
            f"Against {name}: score {number(own.score, 2 * own.error)} "
            f"(standard error {own.error:.2g}), {own.win_rate:.1%} wins."
        )
    if result.opening and len(result.against) > 1:
        yield (
            f"The game has no luck. Varied openings, as against past selves, are up to "
            f"{result.opening} random moves."
        )
    if result.remark:
        yield result.remark


def _held_out(result: Result, method: str) -> Iterator[Block]:
    rivals = {name: np.array(scores) for name, scores in result.rivals.items()}
    samples = {"this run": champion_scores(result)} | rivals
    note = "All play the same test seeds, which training and validation never saw."
    yield summary_table("Held-out scores", samples, note, result.distinct)
    if np.isfinite(samples["this run"]).all():
        yield boxplots(samples, "Spread of the held-out scores")
    if result.race:
        yield race_table(result.race, method)
    if result.elo:
        rows = [(name, f"{rating:.0f}") for name, rating in result.elo.items()]
        note = "From games of each player against each other one. The first has the rating 0."
        yield Table("Elo ratings", ("Player", "Elo"), rows, note)
        ratings = np.array([own for name, own in result.elo.items() if name.startswith("snapshot")])
        numbers = np.arange(1.0, len(ratings) + 1)
        yield curves(numbers, {"": ratings}, "Elo over the training", ("Snapshot", "Elo"))


def _rules(policy: Policy) -> Iterator[Block]:
    def action(leaf: trees.Leaf) -> str:
        controls = policy.interface.controls
        if isinstance(leaf, str) or controls is None:
            return str(leaf)
        values = controls.decode(np.array([leaf], np.float32))[0]
        if controls.choices:
            return np.array2string(values)
        named = zip(policy.interface.actions, values.flat, strict=True)
        return ", ".join(f"{name}={value:.3g}" for name, value in named)

    for decision, (part, parameters) in policy.pieces().items():
        if isinstance(part, Tree):
            lines = list(trees.rules(trees.unflatten(part, parameters), action))
            note = f"Where that is illegal, it takes the first legal of {', '.join(part.actions)}."
            title = "Rules" if len(policy.parts) == 1 else f"Rules for {decision}"
            yield Verbatim(title, lines, note * (not part.output_leaves))


def training_curves(folder: RunFolder, settings: Settings, prefix: str = "") -> Iterator[Block]:
    rows = (tuple(row[name] for name in _CURVES) for row in folder.epochs())
    epochs, stages, energy, best, temperature = np.fromiter(rows, (float, len(_CURVES))).T
    if not len(epochs):
        return
    growths = epochs[1:][np.diff(stages) > 0].tolist()
    grown = f" At a dotted line a new {'heat' if settings.raced else 'stage'} begins." * bool(
        growths
    )
    yield curves(
        epochs,
        {"current point, training seeds": energy, "champion, validation seeds": best},
        f"{prefix}Energy",
        ("Epoch", f"Score ({settings.objective})"),
        marks=growths,
        note=f"Higher is better. Every epoch has new training seeds.{grown}",
    )
    if np.isfinite(temperature).any():
        names = ("Epoch", "Temperature")
        yield curves(epochs, {"": temperature}, f"{prefix}Temperature", names, marks=growths)
