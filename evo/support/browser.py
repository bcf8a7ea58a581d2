"""A page in the user's Chromium or Chrome, driven through Playwright."""

import asyncio
import os
import shutil
import sys
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from threading import Thread
from typing import Any

from evo.errors import InputError
from evo.support.extras import needing_extra

with needing_extra("browser"):
    from playwright.async_api import Error as BrowserError
    from playwright.async_api import async_playwright

__all__ = ["BrowserError", "Page", "find_browser", "open_page"]


_SECONDS_BETWEEN_WAKINGS = 0.2  # On Windows, Ctrl-C does not end a wait.
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-first-run",
]


def find_browser() -> str:
    chosen = os.environ.get("EVO_BROWSER")
    for path in filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)):
        return path
    raise InputError("This needs Chromium or Chrome. Install one, or give its path in EVO_BROWSER.")


class _LoopThread:
    """Playwright's own blocking API refuses to work in a running event loop, such as Jupyter's."""

    def __init__(self) -> None:
        # On Windows, Jupyter makes the default a loop that cannot start programs.
        if sys.platform == "win32":
            self.loop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.SelectorEventLoop()
        self.thread = Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def call[T](self, function: Callable[..., Awaitable[T]], *arguments: Any, **keywords: Any) -> T:
        async def work() -> T:
            return await function(*arguments, **keywords)

        pending = asyncio.run_coroutine_threadsafe(work(), self.loop)
        try:
            while not wait([pending], _SECONDS_BETWEEN_WAKINGS).done:
                pass
            return pending.result()
        finally:
            pending.cancel()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


class Page:
    """The awaitable methods of Playwright's page, as blocking ones."""

    def __init__(self, driven: Any, thread: _LoopThread) -> None:
        self.driven, self._thread = driven, thread

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._thread.call, getattr(self.driven, name))


@contextmanager
def open_page(width: int, height: int, *, visible: bool = False) -> Iterator[Page]:
    program = find_browser()
    with closing(_LoopThread()) as thread, ExitStack() as cleanup:
        playwright = thread.call(async_playwright().start)
        cleanup.callback(thread.call, playwright.stop)  # That closes the browser too.
        try:
            browser = thread.call(
                playwright.chromium.launch,
                executable_path=program,
                args=_OFFLINE,
                headless=not visible,
            )
        except BrowserError as error:
            hint = " A visible window needs a screen." * visible
            raise InputError(
                f"{program} did not start: {error.message.splitlines()[0]}{hint}"
            ) from None
        viewport = {"width": width, "height": height}
        yield Page(thread.call(browser.new_page, viewport=viewport), thread)
