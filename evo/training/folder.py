"""Run folders. Every write leaves a folder that can be resumed, whenever the process dies."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from zipfile import BadZipFile

from evo.errors import InputError
from evo.policies.policy import Policy
from evo.support.disk import patiently, replace_files
from evo.support.folders import create_folder
from evo.support.records import Record
from evo.training import checkpoint
from evo.training.history import History
from evo.training.loop import Training
from evo.training.settings import Settings
from evo.training.tally import Epoch


class RunFolder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.config = self.path / "config.json"
        self.history = self.path / "history.csv"
        self.policy = self.path / "policy.json"
        self.checkpoint = self.path / "checkpoint.npz"
        self.result = self.path / "result.json"
        self.replay = self.path / "replay.html"
        self.report = self.path / "report.html"

    def create(self, training: Training, **others: Record) -> None:
        files = {self.config.name: training.settings, self.policy.name: training.champion.policy}
        create_folder(self.path, files | others)

    def settings(self) -> Settings:
        if not self.config.is_file():
            raise InputError(
                f"{self.path} is not a run folder: it has no {self.config.name}. "
                "For a search, study or mining, evo resume draws the report again."
            )
        return Settings.load(self.config)

    def save(self, training: Training, new_epochs: Sequence[Epoch]) -> None:
        # The history goes first, so that a checkpoint never counts rows that were lost.
        length = History(self.history).append(new_epochs)
        state = {"training": training.state(), "history_bytes": length}
        policy = training.champion.policy.content_for(self.policy)
        replace_files(
            self.path, {self.checkpoint.name: checkpoint.pack(state), self.policy.name: policy}
        )

    def restore(self, training: Training) -> None:
        """Go back to the checkpoint, or to the start if there is none."""
        length = 0
        if self.checkpoint.exists():
            try:
                state = checkpoint.unpack(patiently(self.checkpoint.read_bytes))
                training.restore(state["training"])
                length = state["history_bytes"]
            except (BadZipFile, EOFError, LookupError, TypeError, ValueError) as error:
                raise InputError(
                    f"{self.checkpoint} is damaged ({error}). "
                    "Delete it to train again from the start."
                ) from None
        History(self.history).cut_to(length)

    def epochs(self) -> Iterator[dict[str, float]]:
        return History(self.history).rows()


def run_at(path: Path) -> RunFolder:
    """The run in that folder, or the winner of the search in it."""
    return RunFolder(path / "winner" if (path / "search.json").exists() else path)


def policy_at(path: Path) -> Policy:
    """Of a policy file, a run's folder or a search's."""
    return Policy.load(run_at(path).policy if path.is_dir() else path)
