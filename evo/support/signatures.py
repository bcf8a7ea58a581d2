"""The parameters of a function whose annotations may name what only a type checker imports."""

import inspect
from annotationlib import Format
from collections.abc import Callable


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    return inspect.signature(function, annotation_format=Format.FORWARDREF)
