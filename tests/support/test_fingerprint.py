import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from evo.support.fingerprint import differ, fingerprint

IMPORTS = "import dataclasses, functools, types, numba, numpy as np, pandas as pd\n"
EDITS = {
    "dict": "C = dict(a=N)\ndef task(x): return C['a']",
    "list": "C = [[0, N]]\ndef task(x): return C[0][1]",
    "class attribute": "class C: a = [N]\ndef task(x): return C.a[0]",
    "static method": "class task:\n @staticmethod\n def f(): return N",
    "class method": "class task:\n @classmethod\n def f(cls): return N",
    "property": "class task:\n @property\n def f(self): return N",
    "cached property": "class task:\n @functools.cached_property\n def f(self): return N",
    "base class": "class Base:\n def f(self): return N\nclass task(Base): pass",
    "object": "class C: pass\nc = C(); c.a = N\ndef task(x): return c.a",
    "slots": "class C: __slots__ = ['a']\nc = C(); c.a = N\ndef task(x): return c.a",
    "dataclass": "@dataclasses.dataclass\nclass C: a: int = N\ndef task(x): return C().a",
    "namespace": "c = types.SimpleNamespace(a=N)\ndef task(x): return c.a",
    "bound method": "class C:\n def f(self, x): return self.a\nc = C(); c.a = N; task = c.f",
    "cached helper": "@functools.cache\ndef f(): return N\ndef task(x): return f()",
    "vectorized helper": "@np.vectorize\ndef f(x): return N\ndef task(x): return f(x)",
    "ufunc": "@numba.vectorize\ndef f(x): return N\ndef task(x): return f(x)",
    "table of helpers": "H = {'f': lambda: N}\ndef task(x): return H['f']()",
    "data frame": "D = pd.DataFrame({'a': [0] * 99 + [N] + [0] * 99})\ndef task(x): return D.a",
    "default": "def task(x, c={'a': N}): return c['a']",
}
BUSY = """
import random
CALLS, CACHE, COUNT, DICE = [], {}, 0, random.Random()
class Tally: total = 0
class Model:
    def __init__(self): self.calls, self.seen = 0, set("abc")
    def rate(self, x):
        self.calls += 1
        self.seen.add(x)
MODEL = Model()
def task(x):
    global COUNT
    CALLS.append(x); COUNT += 1; CACHE[x] = DICE.random(); Tally.total += 1
    MODEL.rate(x)
"""


def defined(source):
    scope = {"__name__": "notebook"}
    exec(IMPORTS + source, scope)
    return scope["task"]


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_an_edit_changes_the_fingerprint(source):
    one, same, other = (fingerprint(defined(re.sub(r"\bN\b", n, source))) for n in "112")
    assert one == same != other


def test_logs_caches_and_generators_do_not():
    task = defined(BUSY)
    before = fingerprint(task)
    task(1)
    assert fingerprint(task) == before == fingerprint(defined("# A comment\n" + BUSY))


def test_annotations_do_not_expose_the_logs_of_a_class():
    task = defined("class task:\n log: list = []\n def step(self): task.log.append(1)")
    before = fingerprint(task)
    task().step()
    assert task.__annotations__ == {"log": list}
    assert fingerprint(task) == before


def test_those_of_another_python_prove_no_edit():
    present = fingerprint(defined("def task(x): return 1"))
    assert differ(fingerprint(defined("def task(x): return 2")), present)
    assert not any(differ(mark + "0" * 24, present) for mark in ("", "2-", "cpython-399-"))


def test_another_process_gets_the_same():
    script = "from evo.support.fingerprint import fingerprint; print(fingerprint(task))"
    source = BUSY + "    return x in {'a', 'b', 'c'}\n"
    done = subprocess.run([sys.executable, "-c", source + script], capture_output=True, text=True)
    assert done.stdout.strip() == fingerprint(defined(source))


def test_fingerprints_see_closures_arrays_and_partials():
    def scaled(factor):
        return lambda k: factor * k

    big, changed = np.zeros(5000), np.zeros(5000)
    changed[2500] = 1
    variants = [scaled(1), scaled(2), scaled(big), scaled(changed), partial(scaled(1), 3)]
    assert len({fingerprint(variant) for variant in variants}) == len(variants)
    assert fingerprint(scaled(1)) == fingerprint(scaled(1))
