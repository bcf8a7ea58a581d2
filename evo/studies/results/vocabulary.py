"""What the names of columns say about their roles. Names are compared as `stem` gives them."""

import re

from evo.spreadsheets.margins import key_of

SCORES = (
    *("score", "reward", "return", "fitness", "result", "value"),
    *("meanreward", "eprewmean", "episodicreturn", "episodereturn", "episodereward"),
    *("episoderewardmean", "episodereturnmean", "averageepret", "totalreward", "evalreturn"),
)
"""By preference. The later ones are those of common libraries for reinforcement learning."""
METHODS = {"method", "algorithm", "algo", "agent", "player", "model", "policy", "optimizer"}
METHODS |= {"solver", "name", "group", "variant", "condition", "classifier", "alg", "study"}
TASKS = {"task", "env", "environment", "dataset", "benchmark", "scenario", "domain"}
PERHAPS_TASKS = {"game", "level", "map", "function", "problem", "instance"}
"""As numbers they may also count episodes, or be a result."""
RUNS = {"run", "replicate", "repetition", "rep", "repeat"}
EPISODES = {"episode", "game"}
OTHER_IDS = {"id", "trial", "fold", "instance", "problem", "subject"}
POSITIONS = {"", "index", "row", "no", "nr", "unnamed0"}
METRICS = {"metric", "tag", "measure"}
STEPS = (
    *("totaltimesteps", "timestepstotal", "totalenvinteracts", "globalstep", "envstep", "step"),
    *("timestep", "trainingiteration", "epoch", "generation", "gen", "iteration", "iter"),
)
"""By preference, and spelt in full, since `steps` is often the length of an episode."""
PERHAPS_STEPS = {"step", "timestep", "envstep", "frame", "evaluation", "eval", "update", "round"}
PERHAPS_STEPS |= {"trainingstep", "trainstep", "totalstep", "environmentstep"}
MEASURES = {"loss", "accuracy", "acc", "error", "time", "runtime", "duration", "second", "length"}
MEASURES |= {"f1", "auc", "precision", "recall", "rmse", "mse", "mae", "step", "fp", "memory"}
"""Columns with such words hold different metrics, and not different methods."""
SPREADS = {"std", "sd", "stdev", "stddev", "sem", "stderr", "ci"}
SUMMARIES = SPREADS | {"average", "avg", "mean", "median", "total", "overall", "sum", "min", "max"}
SUMMARIES |= {"n", "count", "rank", "param", "parameter", "size"}
SUMMARY_QUALIFIERS = {"score", "model", "num", "of", "run", "seed", "b", "m"}
SPLITS = {"train", "val", "valid", "validation", "test"}
FINISHED = {"finished", "complete", "completed", "terminated", "done"}
UNFINISHED = {"running", "crashed", "failed", "fail", "killed", "pruned", "waiting", "error"}

SEEDED = re.compile(r"(.+?)[\s_/.,:=-]+\(?(?:seed|run|rep|s)[\s_=-]*(\d+)\)?", re.IGNORECASE)
"""A method's name with a run's number, as in ppo_seed3."""


def stem(name: str) -> str:
    """Without a logger's prefix, such as `rollout/`, and without a plural."""
    return key_of(name.rpartition("/")[2]).removesuffix("s")


def words_in(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return [stem(word) for word in re.findall(r"[a-z]+\d?\b|[a-z]+", spaced.replace("_", " "))] or [
        ""
    ]


def subject(name: str) -> str:
    """What a column names: `env` for env_id and `dataset` for "Data set name"."""
    found = re.fullmatch(r"(.+?)(?:name|id|index|idx|number|num|no|nr)", stem(name))
    return found[1] if found and len(words_in(name)) > 1 else stem(name)


def names_a_seed(name: str) -> bool:
    is_plain = "seed" in (subject(name), words_in(name)[-1])
    return is_plain or stem(name) in ("seedvalue", "randomstate")


def names_a_run(name: str) -> bool:
    return names_a_seed(name) or subject(name) in RUNS | {"trial"}


def names_a_test(name: str) -> bool:
    """The likes of eval_seed."""
    first, *rest = words_in(name)
    return first in ("eval", "evaluation", "test", "episode") and rest in (["seed"], ["episode"])


def best_score(names: list[str]) -> int | None:
    """The place of the name that is most surely a score."""
    stems = list(map(stem, names))
    return next((stems.index(word) for word in SCORES if word in stems), None)
