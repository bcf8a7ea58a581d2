"""Validated, immutable records, and the atomic writes that store them."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from evo.errors import InputError, unknown

FORMAT = 1
"""The version of every file that evo saves."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: object, what: str = "setting") -> Self:
        """Build a record from a user's values, or say in one line what is wrong with them."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
                raise unknown(what, place, cls.model_fields) from None
            reason = fault["msg"].removeprefix("Value error, ")
            given = fault["input"]
            shown = f" (got {given!r})" if isinstance(given, str | int | float) else ""
            subject = f"{what} {place}".strip()
            raise InputError(f"Invalid {subject}: {reason}{shown[:80]}.") from None

    def replace(self, **changes: Any) -> Self:
        return self.checked(
            {name: getattr(self, name) for name in type(self).model_fields} | changes
        )

    def save(self, path: str | Path) -> None:
        document = {"format": FORMAT} | self.model_dump(mode="json")
        write_atomically(Path(path), (json.dumps(document, indent=1) + "\n").encode())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            document = json.loads(Path(path).read_bytes())
            check_format(document.pop("format", None) if isinstance(document, dict) else None)
            return cls.checked(document, "field")
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            kind = cls.__name__.lower()
            raise InputError(f"{path} is damaged or is no {kind} file: {error}") from None


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None


def check_format(version: object) -> None:
    if not isinstance(version, int):
        raise InputError("it has no format version.")
    if version > FORMAT:
        raise InputError(f"it has format {version} and this evo reads {FORMAT}; upgrade evo.")


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever the process dies, `path` holds the old content or the new one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
