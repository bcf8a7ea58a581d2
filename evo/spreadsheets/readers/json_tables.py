"""The shapes in which JSON holds a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from evo.spreadsheets.readers import SizeCheck, Table

KEY = "(key)"
"""The column of the inner keys, where neither level of an object says what it holds."""
OUTER, INNER = "(list)", "(place)"
"""The columns that count the lists within a list, and their entries."""

_CONTENT = re.compile(r"\S")
_EARLIEST_WALL_TIME = 1e9  # seconds since 1970

Object = dict[str, Any]


def json_rows(text: str, check_size: SizeCheck, *, by_line: bool) -> Table:
    """The header, and then the rows. A text of several values is a list of them."""
    # An estimate, since parsed JSON can take 30 times the file's size.
    check_size(text.count("\n" if by_line else "{"), text.count(","))
    values, decoder, end = [], json.JSONDecoder(), 0
    while start := _CONTENT.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
        check_size(len(values), 0)
    document = values if by_line or len(values) != 1 else values[0]
    if isinstance(document, list):
        return _of_list(document)
    if isinstance(document, dict):
        return _of_object(document)
    raise ValueError("it holds neither a list nor an object")


def _all_are(kind: type, values: Iterable[object]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _of_list(entries: list[Any]) -> Table:
    if _all_are(dict, entries):
        yield from _of_records(entries)
    elif all(map(_is_tensorboard_point, entries)):
        yield from (["Wall time", "Step", "Value"], *entries)
    else:
        yield from ([entry] for entry in ("", *entries))


def _is_tensorboard_point(entry: object) -> bool:
    match entry:
        case [float(wall_time) | int(wall_time), int(), _]:
            return wall_time > _EARLIEST_WALL_TIME
    return False


def _of_records(records: Iterable[Object]) -> Table:
    flat = [dict(_flattened(record)) for record in records]
    names = list(dict.fromkeys(name for record in flat for name in record))
    yield names
    yield from (map(record.get, names) for record in flat)


def _flattened(record: Object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}/")
        else:
            yield prefix + name, value


def _of_object(document: Object) -> Table:
    match document:
        case {"columns": list(names), "data": list(rows)} if _all_are(list, rows):
            return _of_pandas_split(names, document.get("index", []), rows)
        case {"schema": {"primaryKey": ["index"]}, "data": list(rows)} if _all_are(dict, rows):
            return _of_pandas_table(rows)
    if lists := {name: entry for name, entry in document.items() if isinstance(entry, list)}:
        return _of_lists(lists)
    if not _all_are(dict, document.values()):
        return iter([("id", ""), *document.items()])
    if all("scores" in entry for entry in document.values()):
        return _of_evaluations(document)
    return _of_two_levels(document)


def _of_pandas_split(names: list[Any], index: list[Any], rows: list[list[Any]]) -> Table:
    if _all_are(int, index):
        return iter([names, *rows])
    return ([label, *row] for label, row in zip(["", *index], [names, *rows], strict=True))


def _of_pandas_table(records: list[Object]) -> Table:
    if _all_are(int, (record.get("index") for record in records)):
        records = [{k: v for k, v in record.items() if k != "index"} for record in records]
    return _of_records(records)


def _of_lists(lists: dict[str, list[Any]]) -> Table:
    first, *others = lists.values()
    if not others and first and isinstance(first[0], dict):
        yield from _of_list(first)
    elif first and all(_all_are(list, own) for own in lists.values()):
        yield ["method", OUTER, INNER, "score"]
        for name, own in lists.items():
            for outer, entries in enumerate(own):
                yield from ([name, outer, *entry] for entry in enumerate(entries))
    else:
        yield list(lists)
        yield from zip_longest(*lists.values())


def _of_evaluations(players: dict[str, Object]) -> Table:
    """What `evo evaluate --json` prints."""
    has_seeds = all("seeds" in entry for entry in players.values())
    yield ["method", "score", *["seed"] * has_seeds]
    for name, entry in players.items():
        columns = [entry["scores"], *([entry["seeds"]] if has_seeds else [])]
        yield from ([name, *row] for row in zip(*columns, strict=True))


def _of_two_levels(outer: dict[str, Object]) -> Table:
    keys = dict.fromkeys(key for inner in outer.values() for key in inner)
    # With text among the values, this is a saved DataFrame, and a level of digits counts its rows.
    has_text = any(isinstance(value, str) for inner in outer.values() for value in inner.values())
    if has_text and all(map(str.isdigit, keys)):
        yield list(outer)
        yield from ([inner.get(key) for inner in outer.values()] for key in keys)
    elif has_text and all(map(str.isdigit, outer)):
        yield from _of_records(outer.values())
    else:
        yield [KEY, *outer]
        for key in keys:
            values = (inner.get(key) for inner in outer.values())
            lists = (value if isinstance(value, list) else [value] for value in values)
            yield from ([key, *row] for row in zip_longest(*lists))
