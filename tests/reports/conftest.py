from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def browser_page(chromium):
    with chromium.open_page(1100, 900) as page:
        yield page


@pytest.fixture(params=[1100, 390], ids=["wide", "phone"])
def either_width(request, browser_page):
    browser_page.set_viewport_size({"width": request.param, "height": 900})
    yield
    browser_page.set_viewport_size({"width": 1100, "height": 900})


@pytest.fixture
def visit(browser_page):
    """Opens a replay, and at the end requires that it has raised no error and asked for nothing."""
    faults, requests = [], []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: requests.append(request.url),
    }

    async def for_each_listener(action):  # Playwright may be touched in its own thread only.
        for event, listener in listeners.items():
            action(event, listener)

    browser_page._thread.call(for_each_listener, browser_page.driven.on)

    def opened(path):
        assert Path(path).stat().st_size < 5_000_000
        browser_page.goto(Path(path).resolve().as_uri())
        browser_page.evaluate("async () => { await window.player }")
        return browser_page

    yield opened
    browser_page._thread.call(for_each_listener, browser_page.driven.remove_listener)
    assert not faults
    assert all(url.startswith(("file:", "blob:")) for url in requests)
