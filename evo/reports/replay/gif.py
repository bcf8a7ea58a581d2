"""Capture a replay's page in a browser, so that a GIF has the same artwork."""

from base64 import b64decode
from io import BytesIO

from PIL import Image

from evo.errors import InputError
from evo.support.browser import open_page

PICTURES_A_SECOND, WIDTH, MOST_SECONDS = 25, 720, 60


def replay_gif(html: str, start: int | None, seconds: float) -> bytes:
    """From the frame `start`, or else the last seconds."""
    if not 0 < seconds <= MOST_SECONDS:
        raise InputError(f"Invalid seconds: a GIF lasts up to {MOST_SECONDS} (got {seconds}).")
    with open_page(1280, 800) as page:
        page.set_content(html)
        arguments = [start, seconds, PICTURES_A_SECOND, WIDTH]
        stills = page.evaluate("async (given) => (await window.player).stills(...given)", arguments)
    pictures = [Image.open(BytesIO(b64decode(text))).convert("RGB") for text, _ in stills]
    # One palette for all, from a few of them, keeps flat colours from flickering.
    samples = pictures[:: max(len(pictures) // 8, 1)]
    sheet = Image.new("RGB", (WIDTH, pictures[0].height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * sample.height))
    palette, output = sheet.quantize(128, Image.Quantize.MAXCOVERAGE), BytesIO()
    first, *rest = (own.quantize(palette=palette, dither=Image.Dither.NONE) for own in pictures)
    durations = [milliseconds for _, milliseconds in stills]
    first.save(output, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return output.getvalue()
