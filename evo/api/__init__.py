"""The Python API. Every name here is also an attribute of `evo`."""

from evo.api.catalog import check, describe_tasks
from evo.api.functions import AskTell, Optimum, maximize, minimize
from evo.api.players import Evaluation, evaluate, load
from evo.api.runs import Run, anneal, evolve, report, resume
from evo.api.searches import SearchResult, resume_search, search
from evo.errors import InputError
from evo.function_task import Function, function
from evo.game import Decision, Game, Scale, below, compiled, uniform, write
from evo.policies.policy import Policy
from evo.training.loop import Epoch

__all__ = [
    "AskTell",
    "Decision",
    "Epoch",
    "Evaluation",
    "Function",
    "Game",
    "InputError",
    "Optimum",
    "Policy",
    "Run",
    "Scale",
    "SearchResult",
    "anneal",
    "below",
    "check",
    "compiled",
    "describe_tasks",
    "evaluate",
    "evolve",
    "function",
    "load",
    "maximize",
    "minimize",
    "report",
    "resume",
    "resume_search",
    "search",
    "uniform",
    "write",
]
