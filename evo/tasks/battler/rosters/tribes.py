"""Tribes as designers list them. A space may part two tribes, or the words of one."""

import re
from collections import Counter
from collections.abc import Sequence

from evo.tasks.battler.rosters.units import EVERY_TRIBE

_SEPARATOR = re.compile(r"[,;/|+&.\n]")


def tribes_in(cells: Sequence[str], abilities: str) -> list[tuple[str, ...]]:
    """For each row, in the first spelling of each tribe. `abilities` is the text of all of them."""
    rows = [
        [" ".join(own.split()) for own in _SEPARATOR.split(cell) if own.strip()] for cell in cells
    ]
    phrases = Counter(phrase.casefold() for row in rows for phrase in row)
    is_listed, text = any(len(row) > 1 for row in rows), " ".join(abilities.casefold().split())

    def is_named(words: str) -> bool:
        return bool(re.search(rf"\b{re.escape(words)}s?\b", text))

    def is_known(word: str) -> bool:
        return word in phrases or is_named(word)

    # Words that come together again and again, and never alone, are one name.
    has_names = any(
        " " in phrase and count > 1 and not any(map(is_known, phrase.split()))
        for phrase, count in phrases.items()
    )

    def is_several(phrase: str) -> bool:
        if " " not in phrase or is_named(phrase):
            return False
        # A table that parts its tribes by commas or columns does not do so by spaces too.
        return all(map(is_known, phrase.split())) or not (is_listed or has_names)

    parted, spellings = set(filter(is_several, phrases)), {"all": EVERY_TRIBE}
    return [
        tuple(
            spellings.setdefault(tribe.casefold(), tribe)
            for phrase in row
            for tribe in (phrase.split() if phrase.casefold() in parted else [phrase])
            if tribe.casefold() != "neutral"
        )
        for row in rows
    ]
