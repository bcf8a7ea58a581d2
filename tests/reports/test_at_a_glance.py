"""A report's answer, links and figures: on a page, on a phone and in a notebook."""

from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pytest
from replay_pages import HOSTILE

import evo
from evo.reports.summary import interval_text, number

CUT_OFF = """() => [...document.querySelectorAll("td, img, pre, p, dd")].filter((own) => {
  const [box, frame] = [own, own.closest("section")].map((part) => part.getBoundingClientRect());
  return box.right > Math.min(frame.right, innerWidth) || own.scrollWidth > own.clientWidth + 1;
}).map((own) => own.innerText || own.alt)"""


def linked(page):
    links = page.eval_on_selector_all("a", "(all) => all.map((own) => [own.innerText, own.href])")
    return {text: Path(url2pathname(urlparse(href).path)) for text, href in links}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return evo.evolve("cartpole", epochs=3, out=tmp_path_factory.mktemp("runs") / "a #1")


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [
        (5613.44, 88, "5,613"),
        (5613.44, 880, "5,610"),
        (0.85912, 0.022, "0.859"),
        (0.5, 0.0004, "0.50000"),
        (-0.0004, 0.3, "-0.0004"),
        (3, 900, "3"),
        (1199.25, 0, "1,199.25"),
        (1e-9, 1e-11, "1e-09"),
    ],
)
def test_a_figure_has_the_digits_that_its_interval_supports(value, margin, text):
    assert number(value, margin) == text


def test_an_interval_that_excludes_zero_is_not_rounded_to_it():
    assert interval_text((0.003, 8.2)) == "0.003 to 8.2"


@pytest.mark.parametrize(
    ("means", "answer"),
    [
        ((0, 9, 0), "b is the best of the 3: it is better than each of the others."),
        ((9, 9, 0), "None of the 3 is shown to be the best. Beaten by no other: a, b."),
        ((0, 0, 0), "None of the 3 is shown to be better than another."),
    ],
)
def test_several_methods_get_one_answer(means, answer, no_charts):
    noise = np.random.default_rng(0).normal(size=(3, 12))
    scores = dict(zip("abc", noise + np.array(means)[:, None], strict=True))
    assert evo.compare(scores).report.findings[0] == answer


@pytest.mark.usefixtures("either_width")
def test_reports_open_with_their_answer_link_to_their_files_and_clip_nothing(visit, run):
    comparison = evo.compare(run, evo.evolve("cartpole", epochs=1, seed=1), episodes=50)
    for result, path in ((run, run.folder.report), (comparison, comparison.path)):
        page = visit(path)
        assert page.inner_text(".findings p") == result.report.findings[0]
        assert page.evaluate(CUT_OFF) == []
        assert all(own.is_file() for own in linked(page).values())
    assert run.folder.report in linked(page).values()
    assert linked(visit(run.folder.report))["Watch it play"] == run.folder.replay
    assert list(linked(visit(run.folder.replay)).values()) == [run.folder.report]


def test_a_search_links_to_its_winner(visit, no_charts):
    found = evo.search("cartpole", trials=2, steps=20_000)
    assert linked(visit(found.path / "report.html"))["The winner's run"].samefile(
        found.winner.folder.report
    )


def test_results_show_themselves_briefly(run):
    comparison = evo.compare({HOSTILE: [1, 2, 3], "plain": [4, 5, 7]})
    for result in (run, comparison):
        assert result.report.findings[0] in repr(result)
        assert len(repr(result)) < 400
        assert "<img alt=" in result._repr_html_()
    assert HOSTILE not in comparison._repr_html_()
    assert len(repr(run.policy)) < 100
    assert run.history["epoch"].tolist() == list(range(1, run.result.epochs + 1))
    assert list(run.history.columns) == list(evo.Epoch._fields)
