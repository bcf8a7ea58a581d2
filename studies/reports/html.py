"""A report as one HTML file that needs nothing else."""

from base64 import b64encode
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from jinja2 import Environment, StrictUndefined

from evo.records import write_atomically
from evo.studies.reports.document import Chart, Report
from evo.studies.reports.drawing import render


def write_html(report: Report, path: Path) -> None:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    images = [
        b64encode(render(block, ["svg"])["svg"]).decode() if isinstance(block, Chart) else None
        for block in report.blocks
    ]
    packages = [f"{name} {version(name)}" for name in ("evo-toolkit", "numpy", "numba", "scipy")]
    page = template.render(
        report=report,
        blocks=zip(report.blocks, images, strict=True),
        provenance=report.provenance
        | {"Versions": ", ".join([*packages, f"Python {python_version()}"])},
    )
    write_atomically(path, page.encode())
