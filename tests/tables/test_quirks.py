"""Made-up miniatures of instrument, weather, statistics-office and course files."""

import datetime
import json
from pathlib import Path

import numpy as np
import pytest

from mlpstudio.errors import StudioError
from mlpstudio.tables import source
from mlpstudio.tables.plan import find_columns, propose
from mlpstudio.tables.reader import parse_value, read_table, read_text

FOLDER = Path(__file__).parents[1] / "fixtures" / "tables"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def system_language(request, monkeypatch):
    page = next((p for p in ("cp949", "cp1251") if p in request.node.name), "cp1252")
    monkeypatch.setattr(source, "system_code_page", lambda: page)


@pytest.mark.parametrize("file", EXPECTED)
def test_each_reads_as_expected(file):
    expected, table = EXPECTED[file], read_table(FOLDER / file)
    columns, plan = {column.name: column for column in table.columns}, propose(table)
    assert (table.rows, len(columns)) == (expected["rows"], expected["columns"])
    assert [column.kind for column in table.columns] == expected["kinds"]
    assert table.options.sheet == expected.get("sheet")
    if "names" in expected:
        names = [name.replace("row name", "(unnamed)") for name in columns]
        assert (names if table.options.header else None) == expected["names"]
    if "target" in expected:
        assert [plan.roles.index("target")] == find_columns(table, expected["target"])
    if "task" in expected:
        assert plan.classify == (expected["task"] == "classes")
    for name, mean in expected.get("means", {}).items():
        assert columns[name].mean == pytest.approx(mean, rel=1e-5)
    for name, count in expected.get("missing", {}).items():
        assert columns[name].missing == count


@pytest.mark.parametrize("file", EXPECTED)
def test_a_single_cell_reads_as_it_did_in_its_column(file):
    table = read_table(FOLDER / file)
    for column, cells in zip(table.columns, zip(*table.cells())):
        if column.kind != "category":
            alone = [parse_value(c, column.kind, column.spelling, column.unit) for c in cells]
            np.testing.assert_array_equal(alone, column.values)


@pytest.mark.parametrize(
    ("file", "first", "last"),
    [
        ("two_digit_birth_years.csv", "1954-03-14", "1988-03-14"),
        ("weighted_rows.arff", "2024-01-01", "2024-01-12"),
        ("turkish_months.csv", "2022-01-03", "2022-04-18"),
        ("time_before_date.csv", "2025-03-14 00:15", "2025-03-16 19:15"),
    ],
)
def test_dates(file, first, last):
    (days,) = (c.values for c in read_table(FOLDER / file).columns if c.kind == "date")
    since = [
        datetime.datetime.fromisoformat(t) - datetime.datetime(1970, 1, 1) for t in (first, last)
    ]
    assert days[[0, -1]] == pytest.approx([s.total_seconds() / 86400 for s in since], abs=1e-7)


@pytest.mark.parametrize(
    ("file", "labels"),
    [
        ("padded_codes.csv", ("007", "01", "1")),
        ("labels_with_full_stops.csv", ("high", "low")),
        ("ditto_marks.csv", ("bolt",)),
        ("russian_cp1251.csv", ("ж", "м")),
    ],
)
def test_labels(file, labels):
    assert [c.categories for c in read_table(FOLDER / file).columns if c.categories] == [labels]


def test_values_beyond_the_scale_are_its_limits():
    table = read_table(FOLDER / "beyond_the_scale.csv")
    assert table.columns[0].values[[5, 15]].tolist() == [10, 90]
    assert '"<10"' in table.notes[0]


def test_a_code_page_is_named_and_never_keeps_the_preview_from_opening(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("名前,高さ\n1,2\n".encode("cp932"))
    assert "code page cp1252" in read_table(path).notes[0]


@pytest.mark.skipif(source.sys.platform == "win32", reason="Windows does not use these variables")
@pytest.mark.parametrize(
    ("language", "page"),
    [("ru_RU.UTF-8", "cp1251"), ("zh_TW", "big5hkscs"), ("zh_CN", "gb18030"), ("C", "cp1252")],
)
def test_the_code_page_follows_the_language(monkeypatch, language, page):
    monkeypatch.undo()
    monkeypatch.setenv("LC_ALL", language)
    assert source.system_code_page() == page


ROWS = [[i + 0.5, i * 7 % 11 + 10, i * i + 0.25] for i in range(12)]


def lines(separator, rows=ROWS):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"setting {i},{i}\n" for i in range(300)) + "a,b,c\n" + lines(",", ROWS * 20),
        "slope,offset,r\n1.5,2,0.9\n\na,b,c\n" + lines(","),
        "a,b,c\n" + lines(",") + "\nResults\nslope,offset,r\n1.5,2,0.9\n",
        "a,b,c\n" + lines(",") + "==========\nFootnotes\n1,Rounded\n",
        "a,b,c\n5s,14n,20d\n" + lines(","),
        "Three word title\n\na b c\n***\n" + lines(" "),
        "Data:  a  b  c\n" + lines("  "),
        "a b c\n" + lines(" ") + "\nSource: census 2020\n",
        "# a b c\n#--------\n" + lines(" "),
        "# Station,Height\n# a,b,c\n# \n" + lines(","),
        "% About\n  this file\n@relation r\n"
        + "".join(f"@attribute {name} real\n" for name in "abc")
        + "@data\n"
        + lines(","),
    ],
    ids=range(11),
)
def test_the_longest_block_is_the_table(text):
    table = read_text(text)
    assert [column.name for column in table.columns] == ["a", "b", "c"]
    found = np.array([column.values for column in table.columns]).T
    assert found.tolist() == ROWS * (20 if "setting" in text else 1)


@pytest.mark.parametrize("top", ["Hilltop\n37.7 105.9 m version 1\n", "Pixels: 2048\nBegin data\n"])
def test_details_above_a_table_without_names_are_no_row(top):
    table = read_text(top + lines(" ", [[*row, *row] for row in ROWS]))
    assert (table.rows, table.options.header, table.columns[0].missing) == (12, False, 0)


@pytest.mark.parametrize("header", ["once", "each", None])
@pytest.mark.parametrize("title", ["North{}", "Plot {}", "Trees of field {}", "Part {}: all of it"])
@pytest.mark.parametrize("form", ["{:14}{:>8}{:>8}{:>8}", "{},{},{},{}"])
def test_section_titles_are_no_rows(form, title, header):
    names = [form.format("tree", "a", "b", "c")]
    rows = [[tree, *row] for tree, row in zip(["red oak", "ash", "wych elm"] * 4, ROWS)]
    text = names * (header == "once")
    for part in range(3):
        text += [title.format(part), *names * (header == "each")]
        text += [form.format(*row) for row in rows[4 * part : 4 * part + 4]]
    table = read_text("\n".join(text))
    assert list(table.cells()) == [list(map(str, row)) for row in rows]
    assert table.columns[0].name == ("tree" if header else "column 1")
    assert any("with a title and no values" in note for note in table.notes)


@pytest.mark.parametrize("header", [["a", "b", "c"], []])
@pytest.mark.parametrize("title", ["{}", "Year {}", "March {}", "{} harvest results"])
@pytest.mark.parametrize("form", ["{:<8}{:<8}{}", "{:>8}{:>8}{:>8}", "{} {} {}", "{},{},{}", "pad"])
def test_years_in_titles_are_no_values(form, title, header):
    form, blanks = ("{},{},{}", ",,") if form == "pad" else (form, "")
    text = [form.format(*header)] if header else []
    for part in range(3):
        text += [title.format(2019 + part) + blanks]
        text += [form.format(*row) for row in ROWS[4 * part : 4 * part + 4]]
    table = read_text("\n".join(text))
    assert np.array([column.values for column in table.columns]).T.tolist() == ROWS
    assert table.options.header == bool(header)
    assert any(f'"{title.format(2020)}"' in note for note in table.notes)


@pytest.mark.parametrize("blanks", ["", ",,"])
@pytest.mark.parametrize("at", [3, 7])
def test_a_lone_year_among_years_stays_and_is_named(blanks, at):
    rows = [f"{2012 + i}" + (blanks if i == at else f",{i % 3},{i}.5") for i in range(8)]
    table = read_text("\n".join(["year,a,b", *rows]))
    assert table.columns[0].values.tolist() == list(range(2012, 2020))
    assert table.notes[0].startswith(f'Kept 1 row with only one cell filled: "{2012 + at}"')


@pytest.mark.parametrize(("modulus", "count", "verb"), [(9, 0, "Skipped"), (5000, 1, "Kept")])
def test_a_lone_year_is_found_in_the_middle_of_a_long_file(modulus, count, verb):
    rows = [f"{i % modulus},{i % 7},{i}.5" for i in range(40_000)]
    rows.insert(22_000, "2020,,")
    table = read_text("\n".join(["n,a,b", *rows]))
    assert table.rows == 40_000 + count
    assert table.notes[0].startswith(f"{verb} 1 row") and '"2020"' in table.notes[0]


def test_a_year_heads_a_section_beside_an_empty_margin_too():
    text = ",a,b,c\n" + "".join(
        f",{2019 + k},,\n" + lines(",", [["", *row] for row in ROWS[6 * k : 6 * k + 6]])
        for k in range(2)
    )
    assert np.array([c.values for c in read_text(text).columns[1:]]).T.tolist() == ROWS


@pytest.mark.parametrize(
    ("top", "form"),
    [
        ("Run {}\na,b,c\ns,V,mA\n", "{},{},{}"),
        ("\fDaily log      Page {}\n\n       a       b       c\n", "{:8}{:8}{:8}"),
    ],
)
def test_what_stands_above_the_table_may_come_again(top, form):
    pages = ([top.format(k), *(form.format(*r) + "\n" for r in ROWS)] for k in range(1, 4))
    table = read_text("".join(line for page in pages for line in page))
    assert np.array([column.values for column in table.columns]).T.tolist() == ROWS * 3


def test_columns_that_change_places_are_refused():
    with pytest.raises(StudioError, match='another order, "b a c"'):
        read_text("a,b,c\n" + lines(",") + "b,a,c\n" + lines(","))


@pytest.mark.parametrize(("first", "filled"), [(2019, True), (19, False)])
def test_a_year_written_once_holds_for_the_rows_below(first, filled):
    rows = [["" if i % 4 else first + i // 4, *row] for i, row in enumerate(ROWS)]
    column = read_text("year,a,b,c\n" + lines(",", rows)).columns[0]
    assert column.missing == (0 if filled else 9)
    assert not filled or column.values.tolist() == [2019] * 4 + [2020] * 4 + [2021] * 4


def test_a_lone_label_beside_empty_cells_stays_and_is_named():
    table = read_text("land,a,b\nEurope,,\nItaly,1,2\nSpain,3,5\nAsia,,\nLaos,2,7\nIran,4,1\n")
    assert any(note.startswith("Kept") and '"Asia"' in note for note in table.notes)


@pytest.mark.parametrize("form", ["{:12}{:>6}{:>6}", "{} {} {}"])
def test_cells_between_spaces_may_hold_spaces(form):
    towns = ["Oslo", "New York", "Rome", "Rio de Ouro", "Bern", "Graz", "Pisa"]
    rows = [["town", "a", "b"], *([town, i + 0.5, i] for i, town in enumerate(towns))]
    table = read_text("\n".join(form.format(*row) for row in rows))
    assert list(table.cells()) == [list(map(str, row)) for row in rows[1:]]


def test_aligned_text_is_cut_where_its_names_end():
    rows = [["week", "club", "n"], *([f"1991 W0{i}", f"FC {'x' * i}", i] for i in range(1, 9))]
    table = read_text("".join("{:>9}{:>13}{:>3}\n".format(*row) for row in rows))
    assert list(table.cells()) == [list(map(str, row)) for row in rows[1:]]


@pytest.mark.parametrize("form", ["{:12}{:12}{:12}", "{:>12}{:>12}{:>12}", "{:12}{:>8}{:>8}"])
def test_a_blank_and_a_space_in_one_aligned_row_do_not_cancel_out(form):
    rows = [["oak", "1.5", "7"], ["red ash", "", "8"], ["elm", "2.5", ""], ["", "3.5", "9"]]
    text = [form.format(*row).rstrip() for row in [["tree", "girth", "age"], *rows * 2]]
    table = read_text("\n".join([*text, "", "Source: survey of 2020, page 12"]))
    assert list(table.cells()) == rows * 2


def test_a_title_with_a_comma_is_no_header_of_two_columns():
    table = read_text("Pendulum, group A\nlength,period\n" + lines(",", [r[:2] for r in ROWS]))
    assert [column.name for column in table.columns] == ["length", "period"]


def test_a_first_row_of_labels_that_comes_again_is_data():
    assert read_text("drug,well\n" * 9 + "drug,ill\nnone,ill\n").rows == 11


def test_first_rows_of_words_do_not_hide_the_header():
    table = read_text("a,b,c\n" + "late,late,late\n" * 6 + lines(",", ROWS * 2))
    assert [column.name for column in table.columns] == ["a", "b", "c"]


def test_a_blank_in_aligned_columns_does_not_shift_the_row():
    rows = [[a, "" if i == 5 else b, c] for i, (a, b, c) in enumerate(ROWS)]
    body = "".join("{:>8}{:>8}{:>8}\n".format(*row) for row in rows)
    table = read_text("Time (s) Count Volts (V)\n" + body)
    found = {column.name: column.missing for column in table.columns}
    assert found == {"Time (s)": 0, "Count": 1, "Volts (V)": 0}


def second_column(cells):
    return read_text("n\tv\n" + lines("\t", enumerate(cells))).columns[1]


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*range(18, 90), 999, 999], (999,)),
        ([*range(1, 8), 98, 99, 99], (99, 98)),
        ([*range(-20, 35), -99.9], (-99.9,)),
        ([*range(600, 2000, 50), -200, -200], (-200,)),
        ([*range(-20, 35), *[-6553] * 3], (-6553,)),
        ([*range(18, 90), 99, 99], ()),  # ages
        ([*[0] * 80, 594, 3103, 7688, 15024, 99999, 99999], ()),  # a capped amount
        ([*range(28), *[999] * 100], ()),  # days since the last call, or never
        ([*range(60, 120), *[0] * 9], ()),
        ([*range(-90, 300, 7), -100, -100], ()),
        ([*range(40), -1, -1, -1], ()),
    ],
)
def test_only_far_off_codes_are_missing(cells, codes):
    column = second_column(cells)
    assert column.spelling.missing_codes == codes
    assert column.missing == sum(cell in codes for cell in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["<0.5", "<0.5", "<0.5", "0.7"], [0.5, 0.5, 0.5, 0.7]),
        ([*range(70, 90), "90+"], list(range(70, 91))),
        (["850", "1.2K", "3M"], [850, 1200, 3e6]),
        (["1.5D+03", "2.5D-01"], [1500, 0.25]),
        (["273.5K", "301.2K"], [273.5, 301.2]),
        (["04.03.70", "05.03.70"], [62, 63]),
        (["19700102:0600", "1970年1月3日", "Sun Jan 4 12:00:00 1970"], [1.25, 2, 3.5]),
        ([f"01/{m:02}/{y}" for y in (1970, 1971) for m in range(1, 13)], [0, 31, 59]),
        (["01", "02", "01", "12"], [1, 2, 1, 12]),
    ],
)
def test_values(cells, expected):
    assert second_column(cells).values[: len(expected)].tolist() == expected


@pytest.mark.parametrize(
    "labels",
    ["<=50K >50K", "0 1 2 3+", "NO >30 <30", "1B 2B 3B", "12345678901234567 12345678901234568"],
)
def test_labels_that_look_like_values(labels):
    assert set(second_column(labels.split() * 2).categories) == set(labels.split())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("plain_rows", range(200, 208))
def test_accents_that_begin_far_into_a_file_are_read(tmp_path, monkeypatch, encoding, plain_rows):
    monkeypatch.setattr(source, "_PIECE", 64)
    path = tmp_path / "t.csv"
    path.write_text("n,bird\n" + "1,crow\n" * plain_rows + "2,émeu à thé\n" * 99, encoding)
    assert set(read_table(path).columns[1].categories) == {"crow", "émeu à thé"}
