"""How a result shows itself at a prompt and in a notebook."""

from base64 import b64encode
from html import escape
from pathlib import Path

from evo.reports.document import Chart, Report
from evo.reports.drawing import render

SHOWN_FINDINGS, SHOWN_CHARTS = 4, 3


class Reported:
    """For dataclasses with `repr=False`."""

    path: Path
    report: Report

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path}: {' '.join(self.report.findings[:1])}>"

    def _repr_html_(self) -> str:
        lines = [*self.report.findings[:SHOWN_FINDINGS], self.report.lead, f"More: {self.path}"]
        charts = [block for block in self.report.blocks if isinstance(block, Chart)]
        return "".join(
            [
                f"<h4>{escape(self.report.title)}</h4>",
                *(f"<p>{escape(line)}</p>" for line in lines if line),
                *map(_figure, charts[:SHOWN_CHARTS]),
            ]
        )


def _figure(chart: Chart) -> str:
    title, image = escape(chart.title), b64encode(render(chart, ["png"])["png"]).decode()
    return (
        f'<p><b>{title}</b></p><img alt="{title}" width="600" src="data:image/png;base64,{image}">'
    )
