"""What a built-in task needs beside its rules, which are written with `evo.game`.

Games import these names from here, so that the core is free to change behind them.
"""

from evo.arenas.base import Arena, RealArena
from evo.arenas.compiled import CompiledArena
from evo.arenas.rendering import renderer_for
from evo.arenas.scores import Context, Scores
from evo.arenas.stepping import Agent
from evo.card.arguments import Fixed, Output
from evo.card.launching import launch
from evo.compiling.cache import Kernel, compile_by, kernel
from evo.compiling.simd import claim
from evo.exporting import Export, javascript_declarations
from evo.optimizers.spaces import Discrete
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.policies.compiled.actor import raw_outputs
from evo.policies.interface import Interface
from evo.policies.parts import Input, Network, Part, Point, Script
from evo.policies.policy import Policy, TaskId
from evo.policies.trees import Node, Split, tree_from
from evo.problems.definition import COMPUTED_INPUTS, PLAIN_INPUTS, TaskDefinition
from evo.problems.families import FAMILIES, Architecture, NetworkTask
from evo.problems.learning import Layer, LearnerSpec
from evo.problems.task import Task
from evo.recording.clips import Clip, Frames, Passage, Renderer, seated_result
from evo.recording.trajectories import Trajectory
from evo.training.configuring import configure
from evo.training.folder import policy_at
from evo.training.runner import epochs_of, training_for

__all__ = [
    "COMPUTED_INPUTS",
    "FAMILIES",
    "PLAIN_INPUTS",
    "Agent",
    "Architecture",
    "Arena",
    "Clip",
    "CompiledArena",
    "Context",
    "Discrete",
    "Export",
    "Fixed",
    "Frames",
    "Input",
    "Interface",
    "Kernel",
    "Layer",
    "LearnerSpec",
    "Network",
    "NetworkTask",
    "Node",
    "Output",
    "Part",
    "Passage",
    "Pickled",
    "Point",
    "Policy",
    "RealArena",
    "Renderer",
    "Scores",
    "Script",
    "Split",
    "Task",
    "TaskDefinition",
    "TaskId",
    "Trajectory",
    "Workers",
    "claim",
    "compile_by",
    "configure",
    "epochs_of",
    "javascript_declarations",
    "kernel",
    "launch",
    "policy_at",
    "raw_outputs",
    "renderer_for",
    "seated_result",
    "training_for",
    "tree_from",
]
