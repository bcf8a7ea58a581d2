"""Settings for the processes that evo owns: its command line and its workers."""

import faulthandler
import io
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Thread


def set_up_command_line() -> None:
    _escape_unprintable_text()
    faulthandler.enable()  # A hard crash in a user's task shows where it happened.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def set_up_worker(from_parent: Connection) -> None:
    """Nothing is sent `from_parent`. The system closes it however the parent ends."""
    _escape_unprintable_text()
    Thread(target=_exit_when_closed, args=[from_parent], daemon=True).start()


def _exit_when_closed(connection: Connection) -> None:
    with suppress(EOFError, OSError):
        connection.recv_bytes()
    os._exit(1)


def _escape_unprintable_text() -> None:
    """On Windows, redirected output is in a code page that lacks most characters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
