"""The online learners of a study: their games, and the tests of the claims about them."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from evo.learners.online import learn_online
from evo.learners.settings import Learner
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.reports.document import Block, Table
from evo.reports.learners import trends
from evo.studies.comparison.inference import holm, paired_tests
from evo.studies.comparison.report import p_text
from evo.studies.experiments.matches import win_rates
from evo.studies.experiments.plan import Matches, Online, Study, slug
from evo.support.arrays import Floats
from evo.support.records import Record

ALPHA = 0.05

logger = logging.getLogger(__name__)


class LearnerResult(Record):
    """One learner on one seed. A specialist starts afresh against each opponent."""

    wins: dict[str, tuple[bool, ...]]
    """A specialist's, in the games that it learned from."""
    frozen: dict[str, float]
    """The win rates of the finished tables in the study's matches."""
    steps: int


def _file(path: Path, online: Online, name: str, seed: int) -> Path:
    return path / "online" / f"{slug(list(online.everyone).index(name), name)}-seed-{seed}.json"


def learn_missing(study: Study, definition: TaskDefinition, path: Path, workers: Workers) -> None:
    online = study.online
    assert online
    missing = [
        (file, learner.replace(seed=seed), name in online.learners)
        for name, learner in online.everyone.items()
        for seed in study.seeds
        if not (file := _file(path, online, name, seed)).exists()
    ]
    (path / "online").mkdir(exist_ok=True)
    logger.info("%d online learners have yet to play", len(missing))
    calls = [(Pickled.of(definition), study.matches, *own) for _, *own in missing]
    for index, result in workers.as_completed(_learn, calls):
        result.save(missing[index][0])


def _learn(
    pickled: Pickled[TaskDefinition], matches: Matches, learner: Learner, specializes: bool
) -> LearnerResult:
    definition = pickled.open()
    if not specializes:
        policy, played = learn_online(definition, learner)
        rates = win_rates(definition, policy, matches, learner.seed).against
        return LearnerResult(wins={}, frozen=rates, steps=played.steps)
    wins, frozen, steps = {}, dict[str, float](), 0
    for name in matches.opponents:
        policy, played = learn_online(definition.against([definition.player(name)]), learner)
        wins[name], steps = tuple(played.wins[0].tolist()), steps + played.steps
        frozen |= win_rates(
            definition, policy, matches.replace(opponents=[name]), learner.seed
        ).against
    return LearnerResult(wins=wins, frozen=frozen, steps=steps)


def stored_results(study: Study, path: Path) -> dict[str, list[LearnerResult]]:
    if not (online := study.online):
        return {}
    return {
        name: [LearnerResult.load(_file(path, online, name, seed)) for seed in study.seeds]
        for name in online.everyone
    }


def judged_claims(
    study: Study, learned: dict[str, list[LearnerResult]]
) -> Iterator[tuple[str, list[Block]]]:
    """For each claim a finding, a table and a chart for each opponent."""
    assert study.online and study.matches
    opponents = study.matches.opponents
    for claim in study.online.claims:
        # [opponent, seed, game]
        wins = {
            name: np.array(
                [[own.wins[rival] for own in learned[name]] for rival in opponents], float
            )
            for name in (claim.better, claim.worse)
        }
        rates = [np.vstack([own.mean(axis=2), own.mean(axis=(0, 2))]) for own in wins.values()]
        *apart, overall = [paired_tests(a, b).deciding_p for a, b in zip(*rates, strict=True)]
        rows = [
            (rival, _verdict(a, b, p), f"{a.mean():.3f}", f"{b.mean():.3f}", p_text(p))
            for rival, a, b, p in zip(
                (*opponents, "all"), *rates, (*holm(apart), overall), strict=True
            )
        ]
        _, verdict, better, worse, level = rows[-1]
        finding = (
            f"{claim.text}: {verdict} (win rates {better} and {worse} while learning, p = {level})."
        )
        note = (
            "Win rates over all the games of learning. Each seed counts once, in a paired test; "
            "those of single opponents have Holm's correction."
        )
        table = Table(claim.text, ("Opponent", "The claim", *wins, "p"), rows, note, labels=2)
        charts = [
            trends(
                {name: own[index] for name, own in wins.items()}, f"{claim.text}? Against {rival}"
            )
            for index, rival in enumerate(opponents)
        ]
        yield finding, [table, *charts]


def _verdict(better: Floats, worse: Floats, p: float) -> str:
    if p >= ALPHA:
        return "not confirmed here"
    return "holds here" if better.mean() > worse.mean() else "the reverse holds here"
