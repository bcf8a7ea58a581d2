"""The Python API. Every name here is also an attribute of `evo`."""

from evo.api.balancing import BalanceResult, balance
from evo.api.baselines import baseline
from evo.api.catalog import check, describe_tasks, setup
from evo.api.comparisons import Comparison, compare
from evo.api.exploits import Exploit, exploit
from evo.api.exports import export
from evo.api.functions import AskTell, Optimum, maximize, minimize
from evo.api.learners import Learned, learn
from evo.api.lineups import FightResult, MiningResult, fight, mine, resume_mining
from evo.api.players import Evaluation, evaluate, load
from evo.api.replays import Replay, watch
from evo.api.resuming import resume
from evo.api.runs import Run, anneal, evolve, report
from evo.api.searches import SearchResult, resume_search, search
from evo.api.studies import StudyResult, resume_study, study
from evo.arenas.functions import Function, function
from evo.errors import InputError
from evo.game import (
    Button,
    Decision,
    Game,
    Range,
    Scale,
    below,
    compiled,
    compiled_apart,
    uniform,
    write,
)
from evo.optimizers.base import Optimizer, Tuning
from evo.policies.policy import Policy
from evo.recording.shapes import Circle, Line, Rectangle, Text
from evo.studies.lineups.odds import Odds
from evo.training.tally import Epoch

__all__ = [
    "AskTell",
    "BalanceResult",
    "Button",
    "Circle",
    "Comparison",
    "Decision",
    "Epoch",
    "Evaluation",
    "Exploit",
    "FightResult",
    "Function",
    "Game",
    "InputError",
    "Learned",
    "Line",
    "MiningResult",
    "Odds",
    "Optimizer",
    "Optimum",
    "Policy",
    "Range",
    "Rectangle",
    "Replay",
    "Run",
    "Scale",
    "SearchResult",
    "StudyResult",
    "Text",
    "Tuning",
    "anneal",
    "balance",
    "baseline",
    "below",
    "check",
    "compare",
    "compiled",
    "compiled_apart",
    "describe_tasks",
    "evaluate",
    "evolve",
    "exploit",
    "export",
    "fight",
    "function",
    "learn",
    "load",
    "maximize",
    "mine",
    "minimize",
    "report",
    "resume",
    "resume_mining",
    "resume_search",
    "resume_study",
    "search",
    "setup",
    "study",
    "uniform",
    "watch",
    "write",
]
