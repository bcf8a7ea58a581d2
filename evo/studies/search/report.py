"""The report of a search."""

from collections.abc import Iterator, Mapping

from evo.reports.charts import bars
from evo.reports.document import Block, Data, Report, Table, Verbatim
from evo.reports.summary import Summary, number, parameters_text
from evo.studies.search.optuna_study import importances
from evo.studies.search.records import Search
from evo.studies.search.space import grid_size
from evo.training.command import flag_text


def search_report(
    search: Search, winner: Summary, winner_command: str, parameters: Mapping[str, object]
) -> Report:
    best = search.done[search.ranking()[0]]
    chosen = ", ".join(f"{name} {flag_text(value)}" for name, value in best.settings.items())
    ties = sum(trial.scores[-1:] == best.scores[-1:] for trial in search.done) - 1
    findings = [
        f"The best of {len(search.done)} trials scores {winner}, trained on a new seed.",
        f"It has {chosen}." + f" Another {ties} scored the same." * bool(ties),
        f"Train it with: {winner_command}",
    ]
    if parameters:
        findings.insert(2, f"The function's best parameters: {parameters_text(parameters)}")
    if search.sampler == "grid" and search.trials < (size := grid_size(search.space)):
        findings.append(f"These are only the first {search.trials} of the grid's {size} points.")
    findings += dict.fromkeys(f"Some trials failed: {t.fault}" for t in search.done if t.fault)
    provenance = {"Command": search.command, "Seed": str(search.seed)}
    title = f"{search.task.name}: {search.sampler} search for {search.method}"
    links = {"The winner's run": "winner/report.html"}
    rows = [
        (
            index,
            own.state,
            *map(flag_text, map(own.settings.get, search.space)),
            own.steps,
            *own.scores[-1:],
        )
        for index, own in enumerate(search.done)
    ]
    data = Data("trials", ("trial", "state", *search.space, "steps", "score"), lambda: rows)
    return Report(title, findings, list(_blocks(search)), provenance, [data], links)


def _blocks(search: Search) -> Iterator[Block]:
    rows = []
    for index in search.ranking():
        trial = search.done[index]
        settings = [flag_text(trial.settings[name]) for name in search.space]
        score = number(trial.scores[-1]) if trial.scores else ""
        rows.append((str(index), trial.state, *settings, score, f"{trial.steps:,}"))
    yield Table(
        "Trials",
        ("Trial", "State", *search.space, "Validation score", "Steps"),
        rows,
        "Best first; fewer steps break a tie. These scores chose the winner, so they flatter it.",
        labels=2 + len(search.space),
    )
    if shares := importances(search):
        note = "The share of the variance in the complete trials' scores, by fANOVA."
        yield bars(shares, "Parameter importances", "Importance", note)
    else:
        note = "None can be given, since the complete trials do not differ in score."
        yield Verbatim("Parameter importances", (), note)
