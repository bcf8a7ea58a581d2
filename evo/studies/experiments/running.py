"""Train a study's runs, each whole in one worker."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from shutil import rmtree

from evo.optimizers.base import PlainData
from evo.parallel.pickling import Pickled
from evo.parallel.workers import Workers
from evo.problems.definition import TaskDefinition
from evo.studies.experiments.plan import Job
from evo.training.folder import RunFolder
from evo.training.result import Result
from evo.training.runner import epochs_of, held_out_result, training_for
from evo.training.settings import Settings
from evo.training.tally import Epoch


def run_missing(
    jobs: Sequence[Job], definitions: Sequence[TaskDefinition], path: Path, workers: Workers
) -> Iterator[int]:
    """Yields the number of finished runs. Only this process writes, so workers need no disk."""
    missing = [job for job in jobs if not RunFolder(path / job.folder).result.exists()]
    calls = [(Pickled.of(definitions[job.task]), job.settings, workers.single) for job in missing]
    finished = workers.as_completed(_train, calls)
    for done, (index, (state, epochs, result)) in enumerate(finished, len(jobs) - len(missing) + 1):
        job = missing[index]
        folder = RunFolder(path / job.folder)
        training = training_for(job.settings, definitions[job.task], workers)
        training.restore(state)
        rmtree(folder.path, ignore_errors=True)  # what a crash left half written
        folder.create(training)
        folder.save(training, epochs)
        result.save(folder.result)
        yield done


def _train(
    pickled: Pickled[TaskDefinition], settings: Settings, workers: Workers
) -> tuple[PlainData, list[Epoch], Result]:
    definition = pickled.open()
    training = training_for(settings, definition, workers)
    epochs = list(epochs_of(training))
    return training.state(), epochs, held_out_result(training, definition)
