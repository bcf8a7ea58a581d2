"""Whatever they are given, our parsers soon succeed or raise a one-line InputError.

For a longer search: EVO_FUZZ_EXAMPLES=5000 pytest tests/test_fuzz.py
"""

import copy
import csv
import io
import json
import os
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import evo
from evo import tasks
from evo.cli import parsing
from evo.problems.families import Architecture
from evo.spreadsheets.numbers import parse
from evo.spreadsheets.sheet import read_sheet
from evo.studies.experiments.plan import read_study
from evo.studies.results.sources import Reading
from evo.studies.search import space
from evo.support import records
from evo.tasks.battler.lineups.files import join_names, parse_lineup, read_lineups
from evo.tasks.battler.rosters.notation import parse_abilities
from evo.tasks.battler.rosters.unit_table import UnitTable
from evo.tasks.battler.rosters.units import Ability, Effect, Keyword, Roster, Target, Trigger, Unit
from evo.tasks.combat import roster as combat
from evo.tasks.combat import tables
from evo.training.settings import Budget

SLOW_SECONDS = 2
POLICY = Path(__file__).parent / "data" / "format-1" / "policy.json"
EVENTS = (Path(__file__).parent / "spreadsheets" / "events.out.tfevents.1").read_bytes()

fuzz = settings(
    max_examples=int(os.environ.get("EVO_FUZZ_EXAMPLES", 30)),
    # Each example overwrites the files that it reads.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

NAMES = ["Pup", "Sly, the Fox", 'Al "Bo"', "Größe", "Mark 2", "King's Guard", "Mean"]
UNITS = Roster(
    units=tuple(Unit(name=name, attack=1, health=1, tribes=("Beast",)) for name in NAMES)
)


def attempt(function, *arguments):
    """The result, or None if the input is refused."""
    start = time.process_time()
    try:
        return function(*arguments)
    except evo.InputError as error:
        assert len(str(error).splitlines()) == 1
        return None
    finally:
        assert time.process_time() - start < SLOW_SECONDS


def saved(content, name="file.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def one_of(words):
    return st.sampled_from(words.split("|"))


def jumbled(pieces, separator=""):
    return st.lists(pieces, max_size=8).map(separator.join)


# All of Unicode would rarely hit a character that matters.
TEXT = st.text(
    "ab01 \t\n\r\0\"',;:.=+-/\\#%[]{}_eß\u0130²\u0663\u0308\xa0\u2028\ufeff🙂", max_size=12
)
NUMERALS = one_of("0|1|2|7|-1|1.5|1,5|1,234|1.234|1e308|-1e308|1e999|1e-320|nan|inf|5%|1_0|²")
NUMERALS |= st.sampled_from([30, 400, 5000]).map("9".__mul__)
SCALARS = st.one_of(
    st.sampled_from([None, True, 0, 1, -1, 6, 100, 300, 999, 3000, 2**63, 10**400, 0.5, 1e308]),
    st.floats(),
    NUMERALS,
    TEXT,
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


def places(document, path=()):
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document)):
            yield (*path, key)
            yield from places(document[key], (*path, key))


@st.composite
def mutated(draw, document, values=VALUES):
    """With one entry, at any depth, replaced or left out."""
    document = parent = copy.deepcopy(document)
    *path, last = draw(st.sampled_from(list(places(document))))
    for key in path:
        parent = parent[key]
    if draw(st.integers(0, 5)) == 5:
        del parent[last]
    else:
        parent[last] = draw(values)
    return document


# Abilities

TRIGGERS = {
    "start": {"trigger": Trigger.START},
    "with 3 Beasts": {"trigger": Trigger.START, "needs": 3, "about": "Beast"},
    "on attack": {"trigger": Trigger.ATTACK},
    "hurt": {"trigger": Trigger.HURT},
    "death": {"trigger": Trigger.DEATH},
    "friend death": {"trigger": Trigger.FRIEND_DEATH},
    "friend Beast summon": {"trigger": Trigger.FRIEND_SUMMON, "about": "Beast"},
}
TARGETS = {
    "self": {"target": Target.SELF},
    "neighbours": {"target": Target.NEIGHBOURS},
    "all friends": {"target": Target.FRIENDS},
    "random Beast": {"target": Target.FRIENDS, "among": "Beast", "picks": 1},
    "2 random enemy Beasts": {"target": Target.ENEMIES, "among": "Beast", "picks": 2},
}
CLAUSE_WORDS = one_of("summon|buff|damage|grant|it|all|random|with|friend|divine|Pup|+1/+1|:|;")
CLAUSE_WORDS |= st.sampled_from([*TRIGGERS, *TARGETS]) | NUMERALS | TEXT


@st.composite
def clauses(draw):
    """A text, and the ability that it means."""
    when, who = draw(st.sampled_from(list(TRIGGERS))), draw(st.sampled_from(list(TARGETS)))
    attack, health = draw(st.integers(-100_000, 100_000)), draw(st.integers(0, 100_000))
    count, keyword = draw(st.integers(1, 7)), draw(st.sampled_from(list(Keyword)))
    text, effect, fields = draw(
        st.sampled_from(
            [
                (f"summon {count} Pup", Effect.SUMMON, {"picks": count, "token": "Pup"}),
                (f"buff {who} {attack:+}/+2", Effect.BUFF, {"attack": attack, "health": 2}),
                (f"damage {who} {health}", Effect.DAMAGE, {"health": health}),
                (f"grant {who} {keyword.name}", Effect.GRANT, {"keyword": keyword}),
            ]
        )
    )
    fields |= TRIGGERS[when] | ({} if effect == Effect.SUMMON else TARGETS[who])
    return f"{when}: {text}", Ability(effect=effect, **fields)


@fuzz
@given(st.lists(clauses(), max_size=4), one_of(";|; |\n"), one_of(" |  |\xa0"))
def test_abilities_mean_what_was_written(written, separator, blank):
    text = separator.join(text for text, _ in written).replace(" ", blank)
    assert parse_abilities(text, UNITS) == tuple(ability for _, ability in written)


@fuzz
@given(clauses(), st.integers(0, 7), CLAUSE_WORDS, jumbled(CLAUSE_WORDS, " "))
def test_any_ability(clause, index, word, jumble):
    words = clause[0].split()
    words[index % len(words)] = word
    for text in (" ".join(words), jumble, f"hurt: {jumble}"):
        attempt(parse_abilities, text, UNITS)


# Lineups

LINEUPS = st.lists(st.integers(0, len(NAMES) - 1), min_size=2, max_size=7).map(tuple)


@fuzz
@given(st.lists(LINEUPS, min_size=1, max_size=4), one_of(",|;|\t"))
def test_lineups_are_read_as_written(lineups, delimiter):
    names = [UNITS.names(lineup) for lineup in lineups]
    lines = list(map(join_names, names))
    assert [parse_lineup(line, UNITS) for line in lines] == lineups
    assert parse_lineup(join_names(names[0][:1]), UNITS) == lineups[0][:1]
    header = [f"unit {place}" for place in range(1, 8)]
    for text in ("\n".join(lines), as_csv([header, *names], delimiter)):
        assert list(read_lineups(saved(text), UNITS).lineups) == lineups


@fuzz
@given(
    one_of("|lineup\n|unit 1,weight\n|Weight;Unit 2;Unit 1\n"),
    jumbled(one_of('Pup|Pup,|Sly|the Fox|,|;|"|\n|unit 1') | NUMERALS | TEXT),
    st.lists(NUMERALS, max_size=3),
)
@example("", "", ["1e308", "1e308"])
def test_any_lineups(header, text, weights):
    attempt(parse_lineup, text, UNITS)
    weighted = as_csv([["lineup", "weight"], *(["Pup", weight] for weight in weights)])
    for content in (header + text, weighted):
        if mixture := attempt(read_lineups, saved(content), UNITS):
            assert sum(mixture.weights) == pytest.approx(1)
            assert len(mixture.lineups) == len(mixture.weights)
            assert all(mixture.lineups)


# Options


@fuzz
@given(VALUES, TEXT | NUMERALS)
def test_pairs(value, text):
    written = json.dumps(value)
    assert json.dumps(parsing.pairs([f"max-cost={written}"])["max_cost"]) == written
    attempt(parsing.pairs, [text, f"key={text}"])
    assert parsing.pairs([f"key=x{text}"]) == {"key": f"x{text}"}


@fuzz
@given(st.lists(st.integers(1, 999), min_size=1, max_size=5), jumbled(NUMERALS | TEXT, ","))
def test_hidden(widths, text):
    def read(text):
        return Architecture.checked(parsing.keywords({"hidden": text})).hidden

    assert read(", ".join(map(str, widths))) == tuple(widths)
    assert all(width > 0 for width in attempt(read, text) or ())


@fuzz
@given(st.integers(1, 10**6), NUMERALS | TEXT, one_of("|s|m|H| h|min"))
def test_time(hours, number, unit):
    spellings = (f"{hours}h", f"{60 * hours} m", f"{3600 * hours}.0s", f"{3600 * hours}")
    assert {Budget.checked({"time": text}).time for text in spellings} == {3600 * hours}
    if budget := attempt(Budget.checked, {"time": number + unit}):
        assert 0 < budget.time < np.inf


@fuzz
@given(VALUES, TEXT)
def test_the_options_of_every_task(value, other_key):
    for options_type in dict.fromkeys(tasks.module_of(name).Options for name in tasks.BUILT_IN):
        for key in (*options_type.model_fields, other_key):
            if options := attempt(options_type.checked, {key: value}):
                assert options_type.checked(json.loads(options.model_dump_json())) == options


@fuzz
@given(mutated({"step": {"low": 1, "high": 9, "log": True, "points": 3}, "hidden": [4, [8, 8]]}))
@example({"step": {"low": 1, "high": 10**400}})
@example({"step": {"low": -1e308, "high": 1e308}})
@example({"step": []})
def test_any_search_space(entries):
    if dimensions := attempt(space.parse_space, entries):
        last = space.grid_point(dimensions, space.grid_size(dimensions) - 1)
        assert last.keys() == entries.keys()


# Numbers and tables

FINITE = st.floats(allow_nan=False, allow_infinity=False)
HEADINGS = one_of("seed|episode|method|score|a|b||name|attack|hp|tribes|abilities|token|Mean")
CELLS = NUMERALS | HEADINGS | one_of("win|NA|Pup|death: summon Pup|# note|'=|sep=;") | TEXT
SCORE_ROWS = [["method", "seed", "episode", "score"]]
SCORE_ROWS += [[m, seed, episode, "1.5"] for m in "ab" for seed in "12" for episode in "12"]
UNIT_ROWS = [
    ["name", "attack", "health", "level", "cost", "tribes", "keywords", "abilities", "token"],
    ["Pup", "1", "1", "", "", "Beast", "", "", "x"],
    ["Wolf", "2", "3", "1", "2.5", "Beast", "taunt", "death: summon Pup", ""],
    ["Pack", "", "", "", "", "", "", "with 2 Beast: buff all Beast +1/+1", ""],
]


def read_as_anything(path):
    if sheet := attempt(read_sheet, path):
        assert {len(cells) for cells in sheet.columns} <= {len(sheet.row_numbers)}
    attempt(UnitTable, path)
    attempt(read_lineups, path, UNITS)
    for named in ({"a": [path]}, {"a": [path], "b": [path]}):
        if found := attempt(Reading.of({}, None, False).evidence, named):
            assert np.isfinite(found.scores["score"]).all()


@fuzz
@given(FINITE, jumbled(NUMERALS | one_of(".|,| |'|e|-|%|000") | TEXT))
def test_numbers(number, text):
    for written in (repr(number), f"{number:,}"):
        assert parse(written, ".") == number
        assert parse(written.translate(str.maketrans(".,", ",.")), ",") == number
    for mark in ".,":
        assert np.isfinite(attempt(parse, text, mark) or 0)


@fuzz
@given(
    st.lists(st.tuples(FINITE, FINITE), min_size=1, max_size=5),
    one_of(",|;|\t"),
    one_of(".|,"),
    one_of("utf-8|utf-8-sig|utf-16|cp1252"),
)
def test_a_table_is_read_as_written(rows, delimiter, mark, encoding):
    cells = [[f"{number:.16e}".replace(".", mark) for number in row] for row in rows]
    sheet = read_sheet(saved(as_csv([["Größe", "b"], *cells], delimiter).encode(encoding)))
    assert sheet.names == ["Größe", "b"]
    assert list(zip(sheet.numbers(0), sheet.numbers(1), strict=True)) == rows


@fuzz
@given(
    st.lists(st.lists(CELLS, max_size=4), max_size=5)
    | mutated(SCORE_ROWS, CELLS)
    | mutated(UNIT_ROWS, CELLS),
    one_of(",|;|\t| "),
)
def test_any_table(rows, delimiter):
    read_as_anything(saved("\n".join(map(delimiter.join, rows))))


@fuzz
@given(
    VALUES
    | mutated({"a": [1, 2], "b": [3, 4]})
    | mutated({"a": {"scores": [1, 2], "seeds": [1, 2]}, "b": {"scores": [3], "seeds": [1]}})
    | mutated([{"method": method, "score": 1} for method in "aabb"])
    | mutated({"a": {"x": [1, 2], "y": 3}, "b": {"x": [4]}})
    | mutated({"columns": ["a", "b"], "index": ["x", "y"], "data": [[1, 2], [3, 4]]})
    | mutated({"schema": {"primaryKey": ["index"]}, "data": [{"index": 0, "a": {"b": 1}}]})
    | mutated([[1.7e9, 1, 0.5], [1.8e9, 2, 0.7]])
)
def test_any_json_table(document):
    read_as_anything(saved(json.dumps(document), "file.json"))


@fuzz
@given(st.binary(max_size=30), one_of("csv|jsonl|xlsx|toml|npz|csv.gz|tfevents"))
def test_any_bytes(content, suffix):
    read_as_anything(path := saved(content, f"file.{suffix}"))
    for reader in (combat.read_roster, read_study, evo.Policy.load):
        attempt(reader, path)


@fuzz
@given(st.integers(0, len(EVENTS) - 1), st.binary(min_size=1, max_size=3))
def test_any_damage_to_an_event_file(place, damage):
    read_as_anything(saved(EVENTS[:place] + damage + EVENTS[place + len(damage) :], "a.tfevents"))


# Rosters

SPECIES = {"types": ["flame"], "base": [70] * 6, "builds": [{"moves": ["ram"]}]}
BUILD = {"moves": ["ram", "rest"], "abilities": ["hot"], "items": ["hot"], "stats": [99] * 6}
COMBAT = {
    "types": {"flame": {"half": ["flame"], "blocks": ["burn"], "stronger_in": "sun"}},
    "moves": {
        "ram": {"type": "flame", "kind": "physical", "power": 90, "hits": [2, 5], "recoil": 0.3},
        "rest": {"type": "flame", "uses": 8, "priority": 1, "boosts": {"speed": 2}},
    },
    "traits": {
        "hot": {
            "factors": [{"of": "power", "by": 1.5, "when": ["sun"], "types": ["flame"]}],
            "perks": ["loafs"],
            "absorbs": "flame",
        }
    },
    "species": {"A": SPECIES | {"level": 80, "weight": 50, "builds": [BUILD]}},
    "teams": [[["A", 0], ["B", 0], ["C", 0], ["D", 0], ["E", 0], ["F", 0]]],
}
TERMS = one_of("flame|ram|hot|A|sun|none|status|health|accuracy|defending|")


def catalog_of(document):
    if isinstance(document.get("species"), dict):
        document = document | {"species": document["species"] | dict.fromkeys("BCDEF", SPECIES)}
    return tables.Catalog(combat.Roster.checked(document))


def test_the_roster_that_is_mutated_is_valid():
    assert len(catalog_of(COMBAT).tables.fighters) == 6


@fuzz
@given(mutated(COMBAT, st.integers(0, 100) | TERMS | VALUES))
def test_any_roster(monkeypatch, document):
    monkeypatch.setattr(tables, "DRAWN_TEAMS", 8)
    if catalog := attempt(catalog_of, document):
        # Compiled code follows these indices unchecked.
        fighters, teams = catalog.tables.fighters, catalog.tables.teams
        assert 0 <= teams.min() <= teams.max() < len(fighters)
        assert np.isin(fighters["moves"], [0, *catalog.moves.values()]).all()
        assert all((fighters[field] > 0).all() for field in ("stats", "weight", "level"))


# Encodings and sizes


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_toml_is_utf_8_and_json_any_unicode(encoding, ending):
    text = POLICY.read_text().replace("\n", ending)
    assert evo.Policy.load(saved(text.encode(encoding))) == evo.Policy.load(POLICY)
    path = saved(f'a = "ö"{ending}b = 1{ending}'.encode(encoding))
    if encoding.startswith("utf-8"):
        assert records.read_toml(path) == {"a": "ö", "b": 1}
    else:
        with pytest.raises(evo.InputError, match=r"UTF-8\. Save it"):
            records.read_toml(path)


@pytest.mark.parametrize(("reader", "megabytes"), [(read_study, 1), (combat.read_roster, 20)])
def test_large_files_are_refused_unparsed(reader, megabytes):
    with pytest.raises(evo.InputError, match=f"over the limit of {megabytes} MB"):
        reader(saved(bytes(megabytes * 10**6 + 1)))


def test_a_file_at_the_limit_is_read():
    assert records.read_toml(saved("a = 1".ljust(10**6))) == {"a": 1}


def test_nothing_is_saved_that_is_too_large_to_load(monkeypatch):
    policy = evo.Policy.load(POLICY)
    monkeypatch.setattr(records, "SAVED_MEGABYTES", 0)
    with pytest.raises(evo.InputError, match="is over the limit"):
        evo.Policy.load(POLICY)
    with pytest.raises(evo.InputError, match="would be over the limit"):
        policy.save("policy.json")
