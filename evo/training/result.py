"""What `result.json` holds."""

from evo.records import Record


class Result(Record):
    """A finished run's figures."""

    epochs: int
    steps: int
    seconds: float
    failed: int
    scores: tuple[float | None, ...]
    """The champion's on the test seeds; None for NaN or infinity."""
    metrics: dict[str, float]
    rivals: dict[str, tuple[float, ...]]
    """The built-in players' on the same seeds."""
    elo: dict[str, float]
    """After self-play: the snapshots in order, the champion and the built-in players."""
    remark: str
