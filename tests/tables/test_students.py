"""Tables as people keep them: with units, totals, slips and several ways to type one label."""

import datetime

import numpy as np
import pytest

from mlpstudio.tables.plan import propose
from mlpstudio.tables.reader import parse_value, read_text
from mlpstudio.tables.table import ReadOptions

HEIGHTS = [151.5, 163.2, 170.4, 182.9, 158.1, 176.3, 190.7, 166.6, 172.8, 185.5, 160.9, 179.4]
WEIGHTS = [52, 61, 70, 88, 55, 74, 97, 63, 72, 81, 58, 79]
ROWS = [f"P{i},{h},{w}" for i, (h, w) in enumerate(zip(HEIGHTS, WEIGHTS))]
NAMES = "name,height,weight"


def read(*lines, **options):
    return read_text("\n".join(lines), options=ReadOptions(**options))


def column(cells, **options):
    table = read("n\tv", *(f"{i}\t{cell}" for i, cell in enumerate(cells)), **options)
    found = table.columns[1]
    spell = (lambda code: found.categories[int(code)]) if found.categories else float
    return [None if np.isnan(v) else spell(v) for v in found.values], " ".join(table.notes)


@pytest.mark.parametrize(
    ("lines", "noted"),
    [
        ([*ROWS, ",2058.3,850"], "summing up"),
        ([*ROWS, ",,850"], "summing up"),
        ([*ROWS, "Everybody,2058.3,850"], "summing up"),
        ([*ROWS, ",171.53,70.83"], "summing up"),
        ([*ROWS, "Class average,171.5,71"], "summing up"),
        ([*ROWS, "Total,2058.3,850", "Min,151.5,52", "Max,190.7,97", "n,12,12"], "4 rows summing"),
        (["Total,2058.3,850", *ROWS], "summing up"),
        ([*ROWS[:6], "A Total,1002.4,400", *ROWS[6:], "B Total,1055.9,450"], "2 rows summing"),
        (["text,cm,kg", *ROWS], "cm kg"),
        (["Who?,How tall?,How heavy?", "{id},{q1},{q2}", *ROWS], "q1"),
    ],
)
def test_rows_that_are_no_data_are_skipped_with_a_note(lines, noted):
    table = read(NAMES, *lines)
    for found in (table, read_text("\n".join([NAMES, *lines]), options=table.options)):
        assert [c.values.tolist() for c in found.columns[1:]] == [HEIGHTS, WEIGHTS]
        assert [",".join(row) for row in found.cells()] == ROWS
        assert len(found.columns[0].categories) == 12
    assert noted in " ".join(table.notes)


def test_a_total_below_a_long_table_is_found_and_can_be_kept():
    lines = ["a,b", *(f"{i},{i % 7}" for i in range(70_000)), "2449965000,210000"]
    assert read(*lines).rows == 70_000
    assert read(*lines, skip_footer=0).rows == 70_001


@pytest.mark.parametrize(
    "lines",
    [
        [NAMES, *ROWS, "Max,190.7,97"],
        [NAMES, *ROWS, "Zoe,171.5,71"],
        [NAMES, "Total Recall,170.5,60", *ROWS],
        [NAMES, "Al,17o.5,", *ROWS],
        [NAMES, "Al,absent,sick", *ROWS, "Bo,absent,sick"],
        ["who,goals", "a,1", "b,0", "c,1", "d,1", "e,3"],
        ["grade,stars", "Good,5", "Average,3", "Poor,1", "Good,4", "Poor,2", "Average,3"],
        ["sex,n", *["F,2", "M,3", "Total,5"] * 4, "F,1"],
        ["a,b", "10.25,100.5", "20.25,100.5", "10.25,200.5", "20.25,200.5", *["15.25,150.5"] * 2],
    ],
)
def test_rows_that_only_resemble_them_stay(lines):
    assert read(*lines).rows == len(lines) - 1


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([",Before,After", "name,size,size"], ["name", "Before size", "After size"]),
        (["name,Body,", ",height,weight"], ["name", "height", "weight"]),
    ],
)
def test_two_rows_of_header(header, names):
    assert [c.name for c in read(*header, *ROWS).columns] == names


@pytest.mark.parametrize(
    ("cells", "expected", "noted"),
    [
        (["70 kg", "65,5Kg", "80", "81 kgs"], [70, 65.5, 80, 81], "unit"),
        (["21.5°C", "-3 °C"], [21.5, -3], "unit"),
        (["70 kg", "154 lb", "80 kg"], ["70 kg", "154 lb", "80 kg"], "units differ"),
        (["1.5 p", ":", "2.5", ": c", "3*", "4[a]"], [1.5, None, 2.5, None, 3, 4], "marks"),
        (["9:30 AM", "1:15 PM", "12:00 AM"], [9.5, 13.25, 0], "times"),
        (["0:45:00", "26:30:00"], [0.75, 26.5], "times"),
        (["58:10", "1:02:03"], ["58:10", "1:02:03"], "units differ"),
        (["45%", "50", "20%"], [45, 50, 20], "45% is read as 45"),
        (["45%", "0.5", "120%"], [0.45, 0.5, 1.2], "fractions"),
        (["$5", "€6"], ["$5", "€6"], "left out"),
        (["5 CHF", "6 EUR"], ["5 CHF", "6 EUR"], "left out"),
        (["$5", "USD 6", "7"], [5, 6, 7], ""),
        ([*WEIGHTS, -99], [*WEIGHTS, None], "-99 is read as a code"),
        (["7O", *WEIGHTS], [None, *WEIGHTS], "7O"),
        ([*WEIGHTS, *["absent"] * 3], [*WEIGHTS, None, None, None], "absent"),
        (["Yes", "yes", "YES ", "yes", "No", "NO", "No"], ["yes"] * 4 + ["No"] * 3, "joined"),
        (["M", "F", "m", "f", "M", "F"], ["M", "F"] * 3, "joined"),
        (["A", "", "", "B", "", ""], list("AAABBB"), "merged"),
    ],
)
def test_cells_are_read_with_a_note(cells, expected, noted):
    found, notes = column(cells)
    assert found == expected
    assert noted in notes


@pytest.mark.parametrize(
    "labels",
    ["AA Aa aa", "AABB aabb Aabb", "Co CO", "a A b B", "4G 5G 4G", "80s 90s", "5K 10K", "1A 2A"],
)
def test_codes_stay_as_they_are(labels):
    assert column(labels.split())[0] == labels.split()


def test_spellings_can_be_kept_apart():
    assert column(["Bill", "bill"], literal={"v": ("Bill",)})[0] == ["Bill", "bill"]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024/04/01 1:30:00 PM GMT+1", "2024-04-01 12:30"),
        ("2024/04/01 6:00:00 AM EST", "2024-04-01 06:00"),
        ("April 1, 2024 at 6:00\u202fp.m.", "2024-04-01 18:00"),
        ("13. 4. 2024 06.00", "2024-04-13 06:00"),
        ("2 de abril de 2024", "2024-04-02"),
        ("2024-Apr-02", "2024-04-02"),
        *[(text, "2024-04-01") for text in ("Apr-24", "04/2024", "2024M04", "2024-Q2", "Q2 2024")],
    ],
)
def test_more_spellings_of_dates(text, moment):
    since = datetime.datetime.fromisoformat(moment) - datetime.datetime(1970, 1, 1)
    assert parse_value(text, "date") == pytest.approx(since.total_seconds() / 86400, abs=1e-7)


def test_a_short_year_comes_first_where_the_last_part_counts_the_days():
    cells = [f"24-01-{day:02}" for day in range(1, 9)]
    assert column(cells)[0] == list(range(19723, 19731))
    assert "year first" in column(cells)[1]
    assert column(cells, year_first=False)[0][0] == 11346
    assert column([f"{day}-01-24" for day in range(13, 21)])[1] == ""


@pytest.mark.parametrize(
    ("file", "names", "target"),
    [
        ("city_rents.csv", "Rent (EUR),area,floor", 0),
        ("rent_by_area.csv", "rent,area,floor", 0),
        ("data.csv", "rent,area,floor", 2),
        ("homes.csv", "area,SalePrice,floor,rooms,age,lot", 1),
        ("homes.csv", "area,price,units sold", 2),
    ],
)
def test_the_target_follows_the_names(file, names, target):
    rows = [",".join([str(height)] * len(names.split(","))) for height in HEIGHTS]
    assert propose(read_text("\n".join([names, *rows]), file)).roles.index("target") == target


def test_remarks_beside_the_table_are_left_out():
    rows = [row + (f",fine {i},{i}" if i < 2 else ",,") for i, row in enumerate(ROWS)]
    roles = propose(read(NAMES + ",Any comments?,", *rows)).roles
    assert roles == ("ignored", "input", "target", "ignored", "ignored")
