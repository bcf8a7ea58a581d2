"""A page in the user's Chromium or Chrome, driven through Playwright."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from evo.errors import InputError, needing_extra

with needing_extra("browser"):
    from playwright.sync_api import Error as BrowserError
    from playwright.sync_api import Page, sync_playwright

__all__ = ["BrowserError", "Page", "find_browser", "open_page"]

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


@contextmanager
def open_page(width: int, height: int, *, visible: bool = False) -> Iterator[Page]:
    program = find_browser()
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=program, args=_OFFLINE, headless=not visible
            )
        except BrowserError as error:
            hint = " A visible window needs a screen." * visible
            raise InputError(
                f"{program} did not start: {error.message.splitlines()[0]}{hint}"
            ) from None
        with browser:
            yield browser.new_page(viewport={"width": width, "height": height})
