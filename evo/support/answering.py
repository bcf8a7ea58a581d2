"""Make a Python function a program that answers JSON lines. It is run as `python -m`."""

import json
import os
import pickle
import random
import signal
import sys
import traceback
from base64 import b64decode
from numbers import Real
from reprlib import repr as short_repr
from typing import Any

import numpy as np


def serve() -> None:
    """The first line holds the import path, and a pickled call that gives the function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller ends it.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # What the function prints is no answer.
    import_path, pickled = json.loads(sys.stdin.readline())
    sys.path += [folder for folder in import_path if folder not in sys.path]
    function = pickle.loads(b64decode(pickled))()
    for line in sys.stdin:
        *arguments, seed = json.loads(line).values()
        # So that a seed gives one result, even if the function draws from these.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            answer = _as_text(function(*arguments, seed))
        except BaseException as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
            answer = json.dumps({"error": cause})
        answers.write(answer + "\n")


def _as_text(value: Any) -> str:
    is_number = isinstance(value, Real | np.bool_)
    return repr(float(value)) if is_number else " ".join(short_repr(value).split())


if __name__ == "__main__":
    serve()
