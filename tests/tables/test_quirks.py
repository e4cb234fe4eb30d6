"""Made-up miniatures of instrument, weather, statistics-office and course files."""

import datetime
import json
from pathlib import Path

import numpy as np
import pytest

from mlpstudio.tables import source
from mlpstudio.tables.plan import find_columns, propose
from mlpstudio.tables.reader import parse_value, read_table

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
