"""Files saved in each format version must keep opening. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

import evo
from evo.training.folder import Result


@pytest.mark.parametrize("saved", sorted((Path(__file__).parents[1] / "data").glob("format-*")))
def test_a_saved_run_plays_reports_and_resumes(saved, no_charts):
    shutil.copytree(saved, "run")
    stored = Result.load("run/result.json")
    assert evo.evaluate("run").summary.mean > 400
    assert "Held-out score" in evo.report("run").read_text()
    assert evo.resume("run", epochs=2).result.epochs == stored.epochs + 2
