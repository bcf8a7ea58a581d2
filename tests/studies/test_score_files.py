import json
import tomllib
from pathlib import Path

import openpyxl
import pytest

import evo
from evo.spreadsheets import formats
from evo.tasks import study_files

pytestmark = pytest.mark.usefixtures("no_charts")

CLEAN = "seed,Größe,tree\n1,1200.5,3.25\n2,14,2\n3,-1.75,0.5\n"
SCORES = {"größe": [1200.5, 14, -1.75], "tree": [3.25, 2, 0.5]}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
LONG = [(m, i, s) for m, own in SCORES.items() for i, s in enumerate(own, 1)]


def compare(*texts, suffix=".csv", **keywords):
    paths = [Path(name + suffix) for name in "abc"[: len(texts)]]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return evo.compare(*paths, **keywords)


def scores(result):
    return {sample.name.lower(): sample.scores.tolist() for sample in result.samples}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace("1200", "1.200"),
        CLEAN.replace("1200.5", '"1,200.5"').replace("-", "\N{MINUS SIGN}"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
        "Results of 2026\n\n" + CLEAN,
        "Results, final\nExported,2026\n" + CLEAN,
        "Results;;\n;;\n" + SEMICOLONS,
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("seed", "SEED ").replace("tree", "Tree").replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "Mean,404.25,1.9\nStd Dev,1,1\nMax,1200.5,3.25\n",
        CLEAN.replace(",", "  "),
        CLEAN.replace("seed", "Iteration"),
        CLEAN.replace("seed", "# seed"),
        "Seed,Rate,Episode,Score\n"
        + "".join(f"{i},{m},{e},{s + e}\n" for m, i, s in LONG for e in (-1, 1)),
        ",Größe,tree\n0,1200.5,3.25\n1,14,2\n2,-1.75,0.5\n",
        "Method,Seed,Score\n" + "".join(f"{m},{i},{s}\n" for m, i, s in LONG),
    ],
)
def test_files_as_people_save_them(saved):
    result = compare(saved)
    assert (scores(result), result.paired) == (SCORES, True)


@pytest.mark.parametrize(
    "document",
    [
        SCORES,
        [{"method": m, "seed": i, "score": s} for m, i, s in LONG],
        {method: dict(enumerate(own)) for method, own in SCORES.items()},
    ],
)
def test_json(document):
    assert scores(compare(json.dumps(document), suffix=".json")) == SCORES


def test_a_workbook_with_a_title_and_a_sheet_of_notes():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Results"], [], ["seed", *SCORES], *zip((1, 2, 3), *SCORES.values(), strict=True)):
        sheet.append(row)
    book.save("scores.xlsx")
    assert scores(evo.compare("scores.xlsx")) == SCORES


@pytest.mark.parametrize("saved", ["1.5\n2\n4\n", "1,5\n2\n4", "My run\nscore\n1,5\n2,0\n4,0\n"])
def test_one_number_a_line(saved):
    result = compare(saved, "1\n2\n3\n")
    assert (scores(result)["a"], result.paired) == ([1.5, 2, 4], False)
    assert compare(saved, "1\n2\n3\n", paired=True).pairs[0].probability_of_improvement == 2.5 / 3


def test_the_published_lists(command):
    for name, own in tomllib.loads(study_files()["dino-paper"].read_text("utf-8"))[
        "published"
    ].items():
        Path(f"{name}.txt").write_text("\n".join(map(str, own)))
    printed = command.json("compare network.txt tree.txt")
    assert printed["means"] == pytest.approx({"network": 3381.99, "tree": 1068.18}, abs=0.005)
    assert not printed["paired"]
    assert printed["pairs"][0].keys() >= {"a", "b", "n", "mean_difference", "t_p", "rank_p"}
    assert all(text in command("compare network.txt tree.txt").out for text in ("3,382", "Welch"))


def test_rows_pair_by_seed_and_unmatched_ones_are_reported():
    result = compare("seed,score\n1,10\n2,20\n3,30\n9,0\n", "score,Seed\n27,3.0\n9,01\n18,2\n,9\n")
    assert (result.pairs[0].n, result.pairs[0].mean_difference) == (3, 2)
    text = " ".join(result.report.findings)
    assert "1 unmatched of a" in text
    assert "b has no score in 1 rows: 5" in text


def test_a_gap_in_one_column_does_not_shift_the_pairs():
    result = compare("a,b\n1,\n2,1\n3,2\nNA,3\n")
    assert (result.pairs[0].n, result.pairs[0].mean_difference) == (2, 1)


@pytest.mark.parametrize(
    ("texts", "keywords", "cause"),
    [
        (["a,b\n1,2\n3,oops\n"], {}, "row 3, column b: 'oops'"),
        (["a,b\n1,2\n3,inf\n"], {}, "not a finite number"),
        (["seed,a,b\n1,1,2\n2,3,4\n3,3,5\nAll,7,11\n"], {}, "If it is a summary"),
        (["seed,score,time\n1,1,2\n2,3,4\n"], {}, "--by"),
        (["a;b\n1.234;950\n2.345;900\n"], {}, "decimal or a thousands"),
        (["5\n\n7\n9\n", "5\n7\n\n9\n"], {"paired": True}, "no empty ones"),
        (["a,b\n1,2\n"], {}, "needs 2"),
        (["a,b\n"], {}, "no rows"),
        ([""], {}, "empty"),
        ([b"\x00\x01\x02"], {}, "not a text file"),
        (["1,5\n2,5\n", "1\n2\n"], {}, "one number or two"),
        (['a,b\n"1,234",2\n3,4\n'], {}, "decimal or a thousands"),
        (["a,b\n1,5,2\n3,4\n"], {}, "no name"),
        (["seed,score\n1,1\n1,2\n", "seed,score\n1,1\n2,2\n"], {}, "more than once"),
        (["seed,score\n1,1\n2,2\n", "seed,score\n3,1\n4,2\n"], {}, "--unpaired"),
        (["seed,score\n1,1\n2,2\n", "1\n2\n"], {"paired": True}, "Only some"),
        (["1\n2\n3\n", "1\n2\n"], {"paired": True}, "equally many"),
        (["loss,time\n1,2\n3,4\n"] * 2, {}, "--column"),
        (["loss,time\n1,2\n3,4\n"] * 2, {"column": "los"}, "Did you mean 'loss'"),
    ],
)
def test_unclear_files_are_refused_with_the_cause(texts, keywords, cause):
    with pytest.raises(evo.InputError, match=cause):
        compare(*texts, **keywords)
    assert not Path("reports").exists()


def test_numbers_may_name_the_methods():
    expected = {"16": [1, 2], "32": [3, 5]}
    assert scores(compare("Results\nseed,16,32\n1,1,3\n2,2,5\n")) == expected
    assert scores(compare("hidden,score\n16,1\n16,2\n32,3\n32,5\n")) == expected


def test_a_column_of_remarks_does_not_split_separate_files():
    text = "score,status\n1,ok\n2,ok\n3,crash\n4,crash\n"
    assert list(scores(compare(text, text))) == ["a", "b"]


def test_a_method_is_one_however_its_accents_are_stored():
    text = "method,score\n\u00e9,1\ne\u0301,2\nb,3\nb,5\n"
    assert scores(compare(text)) == {"\u00e9": [1, 2], "b": [3, 5]}


def test_json_lines_end_at_line_ends_only_and_errors_name_the_line():
    text = "".join(f'{{"a": {n}, "b": {n * n}, "note": "x\u2028y"}}\r\n' for n in (1, 2))
    assert scores(compare(text, suffix=".jsonl")) == {"a": [1, 2], "b": [1, 4]}
    with pytest.raises(evo.InputError, match="line 3 column 7"):
        compare(text + '{"a": }', suffix=".jsonl")


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [("B3", "#DIV/0!", "row 3, column b: '#DIV/0!'"), ("Z1000000", "x", "over 20,000,000 cells")],
)
def test_faults_in_a_workbook(cell, value, cause):
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2], [3, 5], [4, 4]):
        book.active.append(row)
    # Far from A1, a lone cell costs no memory until the sheet is filled out.
    (book.active if cell == "B3" else book.create_sheet())[cell] = value
    book.save("scores.xlsx")
    with pytest.raises(evo.InputError, match=cause):
        evo.compare("scores.xlsx")


@pytest.mark.parametrize(
    ("text", "suffix", "cause"),
    [
        ("1\n" * 200, ".txt", "over 50 rows"),
        ("1\n" + "\n" * 200, ".txt", "over 50 rows"),
        ("a,b,c,d\n" + "1,2\n" * 50, ".csv", "over 200 cells"),
        ("a," * 1001, ".csv", "over 1,000 columns"),
        ("1," * 100_000, ".csv", "all records on one line"),
        ("[" + "1," * 201, ".json", "over 200 cells"),
        (json.dumps([{f"k{n}": 1} for n in range(20)]), ".json", "over 200 cells"),
    ],
    ids=range(7),
)
def test_tables_beyond_the_limits(monkeypatch, text, suffix, cause):
    monkeypatch.setattr(formats, "MAX_ROWS", 50)
    monkeypatch.setattr(formats, "MAX_CELLS", 200)
    with pytest.raises(evo.InputError, match=cause):
        compare(text, suffix=suffix)
