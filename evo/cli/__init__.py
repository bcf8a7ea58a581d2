"""The command line. It parses and prints; commands import the API only once they run."""

import gc
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import typer
from typer.core import TyperCommand

from evo.cli import comparing, experiments, learners, lineups, players, replays, training
from evo.cli.loading import load_api
from evo.errors import InputError
from evo.support.process import set_up_command_line

BAD_INPUT, INTERRUPTED = 2, 130


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        load_api()  # Help and mistakes in the flags do not get this far.
        return super().invoke(ctx)


app = typer.Typer(
    help="Train small policies for games without gradients, and test them against baselines.",
    add_completion=False,
    rich_markup_mode=None,  # Rich would triple the time of --help.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *training.COMMANDS,
    *learners.COMMANDS,
    *players.COMMANDS,
    *replays.COMMANDS,
    *comparing.COMMANDS,
    *experiments.COMMANDS,
    *lineups.COMMANDS,
):
    app.command(cls=_Command)(command)


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status."""
    command = typer.main.get_command(app)
    try:
        return int(command.main(list(arguments) or ["--help"], "evo", standalone_mode=False) or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except typer.TyperException as error:
        return _fail(getattr(error, "format_message", error.__str__)(), BAD_INPUT)
    except OSError as error:
        if error.errno is None or hasattr(error, "__notes__"):  # as from a user's task
            raise
        path = error.filename2 or error.filename or "cannot write"
        hint = " If another program has it open, close it." * isinstance(error, PermissionError)
        return _fail(f"{error.strerror}: {path}.{hint}", 1)


def _fail(message: str, status: int) -> int:
    print("evo:", " ".join(line.strip() for line in message.splitlines()), file=sys.stderr)
    return status


def main() -> NoReturn:
    set_up_command_line()
    status = run(sys.argv[1:])
    gc.freeze()  # Taking the libraries apart at exit would cost a third of a second.
    sys.exit(status)
