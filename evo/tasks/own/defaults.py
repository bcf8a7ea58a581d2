"""The settings for users' games."""

LIMIT_OPTION = "max_episode_steps"

PYTHON_GAME = {
    "steps": 2_000_000,
    "hidden": (8,),
    "population": 32,
    "episodes": 3,
    "validation_episodes": 50,
    "test_episodes": 100,
}
COMPILED_GAME = {"steps": 500_000_000, "episodes": 8}
WITHOUT_LUCK = COMPILED_GAME | {
    "epochs": 5000,
    "episodes": 1,
    "validation_episodes": 1,
    "test_episodes": 10,
}
WITH_SEATS = {
    "steps": 100_000_000,
    "episodes": 20,
    "validation_episodes": 2000,
    "es": {"step": 0.15},
}
