"""Decide from score files' layouts whether, and by what, their rows are paired."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from evo.errors import InputError
from evo.studies.comparison.layout import Roles
from evo.studies.comparison.samples import Design, Sample, as_groups
from evo.studies.comparison.score_files import Scored, read_scores


def from_files(
    named: Mapping[str, Sequence[Path]], roles: Roles, paired: bool | None
) -> tuple[list[Sample], Design, list[str]]:
    alone = len(named) == 1
    read = {
        name: [read_scores(path, name, roles, alone=alone) for path in members]
        for name, members in named.items()
    }
    files = [file for group in read.values() for file in group]
    notes = [note for file in files for note in file.notes]
    if len(files) > len(named):
        if paired or any(
            len(file.samples) > 1 or not len(file.samples[0].scores) for file in files
        ):
            raise InputError("Groups of files are unpaired, and each holds the scores of one run.")
        means = {
            name: [file.samples[0].scores.mean() for file in own] for name, own in read.items()
        }
        samples = as_groups([Sample(name, np.array(values)) for name, values in means.items()])
        return samples, Design(False, "Each file is one run. Runs are unpaired.", "methods"), notes
    samples = [sample for file in files for sample in file.samples]
    if len({sample.name for sample in samples}) < len(samples) and not alone:
        samples = [
            replace(sample, name=f"{name}: {sample.name}")
            for name, (file,) in read.items()
            for sample in file.samples
        ]
    with_ids = [file.has_ids for file in files]
    by_row = alone and all(sample.keys is not None for sample in samples)
    if paired is False or not (paired or all(with_ids) or by_row):
        reason = "as asked" if paired is False else "since they have no seed or id column in common"
        return samples, Design(False, f"The samples are unpaired, {reason}.", "samples"), notes
    if all(with_ids):
        return samples, Design(True, "Rows are paired by their seed or id.", "samples"), notes
    if any(with_ids):
        raise InputError(
            "Only some files have a seed or id column. Add it to all, or drop --paired."
        )
    if not by_row:
        samples = _by_position(samples, files)
    return samples, Design(True, "Rows are paired by their position.", "samples"), notes


def _by_position(samples: Sequence[Sample], files: Sequence[Scored]) -> list[Sample]:
    counts = {sample.name: len(sample.scores) for sample in samples}
    blanks = {file.blank_after for file in files} - {()}  # Unlike ones may be missing scores.
    if len(set(counts.values())) > 1 or len(blanks) > 1 or any(file.has_gaps for file in files):
        raise InputError(
            f"Pairing by position needs equally many scores and no empty ones, and there are "
            f"{counts}. Add a seed column, or drop --paired."
        )
    keys = list(map(str, range(1, len(samples[0].scores) + 1)))
    return [replace(sample, keys=keys) for sample in samples]
