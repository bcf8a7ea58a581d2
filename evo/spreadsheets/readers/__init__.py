"""A reader for each format. Each yields rows, and raises ValueError with a cause and a remedy."""

from collections.abc import Callable, Iterable, Iterator

Table = Iterator[Iterable[object]]
"""Rows of typed values."""

SizeCheck = Callable[[int, int], None]
"""Refuses so many rows and cells if they are too many, before they take up memory."""
