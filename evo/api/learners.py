"""Let a tabular learner play from game to game, and save it as a player."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evo import tasks
from evo.api.players import Opponents, Player, TaskOptions, against, find_player
from evo.api.replays import leave_replay
from evo.api.runs import out_folder
from evo.arenas.scores import Scores
from evo.learners.online import learning
from evo.learners.settings import Learner
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.reports.document import Report
from evo.reports.files import write_report
from evo.reports.learners import learning_report
from evo.reports.notebook import Reported
from evo.support.folders import check_free, create_folder
from evo.support.seeds import Purpose, episode_seeds
from evo.support.shell import pasteable
from evo.training.command import command_line
from evo.training.folder import RunFolder

TEST_GAMES = 1000

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Learned(Reported):
    path: Path
    policy: Policy
    played: Scores
    """The games that it learned from, in order."""
    test: Scores
    """The frozen tables' games on held-out seeds."""
    report: Report

    def __fspath__(self) -> str:
        return str(self.path)


def learn(
    task: str,
    *,
    options: TaskOptions | None = None,
    opponent: Opponents = (),
    init: Player | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    **settings: Any,
) -> Learned:
    """Learn by Q-learning or SARSA. docs/tanks.md lists the `settings`."""
    learner, definition = Learner.checked(settings), against(tasks.load(task, options), opponent)
    path, workers = out_folder(out, definition, learner.method), Workers.of(jobs)
    check_free(path)
    start = None if init is None else find_player(init, definition)
    folder = RunFolder(path)
    learner_specs = learning(definition, learner, start)
    policy, played = next(learner_specs)
    create_folder(path, {folder.policy.name: policy})
    flags = {"task": task, "opponent": opponent, "init": init, **settings}
    again = pasteable(command_line("learn", flags | {"init": path}, options or {}))
    logger.info("Learning in %s. If stopped, start a new learner from it: %s", path, again)
    for policy, played in learner_specs:  # noqa: B007
        policy.save(folder.policy)
    leave_replay(folder, policy, definition)
    seeds = episode_seeds(Purpose.TEST, learner.seed, TEST_GAMES)
    test = definition.arena.score(policy, seeds, definition.context, workers)
    report = learning_report(policy, played, test, command_line("learn", flags, options or {}))
    write_report(report, path)
    return Learned(path, policy, played, test, report)
