"""The commands that train many runs."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import evo
from evo import flags
from evo.cli.parsing import keywords, taking
from evo.flags import Json, TaskName


@taking(*flags.OF_TRAINING["search"])
def search(task: TaskName, json: Json = False, **given: Any) -> None:
    """Search for good hyperparameters. The budget is that of one trial."""
    from evo.cli.results import run_and_print

    run_and_print(evo.search, task, keywords(given), json)


def study(
    plan: Annotated[
        str,
        Argument(
            help="A TOML file, or dino-paper, cooling, bias, lineup-search, "
            "battler-thesis, pokemon or tank-general."
        ),
    ],
    out: Annotated[Path | None, Option(help="A new folder, or this study's to go on.")] = None,
    normalize: flags.Normalize = None,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    device: flags.Device = None,
    json: Json = False,
) -> None:
    """Train several methods over several seeds, and compare them."""
    from evo.cli.results import run_and_print

    given = {"out": out, "normalize": normalize, "jobs": jobs, "cluster": cluster, "device": device}
    run_and_print(evo.study, plan, given, json)


COMMANDS = (search, study)
