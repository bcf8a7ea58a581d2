"""Tables for other documents. Whatever a user has named stays text in each of them."""

import csv
import io
import re
from collections.abc import Sequence

from evo.reports.document import Data, Report, Table

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a row's end, LaTeX would read these two as options.
    "*": "{*}",
    "\n": " ",
}


def as_markdown(report: Report) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", " ".join(words.split()))

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    paragraphs = [f"# {text(report.title)}", *map(text, [report.lead, *report.findings])]
    for table in report.tables:
        rule = ["---" if index < table.labels else "--:" for index in range(len(table.columns))]
        header, *rows = ([text(cell) for cell in row] for row in (table.columns, *table.rows))
        grid = "\n".join(map(line, [header, rule, *rows]))
        paragraphs += [f"## {text(table.title)}", grid, text(table.note)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def as_latex(report: Report) -> str:
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(map(_latex_table, report.tables))


def _latex_table(table: Table) -> str:
    def text(words: str) -> str:
        return words.translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(map(text, row)) + r" \\" for row in (table.columns, *table.rows))
    alignment = "l" * table.labels + "r" * (len(table.columns) - table.labels)
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{text(table.title)}. {text(table.note)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(data: Data) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_inert, data.columns))
    writer.writerows([_inert(cell) for cell in row] for row in data.rows())
    return output.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula. The apostrophe marks it as text."""
    is_risky = isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@")
    return f"'{cell}" if is_risky else cell
