"""Draw charts, all in one style."""

import io
from collections.abc import Sequence

import matplotlib
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from evo.studies.reports.document import Chart

PALETTE = sns.color_palette("colorblind")
WIDTH = 7.2
_STYLE = {
    **sns.axes_style("whitegrid", {"grid.color": "#e8eaed", "axes.edgecolor": "#c9ced6"}),
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # Users' names may hold dollar signs.
    "svg.hashsalt": "evo",
}


def render(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    """The chart in each format. The caller's matplotlib settings and figures are left alone."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(WIDTH, chart.height), layout="constrained")
        chart.draw(figure.subplots())
        buffers = {name: io.BytesIO() for name in formats}
        for name, buffer in buffers.items():
            figure.savefig(buffer, format=name, dpi=200, metadata={"Creator": None})
    return {name: buffer.getvalue() for name, buffer in buffers.items()}
