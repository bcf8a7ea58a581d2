"""The evaluations.npz of Stable-Baselines3's EvalCallback."""

import io
from zipfile import ZipFile

import numpy as np

from evo.spreadsheets.readers import SizeCheck, Table

_OTHER_ARRAYS = (
    "it is not Stable-Baselines3's evaluations.npz, with a row of numbers in 'results' "
    "for each of 'timesteps'. Save the scores as CSV"
)


def evaluation_rows(content: bytes, check_size: SizeCheck, max_bytes: int) -> Table:
    archive = ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > max_bytes:
        raise ValueError(f"it unpacks to over the limit of {max_bytes // 10**6} MB")
    try:
        steps, results = (
            np.lib.format.read_array(archive.open(f"{name}.npy"), allow_pickle=False)
            for name in ("timesteps", "results")
        )
    except KeyError, ValueError, MemoryError, RuntimeError:  # The last is for a password.
        raise ValueError(_OTHER_ARRAYS) from None
    if results.shape[2:] == (1,):  # as the first versions saved it
        results = results[:, :, 0]
    if results.ndim != 2 or steps.shape != results.shape[:1]:
        raise ValueError(_OTHER_ARRAYS)
    check_size(max(len(steps), results.size), 3 * results.size)
    yield "step", "episode", "score"
    for step, scores in zip(steps.tolist(), results.tolist(), strict=True):
        yield from ((step, episode, score) for episode, score in enumerate(scores))
