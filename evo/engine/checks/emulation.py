"""States and tables in a form on which a game's rules run as plain Python, which names lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Fields:
    """A record's fields as attributes. On NumPy's own, a field named `round` is a method."""

    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return as_python(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = np.asarray(value).astype(self._record.dtype[name].base)

    def __setitem__(self, everything: object, source: _Fields) -> None:
        for name in self._record.dtype.names:
            self._record[name] = source._record[name]


class _Entries(np.ndarray[Any, Any]):
    """An array whose entries come in the form that compiled code sees."""

    def __getitem__(self, index: Any) -> Any:
        return as_python(super().__getitem__(index))


def as_python(value: Any) -> Any:
    """A state or tables in the form that compiled code sees."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(as_python, value))
    if isinstance(value, np.void):
        return _Fields(value)
    if isinstance(value, np.ndarray) and (value.dtype.names or _is_narrow(value)):
        return value.view(_Entries)
    return int(value) if isinstance(value, np.integer) and _is_narrow(value) else value


def _is_narrow(value: NDArray[Any] | np.integer[Any]) -> bool:
    """Compiled code widens small whole numbers before it computes, where NumPy would overflow."""
    return value.dtype.kind in "iu" and value.itemsize < 4
