"""Write a report: one HTML file that needs nothing else, and its tables, data and figures."""

import re
from base64 import b64encode
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from jinja2 import Environment, StrictUndefined

from evo.reports import exports
from evo.reports.document import Chart, Report
from evo.reports.drawing import render
from evo.support.disk import replace_files
from evo.support.shell import pasteable

PAGE = "report.html"


def write_report(report: Report, folder: Path) -> Path:
    """Returns the page's path. A report can be drawn again, so nothing waits for the disk."""
    files = {"report.md": exports.as_markdown(report), "tables.tex": exports.as_latex(report)}
    files |= {f"{data.name}.csv": exports.as_csv(data) for data in report.data}
    images = [_draw(block, folder) if isinstance(block, Chart) else None for block in report.blocks]
    links = {caption: file for caption, file in report.links.items() if (folder / file).exists()}
    files[PAGE] = _page(report, images, links, list(files))
    replace_files(folder, {name: text.encode() for name, text in files.items()}, durable=False)
    return folder / PAGE


def _draw(chart: Chart, folder: Path) -> str:
    """Save the chart's files, and return the one for the page."""
    stem = re.sub(r"\W+", "-", chart.title.casefold()).strip("-")[:80]
    (folder / "figures").mkdir(exist_ok=True)
    drawn = render(chart, ["svg", "png"])
    images = {f"{stem}.{suffix}": content for suffix, content in drawn.items()}
    replace_files(folder / "figures", images, durable=False)
    return b64encode(drawn["svg"]).decode()


def _page(report: Report, images: list[str | None], links: dict[str, str], files: list[str]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    packages = [f"{name} {version(name)}" for name in ("evo-toolkit", "numpy", "numba", "scipy")]
    versions = ", ".join([*packages, f"Python {python_version()}"])
    provenance = {name: pasteable(text) for name, text in report.provenance.items()}
    return template.render(
        report=report,
        links=links,
        files=files,
        blocks=zip(report.blocks, images, strict=True),
        provenance=provenance | {"Versions": versions},
    )
