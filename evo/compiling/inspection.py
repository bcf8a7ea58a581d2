"""Read a kernel's optimized LLVM code for what did not become vector code."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from numba.core.controlflow import CFGraph

from evo.compiling.cache import Kernel
from evo.compiling.simd import LANE_WORD

_LIBRARY_MATH = (
    "a?(?:sin|cos|tan)h?|sincos|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow|cbrt|erfc?|[lt]?gamma"
    "|hypot|fmod|remainder|ldexp|frexp|nextafter"
)
_MATH_CALL = re.compile(rf"call .*@(?:llvm\.|numba_)?({_LIBRARY_MATH})f?(?:\.\w+)*\(|= (frem) ")
_OTHER_CALL = re.compile(r'call [^@\n]*@"?(?!llvm\.)\w')
_SCALAR_LOAD = re.compile(rf"%{LANE_WORD}[\w.]* = load [^<]")
_LABEL = r'"[^"]+"|[-\w.$]+'


class Vectorization(NamedTuple):
    """Of the loops over lanes."""

    is_scalar: bool
    """Whether one of them takes a lane at a time."""
    library_calls: list[str]
    """The C library's functions that they call, which take one number even in vector code."""
    inner_loops: list[tuple[str, int]]
    """The file and line of each loop of the user's that is left within a scalar one."""
    calls_helper: bool
    """Whether a scalar one calls a function that was not inlined."""


def vectorization_of(kernel: Kernel) -> Vectorization:
    """The kernel must have run."""
    # Unlike `inspect_llvm`, this also works for a kernel that came from disk.
    code = str(kernel.overloads[kernel.signatures[-1]].library._get_module_for_linking())
    functions = re.findall(r"^define .*?\n(.*?)^}", code, re.MULTILINE | re.DOTALL)
    loops = [loop for function in functions for loop in _loops(function)]
    scalar = "".join(whole for own, whole in loops if _SCALAR_LOAD.search(own))
    vector = "".join(own for own, _ in loops if "%wide.load" in own)
    calls = {name or "fmod" for name, _ in _MATH_CALL.findall(scalar + vector)}
    places = {
        (os.fsdecode(bytes.fromhex(file)), int(line))
        for node in set(re.findall(r"!llvm\.loop (!\d+)", scalar))
        for file, line in _places(code, node)
    }
    calls_helper = bool(_OTHER_CALL.search(_MATH_CALL.sub("", scalar)))
    return Vectorization(bool(scalar), sorted(calls), sorted(places), calls_helper)


def _loops(function: str) -> Iterator[tuple[str, str]]:
    """The code of each loop: without its inner loops, and with them."""
    _, *pieces = re.split(rf"^({_LABEL}):", function, flags=re.MULTILINE)
    blocks, graph = dict(zip(pieces[::2], pieces[1::2], strict=True)), CFGraph()
    if not blocks:
        return
    for label in blocks:
        graph.add_node(label)
    for label, block in blocks.items():
        for target in re.findall(rf"label %({_LABEL})", block):
            graph.add_edge(label, target)
    graph.set_entry_point(pieces[0])
    graph.process()
    bodies = [loop.body for loop in graph.loops().values()]
    for body in bodies:
        own = body.difference(*(inner for inner in bodies if inner < body))
        yield "".join(map(blocks.__getitem__, own)), "".join(map(blocks.__getitem__, body))


def _places(code: str, node: str) -> list[tuple[str, str]]:
    """What `unrolling.mark_loop` noted in a loop's metadata."""

    def content(name: str) -> str:
        return "".join(re.findall(rf"^{name} = (.*)", code, re.MULTILINE))

    notes = "".join(map(content, re.findall(r"!\d+", content(node))))
    return re.findall(r'"evo\.place", !"(\w*)", !"(\d+)"', notes)
