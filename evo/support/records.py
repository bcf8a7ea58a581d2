"""Validated, immutable records, and the atomic writes that store them."""

import io
import json
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from evo.errors import InputError, unknown
from evo.support.disk import patiently, replace_files

FORMAT = 2
"""The version of every file that evo saves."""
SAVED_MEGABYTES = 300  # A policy of a million parameters takes up to 30.
TOML_MEGABYTES = 1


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
            message = f"Invalid {subject}: {reason}{shown[:80]}."
            raise InputError(" ".join(message.splitlines())) from None  # A key may hold a break.

    def replace(self, **changes: Any) -> Self:
        return self.checked(
            {name: getattr(self, name) for name in type(self).model_fields} | changes
        )

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), self.content_for(path))

    def content_for(self, path: str | Path) -> bytes:
        document = {"format": FORMAT} | self.model_dump(mode="json")
        content = (json.dumps(document, indent=1) + "\n").encode()
        if len(content) > SAVED_MEGABYTES * 10**6:  # It could not be loaded again.
            raise InputError(
                f"{path} would be over the limit of {SAVED_MEGABYTES} MB. "
                "Use fewer or smaller policies."
            )
        return content

    @classmethod
    def load(cls, path: str | Path) -> Self:
        content = read_bytes(path, SAVED_MEGABYTES)
        try:
            document = json.loads(content)
            check_format(document.pop("format", None) if isinstance(document, dict) else None)
            return cls.checked(document, "field")
        except (ValueError, RecursionError) as error:
            kind = cls.__name__.lower()
            raise InputError(f"{path} is damaged or is no {kind} file: {error}") from None


def read_bytes(path: str | Path, megabytes: int) -> bytes:
    try:
        with patiently(lambda: Path(path).open("rb")) as file:
            content = file.read(megabytes * 10**6 + 1)  # A pipe does not know its size.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error}.") from None
    if len(content) > megabytes * 10**6:
        raise InputError(f"{path} is over the limit of {megabytes} MB.")
    return content


def read_toml(path: str | Path, megabytes: int = TOML_MEGABYTES) -> dict[str, Any]:
    content = io.BytesIO(read_bytes(path, megabytes))
    try:
        return tomllib.loads(io.TextIOWrapper(content, "utf-8-sig").read())
    except UnicodeDecodeError:
        raise InputError(f"{path} is not valid TOML in UTF-8. Save it in that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None


def check_format(version: object) -> None:
    if not isinstance(version, int):
        raise InputError("it has no format version.")
    if version > FORMAT:
        raise InputError(f"it has format {version} and this evo reads {FORMAT}; upgrade evo.")


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever the process dies or the power fails, `path` holds the old content or the new."""
    replace_files(path.parent, {path.name: content})
