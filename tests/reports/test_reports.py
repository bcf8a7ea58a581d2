import csv
from pathlib import Path

import evo


def test_names_stay_text_everywhere():
    names = ["<script>", "=1+1", "a_b&c", "$\\x{$"]
    path = Path("names.csv")
    path.write_text(",".join(names) + "\n1,2,3,4\n2,4,7,1\n4,4,1,0\n")
    folder = evo.compare(path).path.parent
    page, latex, markdown = (
        (folder / n).read_text() for n in ("report.html", "tables.tex", "report.md")
    )
    assert "<script>" not in page + latex + markdown
    assert "&lt;script&gt;" in page
    assert r"a\_b\&c" in latex
    with (folder / "scores.csv").open() as file:
        assert {row["method"] for row in csv.DictReader(file)} == {*names, "'=1+1"} - {"=1+1"}
    assert {figure.suffix for figure in (folder / "figures").iterdir()} == {".png", ".svg"}
