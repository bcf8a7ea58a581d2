"""A blueprint as an ONNX model that takes a batch of observations."""

import json
from itertools import accumulate, count
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evo.exporting.blueprint import Blueprint
from evo.support.extras import needing_extra

with needing_extra("onnx"):
    from onnx import TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 18, 8
SEEN, LEGAL, MEMORY = "observation", "legal", "memory"
_ACTIVATIONS = {"tanh": "Tanh", "relu": "Relu", "sigmoid": "Sigmoid"}


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._names = (f"v{number}" for number in count())

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a value's name, or a constant of whole numbers, reals or flags."""
        names = [own if isinstance(own, str) else self.constant(own) for own in inputs]
        output = attributes.pop("output", None) or next(self._names)
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, values: ArrayLike, name: str = "") -> str:
        array, name = np.asarray(values), name or next(self._names)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def slice(self, values: str, start: int, end: int, axis: int = 1) -> str:
        return self("Slice", values, [start], [end], [axis])

    def highest(self, ratings: str) -> str:
        return self("ArgMax", ratings, axis=1, keepdims=0)


def onnx_model(plan: Blueprint, needs_legal: bool) -> bytes:
    graph, describe = _Graph(), helper.make_tensor_value_info
    inputs = [describe(SEEN, TensorProto.FLOAT, ["batch", len(plan["observations"])])]
    outputs, controls, memory = [], plan["controls"], plan["memory"]
    if memory:
        inputs.append(describe(MEMORY, TensorProto.FLOAT, ["batch", memory]))
    if not controls:
        inputs.append(describe(LEGAL, TensorProto.BOOL, ["rows", len(plan["actions"])]))
        # A constant of an input's name is its default. Few runtimes take ONNX's optional type.
        if not needs_legal:
            graph.constant([[True] * len(plan["actions"])], LEGAL)
    for part in plan["decisions"]:
        ratings = _network(graph, part) if part["kind"] == "mlp" else _looked_up(graph, part)
        next_memory = MEMORY
        if "memory" in part:
            ratings, next_memory = _remember(graph, ratings, part, plan)
        ratings = graph("Flatten", ratings)
        suffix = "" if len(plan["decisions"]) == 1 else f"_{part['name']}"
        name = f"action{suffix}"
        if controls:
            graph(
                "Reshape",
                _controls(graph, ratings, controls),
                [-1, *controls["shape"]],
                output=name,
            )
            outputs.append(describe(name, TensorProto.FLOAT, ["batch", *controls["shape"]]))
        else:
            graph(
                "Add",
                _best(graph, ratings, part["actions"]),
                plan["first_action"],
                output=name,
            )
            outputs.append(describe(name, TensorProto.INT64, ["batch"]))
        if memory:
            name = graph("Identity", next_memory, output=f"next_memory{suffix}")
            outputs.append(describe(name, TensorProto.FLOAT, ["batch", memory]))
    listing = (f"{at}. {name}: {meaning}" for at, (name, meaning) in enumerate(plan["inputs"]))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "policy", inputs, outputs, graph.constants),
        producer_name="evo",
        doc_string="\n".join([*plan["notes"], *listing]),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    names = {key: json.dumps(plan[key]) for key in ("task", "observations", "inputs", "actions")}
    helper.set_model_props(model, names)
    return bytes(model.SerializeToString())


def _network(graph: _Graph, part: Blueprint) -> str:
    """[batch, row, output]"""
    units = graph("Gather", SEEN, part["rows"], axis=1)
    units = graph("Mul", graph("Sub", units, part["centers"]), part["gains"])
    if "memory" in part:
        places = [list(range(*part["memory"]))] * len(part["rows"])
        units = graph("Concat", units, graph("Gather", MEMORY, places, axis=1), axis=2)
    for depth, layer in enumerate(part["layers"]):
        units = graph(_ACTIVATIONS[part["activation"]], units) if depth else units
        units = graph(
            "Add", graph("MatMul", units, np.transpose(layer["weights"])), layer["biases"]
        )
    return units


def _remember(graph: _Graph, outputs: str, part: Blueprint, plan: Blueprint) -> tuple[str, str]:
    """A recurrent network's ratings, and the whole memory after its decision."""
    (start, end), width = part["memory"], len(part["layers"][-1]["biases"])
    rated = width - (end - start)
    ratings = graph.slice(outputs, 0, rated, axis=2)
    offers = graph("Tanh", graph.slice(outputs, rated, width, axis=2))
    if len(part["rows"]) == 1:
        own = graph("Flatten", offers)
    else:
        legal = graph.constant([[True] * len(plan["actions"])]) if plan["controls"] else LEGAL
        best, has_any = _best_place(graph, graph("Flatten", ratings), part["actions"], legal)
        own = graph("GatherND", offers, graph("Unsqueeze", best, [1]), batch_dims=1)
        own = graph("Where", graph("Unsqueeze", has_any, [1]), own, graph.slice(MEMORY, start, end))
    before = [graph.slice(MEMORY, 0, start)] if start else []
    after = [graph.slice(MEMORY, end, plan["memory"])] if end < plan["memory"] else []
    return ratings, graph("Concat", *before, own, *after, axis=1)


def _looked_up(graph: _Graph, part: Blueprint) -> str:
    row = graph("Expand", [0], graph("Concat", graph("Shape", SEEN, end=1), [1], axis=0))
    if part["kind"] == "tree":
        for _ in range(len(part["inputs"]).bit_length()):
            value = graph("GatherElements", SEEN, graph("Gather", part["inputs"], row), axis=1)
            is_above = graph("Greater", value, graph("Gather", part["thresholds"], row))
            row = graph("Add", graph("Mul", row, 2), graph("Where", is_above, 2, 1))
        row = graph("Sub", row, len(part["inputs"]))
    elif counts := part["counts"]:
        values = graph("Max", graph("Gather", SEEN, part["inputs"], axis=1), 0.0)
        states = graph("Cast", graph("Min", values, np.subtract(counts, 1.0)), to=TensorProto.INT64)
        strides = list(accumulate(counts[:0:-1], mul, initial=1))[::-1]
        row = graph("ReduceSum", graph("Mul", states, strides), [1])
    return graph("Gather", part["ratings"], row)


def _best_place(graph: _Graph, ratings: str, actions: list[int], legal: str) -> tuple[str, str]:
    """The place of the best legal one among `actions`, and whether there is one."""
    own = graph("Gather", legal, actions, axis=1)
    has_any = graph("ReduceMax", graph("Cast", own, to=TensorProto.FLOAT), [1], keepdims=0)
    return graph.highest(graph("Where", own, ratings, -np.inf)), graph("Greater", has_any, 0.0)


def _best(graph: _Graph, ratings: str, actions: list[int]) -> str:
    best, has_any = _best_place(graph, ratings, actions, LEGAL)
    first_legal = graph.highest(graph("Cast", LEGAL, to=TensorProto.FLOAT))
    return graph("Where", has_any, graph("Gather", actions, best), first_legal)


def _controls(graph: _Graph, ratings: str, controls: Blueprint) -> str:
    columns, start = [], 0
    for choice in controls["choices"]:
        own = graph.slice(ratings, start, start + choice["count"])
        number = graph("Add", graph("ArgMax", own, axis=1), choice["first"])
        columns.append(graph("Cast", number, to=TensorProto.FLOAT))
        start += choice["count"]
    for place, (low, high) in enumerate(controls["ranges"]):
        value = graph("Gather", ratings, [start + place], axis=1)
        if place in controls["buttons"]:
            value = graph("Where", graph("Greater", value, 0.0), high, low)
        elif low is not None and high is not None:
            value = graph(
                "Add", graph("Mul", graph("Tanh", value), (high - low) / 2), (high + low) / 2
            )
        limits = (-np.inf if low is None else low, np.inf if high is None else high)
        columns.append(graph("Clip", value, *limits))
    return graph("Concat", *columns, axis=1)
