"""Draw charts, all in one style."""

import io
from collections.abc import Sequence

from evo.reports.document import Chart

WIDTH = 7.2
_STYLE = {
    "grid.color": "#e8eaed",
    "axes.edgecolor": "#c9ced6",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # Users' names may hold dollar signs.
    "svg.hashsalt": "evo",
}


def render(chart: Chart, formats: Sequence[str]) -> dict[str, bytes]:
    """The chart in each format. The caller's matplotlib settings and figures are left alone."""
    import matplotlib  # These take seconds to import.
    import seaborn as sns
    from matplotlib.figure import Figure

    with matplotlib.rc_context(sns.axes_style("whitegrid") | _STYLE):
        sns.set_palette("colorblind")
        figure = Figure(figsize=(WIDTH, chart.height), layout="constrained")
        chart.draw(figure.subplots())
        buffers = {name: io.BytesIO() for name in formats}
        for name, buffer in buffers.items():
            figure.savefig(buffer, format=name, dpi=200, metadata={"Creator": None, "Date": None})
    return {name: buffer.getvalue() for name, buffer in buffers.items()}
