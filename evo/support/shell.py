"""Commands as text that works when pasted into the user's shell."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

type Word = str | os.PathLike[str]

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")
_POWERSHELLS = ("powershell", "pwsh")


def evo_command(*words: Word) -> str:
    """The line that runs this very evo with `words`."""
    own_folder = Path(sys.argv[0]).parent if Path(sys.argv[0]).stem == "evo" else None
    script = shutil.which("evo", path=own_folder or sysconfig.get_path("scripts"))
    return _line([_shortest(script), *words]) if script else python_command("evo", *words)


def python_command(module: str, *words: Word) -> str:
    """The line that runs a module in this Python."""
    return _line([_shortest(sys.executable), "-m", module, *words])


def saved_command(*words: str) -> str:
    """The form that files hold, which is the same on every machine."""
    return shlex.join(["evo", *words])


def pasteable(saved: str) -> str:
    """A saved command for this machine. Other text stays as it is."""
    with suppress(ValueError):
        program, *words = shlex.split(saved)
        if program == "evo":
            return evo_command(*words)
    return saved


def _shortest(program: str) -> str:
    """Links are not followed, since all environments may link to one Python."""
    path = Path(program).absolute()
    name = path.name.lower().removesuffix(".exe")
    if (found := shutil.which(name)) and Path(found).absolute() == path:
        return name
    is_below = Path.cwd() in path.parent.parents  # A bare name would be looked for on the PATH.
    return str(path.relative_to(Path.cwd()) if is_below else path)


def _line(words: Sequence[Word]) -> str:
    texts, shell = list(map(_text, words)), users_shell()
    if shell not in ("cmd", *_POWERSHELLS):
        return shlex.join(texts)
    line = " ".join(_quoted_on_windows(text, shell) for text in texts)
    return f"& {line}" if line.startswith("'") else line  # Else PowerShell only echoes the name.


def _text(word: Word) -> str:
    text = os.fspath(word)
    is_like_flag = text.startswith("-") and not isinstance(word, str)
    return f".{os.sep}{text}" if is_like_flag else text


def _quoted_on_windows(text: str, shell: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    if shell == "cmd":  # It expands %NAME% even within quotes.
        pieces = (re.sub(r'(\\+)(?="|$)', r"\1\1", piece) for piece in text.split("%"))
        return "^%".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    if shell == "powershell":  # Before version 7, it hands quotes to programs unescaped.
        text = re.sub(r'(\\*)"', r'\1\1\\"', text)
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"


@cache
def users_shell() -> str:
    if os.name != "nt":
        return "sh"
    from shellingham import detect_shell

    try:
        return str(detect_shell()[0])
    except OSError:  # No shell started this. The double quotes of cmd mostly suit PowerShell too.
        return "cmd"
