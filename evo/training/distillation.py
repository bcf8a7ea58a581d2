"""Fit decision trees to a player's choices."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evo.policies.parts import Tree
from evo.policies.policy import Policy
from evo.policies.trees import Node, Split, flatten, simplified
from evo.problems.definition import TaskDefinition
from evo.problems.families import TreeTask
from evo.support.seeds import Purpose, episode_seeds

MOST_EPISODES = 2000


def distill(teacher: Policy, student: TreeTask, definition: TaskDefinition, seed: int) -> Policy:
    interface, seeds = (
        definition.arena.interface,
        episode_seeds(Purpose.TRAINING, seed, MOST_EPISODES),
    )
    decision_log = definition.arena.record(teacher, seeds, definition.context)
    parameters: list[float] = []
    for decision, tree in student.parts.items():
        columns = [interface.observations.index(name) for name in tree.observations]
        rows = decision_log.decisions == list(definition.arena.decisions).index(decision)
        seen = np.nan_to_num(decision_log.seen[rows][:, columns])
        answers = decision_log.outputs[rows] if tree.output_leaves else decision_log.actions[rows]
        root: Node = tree.actions[0]
        if len(seen):
            kind = DecisionTreeRegressor if tree.output_leaves else DecisionTreeClassifier
            model = kind(max_depth=tree.depth, random_state=0).fit(seen, answers)
            root = simplified(_node(model, 0, tree, interface.actions))
        parameters += flatten(root, tree)
    return student.policy(np.array(parameters))


def _node(model: Any, index: int, tree: Tree, actions: tuple[str, ...]) -> Node:
    fitted = model.tree_
    if fitted.children_left[index] < 0:
        values = fitted.value[index].ravel()
        if tree.output_leaves:
            return tuple(values.tolist())
        return actions[int(model.classes_[values.argmax()])]
    children = (fitted.children_left[index], fitted.children_right[index])
    low, high = (_node(model, child, tree, actions) for child in children)
    return Split(
        tree.observations[fitted.feature[index]], float(fitted.threshold[index]), low, high
    )
