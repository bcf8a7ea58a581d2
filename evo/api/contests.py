"""Let players meet the same fresh episodes, for a comparison."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.api.players import Opponents, Player, TaskOptions, fresh_seeds, load, seat_each
from evo.arenas.scores import against_text
from evo.errors import InputError
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.studies.comparison.samples import Design, listed
from evo.studies.results.curves import curves_of_runs
from evo.studies.results.units import Evidence
from evo.support.arrays import Floats, Ints
from evo.tasks import TaskSpec
from evo.training.folder import RunFolder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contest:
    task: TaskSpec | None
    options: TaskOptions | None
    opponent: Opponents
    real: bool
    episodes: int | None
    seed: int
    workers: Workers

    def evidence(self, named: Mapping[str, Sequence[Player]], paired: bool | None) -> Evidence:
        if all(len(members) == 1 for members in named.values()):
            return self._of_policies({name: own[0] for name, own in named.items()}, paired)
        for name in (name for name, members in named.items() if len(members) == 1):
            raise InputError(f"{name} is one run. To compare methods, each needs 2 or more.")
        return self._of_methods(named, bool(paired))

    def _play(self, players: Sequence[Player]) -> tuple[str, Ints, list[Floats], list[int]]:
        """The setting in words, the seeds, each player's scores, and how many episodes differ."""
        seated = seat_each(players, self.task, self.options, self.opponent, self.real)
        first = seated[0][1].arena
        seeds = fresh_seeds(self.seed, self.episodes or first.usual_episodes)
        scores, distinct = [], []
        for policy, definition in seated:
            arena, context = definition.arena, definition.context
            scores.append(arena.score(policy, seeds, context, self.workers).values[0])
            distinct.append(arena.distinct_episodes(policy, seeds, context, scores[-1]))
        if len({definition.arena.interface.observations for _, definition in seated}) > 1:
            logger.warning("The players see different observations: each those it was trained on.")
        rivals = seated[0][1].context.opponent_names
        setting = f", each{against_text(rivals)} and not against each other" * bool(rivals)
        return first.id.name + setting, seeds, scores, distinct

    def _of_policies(self, players: Mapping[str, Player], paired: bool | None) -> Evidence:
        task, seeds, scores, distinct = self._play(list(players.values()))
        count = max(sorted(distinct)[:2])  # No pair may count a game twice.
        seeds, scores = seeds[:count], [own[:count] for own in scores]
        notes = [
            f"Two of them play the same {count} games again and again, so no more count. "
            "Compare the others with one of those two at a time."
        ] * (count < max(distinct))
        rows = pd.concat(
            pd.DataFrame({"method": name, "task": "", "id": seeds.astype(str), "score": own})
            for name, own in zip(players, scores, strict=True)
        )
        paired = paired is not False
        how = "They are paired by episode." if paired else "They are treated as unpaired."
        withheld = "Every episode is the same for them, so they count as one."
        design = Design(
            paired, how, "policies", unit="episode", withheld=withheld * (len(seeds) == 1)
        )
        measure = f"their scores in the same fresh episodes of {task}, from seed {seeds[0]} on"
        if unfinished := [name for name, own in players.items() if _is_unfinished(own)]:
            measure += f" (unfinished, so only its best so far: {listed(unfinished)})"
        return Evidence(rows, design, measure, notes)

    def _of_methods(self, named: Mapping[str, Sequence[Player]], paired: bool) -> Evidence:
        members = [(name, member) for name, own in named.items() for member in own]
        unfinished = [str(member) for _, member in members if _is_unfinished(member)]
        members = [(name, member) for name, member in members if not _is_unfinished(member)]
        for name in named.keys() - {name for name, _ in members}:
            raise InputError(f"No run of {name} is finished. Go on with them by evo resume.")
        runs = pd.DataFrame([self._described(*entry) for entry in members])
        if runs["task"].nunique() == 1:
            runs["task"] = ""
        for _, own in runs.groupby("task"):
            task, _, scores, counts = self._play([members[at][1] for at in own.index])
            runs.loc[own.index, "score"] = np.mean(scores, axis=1)
        # Runs with one seed are one run, and so are equal policies.
        distinct = runs.drop_duplicates(["method", "task", "parameters"])
        rows = distinct.groupby(["method", "task", "id"], sort=False)["score"].mean().reset_index()
        notes = [f"Left out as unfinished: {listed(unfinished)}."] * bool(unfinished)
        if repeats := len(runs) - len(rows):
            notes.append(
                f"{repeats} runs repeat the seed or the policy of another, and count once. "
                "Train each with a --seed of its own."
            )
        how = "Runs are paired by training seed." if paired else "Runs are unpaired."
        where = (
            f"{max(counts):,} fresh episodes of {task}"
            if runs["task"].iloc[0] == ""
            else "fresh episodes"
        )
        folders = {
            (run["method"], run["task"], run["id"]): RunFolder(str(members[int(str(at))][1]))
            for at, run in distinct[distinct["has_history"]].iterrows()
        }
        return Evidence(
            rows,
            Design(paired, how, "methods", unit="run"),
            f"each run's mean over the same {where}",
            notes,
            curves_of_runs(folders) if folders else None,
            ("Steps", "Validation score"),
            may_link_tasks=False,
        )

    def _described(self, method: str, member: Player) -> dict[str, Any]:
        policy, folder = load(member), _folder_of(member)
        parameters = hash((policy.parameters, str(policy)))
        return {
            "method": method,
            "task": "" if self.task else policy.task.name,
            "id": str(folder.settings().seed if folder else parameters),
            "parameters": parameters,
            "has_history": bool(folder) and Path(str(member)).is_dir(),
        }


def _folder_of(player: Player) -> RunFolder | None:
    """The run that a folder or its policy file belongs to."""
    if isinstance(player, Policy):
        return None
    path = Path(fspath(player))
    folder = RunFolder(path.parent if path.name == "policy.json" else path)
    return folder if folder.config.is_file() else None


def _is_unfinished(player: Player) -> bool:
    folder = _folder_of(player)
    return folder is not None and not folder.result.exists()
