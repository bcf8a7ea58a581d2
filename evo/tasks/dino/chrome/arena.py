"""Games on chrome://dino, in the user's own browser."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import numpy as np

from evo.authoring import Arena, Context, Part, RealArena, Scores
from evo.errors import InputError
from evo.support.arrays import Floats, Ints
from evo.support.browser import BrowserError, Page, find_browser, open_page
from evo.tasks.dino.chrome.page import DRIVER, chooser

LOADING_MILLISECONDS = 10_000


@contextmanager
def dino_page(*, visible: bool = False) -> Iterator[Page]:
    """With the driver in `window.evo`."""
    # In a smaller window the page shortens the course.
    with open_page(1000, 700, visible=visible) as page:
        with suppress(BrowserError):  # The page is an error page, and reports itself as one.
            page.goto("chrome://dino")
        with suppress(BrowserError):  # The driver names what is missing.
            ready = "typeof Runner !== 'undefined' && Runner.getInstance().tRex"
            page.wait_for_function(
                f"() => {{ try {{ return {ready} }} catch {{}} }}", timeout=LOADING_MILLISECONDS
            )
        try:
            page.evaluate(f"() => {{ {DRIVER}; window.evo = evoDriver() }}")
            yield page
        except BrowserError as error:
            reason = error.message.partition("\n")[0].removeprefix("Page.evaluate: Error: ")
            raise InputError(reason) from None


class ChromeArena(RealArena):
    def __init__(self, simulated: Arena, frames: int, visible: bool) -> None:
        super().__init__(simulated)
        find_browser()
        self.frames, self.visible = frames, visible
        self.worth_spreading = np.inf if visible else 200_000 / frames
        self.usual_episodes = 1 if visible else 20

    def play_here(
        self,
        parts: Mapping[str, Part],
        candidates: Floats,
        seeds: Ints,
        context: Context,
        jobs: int,
    ) -> Scores:
        games, settings = [], {"frames": self.frames, "realSpeed": self.visible}
        with dino_page(visible=self.visible) as page:
            for candidate in candidates:
                play = f"(settings) => evo.play({chooser(self.policy(parts, candidate))}, settings)"
                games += [page.evaluate(play, settings | {"seed": seed}) for seed in seeds.tolist()]
        scores, frames, survived = (
            np.reshape([float(game[key]) for game in games], (len(candidates), len(seeds)))
            for key in ("score", "frames", "survived")
        )
        return Scores(scores, int(frames.sum()), {"survived": survived})
