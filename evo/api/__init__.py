"""The Python API. Every name here is also an attribute of `evo`."""

from evo.api.catalog import describe_tasks
from evo.api.players import Evaluation, evaluate, load
from evo.api.runs import Run, anneal, report, resume
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.training.loop import Epoch

__all__ = [
    "Epoch",
    "Evaluation",
    "InputError",
    "Policy",
    "Run",
    "anneal",
    "describe_tasks",
    "evaluate",
    "load",
    "report",
    "resume",
]
