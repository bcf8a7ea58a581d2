"""Go on with whatever a folder holds."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from evo.api.balancing import resume_balance
from evo.api.lineups import resume_mining
from evo.api.runs import resume_run
from evo.api.searches import resume_search
from evo.api.studies import coded_studies, resume_study
from evo.errors import InputError
from evo.flags import CODE_OPTIONS
from evo.studies.experiments.plan import Study
from evo.studies.lineups.balance import Balancing
from evo.studies.lineups.mining_plan import Mining
from evo.studies.search.records import Search
from evo.support.jobs import Plan
from evo.support.signatures import signature_of
from evo.training.folder import RunFolder
from evo.training.settings import Budget

_JOBS: dict[type[Plan], Callable[..., Any]] = {
    Search: resume_search,
    Study: resume_study,
    Mining: resume_mining,
    Balancing: resume_balance,
}


def resume(run: str | PathLike[str], **given: Any) -> Any:
    """Go on with a stopped run, search, study, mining or balance, and return what it would have.

    With `epochs`, `steps` or `time`, a run trains for that much more. Saved files hold no code, so
    your own `task`, `fight`, `method` or `schedule` has to be given again.
    """
    path = Path(run)
    go_on = None if RunFolder(path).config.exists() else _resumer_of_job(path)
    if go_on is None:
        options = {
            name: given.pop(name) for name in (*CODE_OPTIONS, "fight_timeout") if name in given
        }
        return resume_run(path, **given, options=options)
    if given.keys() & Budget.model_fields:
        raise InputError("Only a training run can be extended. Resume this without a budget.")
    taken = signature_of(go_on).parameters
    if any(own.kind == own.VAR_KEYWORD for own in taken.values()):
        return go_on(path, **given)
    return go_on(path, **{name: value for name, value in given.items() if name in taken})


def _resumer_of_job(path: Path) -> Callable[..., Any] | None:
    for kind, go_on in _JOBS.items():
        if kind.is_in(path):
            return go_on
    return resume_study if any(kind.is_in(path) for kind in coded_studies().values()) else None
