import json
import math
from pathlib import Path

import numpy as np
import pytest

from mlpstudio.errors import StudioError
from mlpstudio.tables.reader import parse_value, read_table, read_text
from mlpstudio.tables.table import ReadOptions, Spelling, name_key

SHARED = Path(__file__).parents[3] / "shared" / "tables"
EXPECTED = SHARED / "expected.json"
CLEAN = {"a": [1.5, 2.5, 4.0], "b": [10, 20, 35], "c": ["x", "y", "x"]}
ROWS = "1.5,10,x\n2.5,20,y\n4,35,x\n"


def values(table):
    def spell(column, value):
        if math.isnan(value):
            return None
        return column.categories[int(value)] if column.kind == "category" else value

    return {c.name: [spell(c, value) for value in c.values.tolist()] for c in table.columns}


def read(text, usual=None, **options):
    return read_text(text, options=ReadOptions(**options), usual=usual)


def column(cells, separator="\t", **options):
    """The cells as the second column of a table, read back, and the notes."""
    rows = "".join(f"{i}{separator}{cell}\n" for i, cell in enumerate(cells))
    table = read(f"n{separator}v\n{rows}", **options)
    return values(table)["v"], " ".join(table.notes)


@pytest.mark.parametrize(
    "expected",
    json.loads(EXPECTED.read_text("utf-8")) if EXPECTED.exists() else [],
    ids=lambda expected: expected["file"],
)
def test_public_files(expected):
    table = read_table(SHARED / expected["file"])
    assert (table.rows, len(table.columns)) == (expected["rows"], expected["columns"])
    assert table.options.header == expected["header"]
    kinds = {"numeric": "number", "date": "date", "text": "category", "empty": "empty"}
    for word, kind in kinds.items():
        found = [i for i, c in enumerate(table.columns) if c.kind == kind]
        assert found == expected[f"{word}_columns"]
    assert sum(c.missing for c in table.columns) == expected["missing_cells"]
    for place, mean in expected["means"].items():
        assert table.columns[int(place)].mean == pytest.approx(mean, rel=1e-8)
    assert values(read_table(SHARED / expected["file"], table.options)) == values(table)


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("Results of 2024\n\na,b,c\n" + ROWS, "Results of 2024"),
        ("Results,,\n,,\na,b,c\n" + ROWS, "Results"),
        ("Station:,North\nYear:,2024\na,b,c\n" + ROWS, "Station"),
        ("Station,North,\nYear,2024,\n,,\na,b,c\n" + ROWS, "Station"),
        ("# made by a logger, version 2, on Monday\na,b,c\n" + ROWS, "logger"),
        ("Sizes,,Kind\na,b,c\n" + ROWS, "Sizes"),
        ("a,b,c\ncm,kg,\n" + ROWS, "cm kg"),
        ("a,b,c\n-,-,\n" + ROWS, "units"),
        ("a,b,c\n" + ROWS + "Total,65,\n", "Total"),
        ("a,b,c\n" + ROWS + "8,65,Total\n", "Total"),
        ("a,b,c\n" + ROWS + "\nSource: the office, 2024\n", "Source"),
        ("a,b,c\n" + ROWS + "All figures are rounded,,\n", "rounded"),
        ("a,b,c\n" + ROWS.replace("y\n", "y\nA, B, C\n"), "repeating"),
        ("a,b,c\n" + ROWS.replace("y\n", "y\n# paused\n"), "comments"),
        ("a,b,c\n" + ROWS.replace("y\n", "y\n,,\n  \n"), "2 rows, being empty"),
        ("a,b,c,\n" + ROWS.replace("\n", ",\n"), "1 empty column"),
        ("a,b,c\n" + ROWS.replace("\n", ",\n"), "1 empty column"),
        ("".join(f'"{line}"\n' for line in ("a,b,c\n" + ROWS).split()), "single cell"),
        ("```csv\na,b,c\n" + ROWS + "```\n", "```"),
    ],
)
def test_what_surrounds_the_data_is_skipped_with_a_note(text, noted):
    table = read(text)
    assert values(table) == CLEAN
    assert noted in " ".join(table.notes)


@pytest.mark.parametrize(
    "text",
    [
        "sep=~\n" + ("a,b,c\n" + ROWS).replace(",", "~"),
        "# a,b,c\n" + ROWS,
        "# a b c\n" + ROWS.replace(",", " "),
        'a, b, "c"\n1.5, 10, "x"\n2.5, 20, "y" \n4, 35, "x"',
        "a b c\n1,5 10 x\n2,5 20 y\n4 35 x\n",
        'a,b,c\n"1,5",10,x\n"2,5",20,y\n4,35,x\n',
    ],
)
def test_other_spellings_need_no_note(text):
    table = read(text)
    assert (values(table), table.notes) == (CLEAN, ())


def test_spaces_part_numbers_with_decimal_commas_even_without_a_header():
    table = read("1,5 2,5\n3,25 4,75\n5,5 6,5\n")
    assert list(values(table).values()) == [[1.5, 3.25, 5.5], [2.5, 4.75, 6.5]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("city\nNew York\nSan Diego\nRome\n", {"city": ["New York", "San Diego", "Rome"]}),
        ("room,n\nRoom 12,1\nRoom 14,2\n", {"room": ["Room 12", "Room 14"], "n": [1, 2]}),
        ("a,b\n1,x\n", {"a": [1], "b": ["x"]}),
        ("a,b\n1,2\n3,400\n", {"a": [1, 3], "b": [2, 400]}),
        ("a b\n1\xa0200 3\n4 5\n", {"a": [1200, 4], "b": [3, 5]}),
        ("a b\n1 200\n3 400\n", {"a": [1, 3], "b": [200, 400]}),
        ("1,2\n", {"column 1": [1], "column 2": [2]}),
        ("c,n\n#f00,1\n#0f0,2\n", {"c": ["#f00", "#0f0"], "n": [1, 2]}),
        ('s,n\n5" disk,1\n"big,2\nz,3\n', {"s": ['5" disk', '"big', "z"], "n": [1, 2, 3]}),
        ('s,n\n"a\nb",1\n"c ""d""",2\n', {"s": ["a\nb", 'c "d"'], "n": [1, 2]}),
        ("a,A,\n1,2,3\n", {"a": [1], "A (2)": [2], "column 3": [3]}),
        ("a b\nr1 1 2\nr2 3 4\n", {"row name": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("u,v\nu,w\nt,v\n", {"column 1": ["u", "u", "t"], "column 2": ["v", "w", "v"]}),
    ],
)
def test_small_awkward_tables(text, expected):
    assert values(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n0.5,1.5,2.25\n0.1,0.2,0.3\n", ["0", "1", "2"]),
        (",0,1\n0,0.5,1.5\n1,0.1,0.2\n", ["row name", "0", "1"]),
        ("0,1,2\n17,4,33\n8,12,5\n", ["0", "1", "2"]),
        ("country,2019,2020\nChad,15,16\nPeru,32,33\n", ["country", "2019", "2020"]),
        ("country,2020\nChad,15\nPeru,32\n", ["country", "2020"]),
        ("id,400,410,420\n1,.1,.2,.3\n2,.4,.5,.6\n", ["id", "400", "410", "420"]),
        ("place,1/22/20,1/23/20\nChad,0,1\nPeru,2,3\n", ["place", "1/22/20", "1/23/20"]),
    ],
)
def test_numbers_can_be_column_names(text, names):
    table = read(text)
    assert ([c.name for c in table.columns], table.rows) == (names, 2)


@pytest.mark.parametrize(
    "text",
    ["0,1,1\n1,0,1\n0,0,0\n", "0,1,2\n2,1,0\n1,1,2\n", "a,1999,2004\nb,2001,2003\nc,1998,2000\n"],
)
def test_a_first_row_like_the_others_is_data(text):
    assert read(text).rows == 3


@pytest.mark.parametrize("last", ["Dee,,,", "Dee", ",,7,", "Dee Ann Lee,,,", "Total Recall,1,2,3"])
def test_a_last_row_with_blanks_is_data(last):
    assert read(f"name,a,b,c\nAl,1,2,3\nBo,4,5,6\nCy,7,8,9\n{last}\n").rows == 4


def test_a_grade_called_average_is_no_footer():
    assert read("n,grade\n1,Good\n2,Poor\n3,Good\n4,Poor\n5,Good\n6,Average\n").rows == 6


@pytest.mark.parametrize(
    "labels",
    [
        ["+", "-", "+", "-"],
        ["EU", "NA", "AS", "NA"],
        ["None", "Mild", "Severe", "None"],
        ["-", "NA", "None", "-"],
        ["1", "2A", "2B", *map(str, range(3, 96))],
        ["1", "2", "more", "1", "2", "1"],
    ],
)
def test_labels_are_not_lost(labels):
    assert column(labels)[0] == labels


def test_a_mark_that_number_columns_use_is_missing_among_labels_too():
    text = "a,sex\n1,f\nNA,m\n3,NA\n"
    assert values(read(text))["sex"] == ["f", "m", None]
    assert values(read(text, literal={" SEX": ("NA",)}))["sex"] == ["f", "m", "NA"]


def test_a_slip_among_measurements_is_missing_and_named():
    found, notes = column(["1.5", "2.5", "about 3", "4.5"])
    assert found == [1.5, 2.5, None, 4.5]
    assert "about 3" in notes


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,234.50", " $-  ", "$(4.25)", "-$3"], [1234.5, 0, -4.25, -3]),
        (["1.234,5 €", "0,125", "4.000", "7-"], [1234.5, 0.125, 4000, -7]),
        (["1 234,5", "1\u202f000", "−2"], [1234.5, 1000, -2]),
        (["1'234.5", "12,34,567", "１２", '="007"'], [1234.5, 1234567, 12, 7]),
        (["12.5%", "7 %"], [0.125, 0.07]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,5", "2.5", "1,234", "1.234"], [1.5, 2.5, 1.234, 1.234]),
        (["-.5", "3.", "1E3", "+2"], [-0.5, 3, 1000, 2]),
        (["1", "", "?", "n/a", "#DIV/0!", "***", "inf", "1e999"], [1] + [None] * 7),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert column(cells)[0] == expected


def test_three_decimals_draw_no_warning():
    for separator in ",\t ":
        assert column(["1.234", "25.461", "3.000"], separator) == ([1.234, 25.461, 3], "")
    assert read("a;b\n1.234;0.125\n25.461;1.500\n").notes == ()
    assert read("a;b\n1,234;0,125\n25,461;1,500\n").notes == ()


def test_an_ambiguous_number_is_noted_and_can_be_settled():
    cells = ["1,234", "5,678"]
    assert column(cells)[0] == [1234, 5678]
    assert column(cells, ";")[0] == [1.234, 5.678]
    assert "ambiguous" in column(cells)[1]
    assert "ambiguous" in column(["850", "1.200"], ";")[1]
    assert "ambiguous" in column(["3.400", "1.200"], ";")[1]
    assert column(cells, decimal=",") == ([1.234, 5.678], "")
    assert column(cells, usual=ReadOptions(decimal=",")) == ([1.234, 5.678], "")
    assert column(["1,234.5", "1,234"], usual=ReadOptions(decimal=","))[0] == [1234.5, 1234]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("1970-02-01", 31),
        ("1970/2/1", 31),
        ("01.02.1970", 31),
        ("2/1/70", 31),
        ("13/1/1970", 12),
        ("1-Feb-70", 31),
        ("1. März 1970", 59),
        ("Sunday, February 1st, 1970", 31),
        ("1970-02", 31),
        ("1970-01-02 12:00:00", 1.5),
        ("1/2/1970 6:00 PM", 1.75),
        ("1970-01-02T06:00:00+06:00", 1),
    ],
)
def test_spellings_of_dates(text, days):
    assert parse_value(text, "date") == days
    assert column([text, text])[0] == [days, days]


def test_the_order_of_dates():
    assert column(["01/02/1970", "13/02/1970"]) == ([31, 43], "")
    assert column(["01/02/1970", "02/13/1970"]) == ([1, 43], "")
    assert "month first" in column(["01/02/1970"])[1]
    assert column(["01/02/1970"], day_first=True) == ([31], "")
    assert column(["01/02/1970"], usual=ReadOptions(day_first=True)) == ([31], "")


def test_typed_values():
    assert parse_value("1,5", "number") == 1.5
    assert parse_value("1,500", "number", Spelling(decimal=",")) == 1.5
    assert math.isnan(parse_value(" ? ", "number"))
    for text in ("ten", "10²", "1,2,3", "1e999", "1_000"):
        with pytest.raises(StudioError, match="not a number"):
            parse_value(text, "number")


def test_every_guess_can_be_overruled():
    text = "a;b\n1;2\n3;x\nTotal;4\n"
    table = read(text, header=False, skip_rows=1, skip_footer=0, kinds={"COLUMN 2": "number"})
    assert values(table) == {"column 1": ["1", "3", "Total"], "column 2": [2, None, 4]}
    assert values(read("1,2\n3,4\n", header=True, kinds={"1": "category", "z": "date"})) == {
        "1": ["3"],
        "2": [4],
    }
    assert list(values(read(text, separator="|"))) == ["a;b"]


def test_names_match_whatever_their_spelling():
    assert name_key("\ufeff E\u0301MEU  size ") == name_key("émeu size")


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        ("1.500", "1.234.567", [1500, 1234567]),
        ("1,500", "2,25", [1.5, 2.25]),
        ("7", "2A", ["7", "2A"]),
        ("01/02/1970", "13/02/1970", [31, 43]),
        ("", "red", [None, "red"]),
        ("", "1970-01-02", [None, 1]),
        ("1.5", "NA", [1.5, None]),
    ],
)
def test_a_row_deep_in_a_long_file_corrects_the_guess(early, late, expected):
    cells = [early] * 60_000
    cells[30_000] = late
    found, _ = column(cells)
    assert found == [expected[cell == late] for cell in cells]


def test_a_long_file_keeps_every_row_and_its_original_text():
    numbers = np.random.default_rng(0).normal(size=30_000).tolist()
    rows = [
        [f"{x!r}", f" ${i} ", "two\nlines" if i % 9000 == 1 else "a"] for i, x in enumerate(numbers)
    ]
    lines = [",".join(f'"{cell}"' if "\n" in cell else cell for cell in row) for row in rows]
    lines[15_000:15_000] = ["x,y,z", "", "# pause"]
    shares = []
    table = read_text("x,y,z\n" + "\n".join(lines), progress=shares.append)
    assert table.columns[0].values.tolist() == numbers
    assert table.columns[1].values.tolist() == list(range(30_000))
    assert list(table.cells()) == rows
    assert list(table.cells(20_000, 20_002)) == rows[20_000:20_002]
    assert list(table.cells(30_000)) == []
    assert len(table.notes) == 4
    assert shares == sorted(shares)
    assert (len(shares) > 10, shares[-1]) == (True, 1)


def test_progress_can_cancel():
    class CancelledError(Exception):
        pass

    def cancel(share):
        raise CancelledError

    with pytest.raises(CancelledError):
        read_text("a\n1\n", progress=cancel)


def test_a_row_with_too_many_cells_is_refused_by_number():
    with pytest.raises(StudioError, match=r"row 2 has 3 cells.*Lee, Bo"):
        read("name,n\nAl,1\nLee, Bo,2\nCy,3\nDi,4\n")


def test_decimal_commas_without_quotes_are_refused():
    with pytest.raises(StudioError, match="decimal comma"):
        read("size,price\n5,12,5\n6,13,2\n")


@pytest.mark.parametrize("header", ["", "price,doors,seats,class\n"])
def test_a_first_row_of_words_among_numbers_is_data_if_its_labels_recur(header):
    rows = "low,5more,more,a\nlow,2,2,b\nhigh,3,4,a\nhigh,4,2,b\nlow,2,4,a\n"
    assert read(header + rows).rows == 5


def test_a_late_thousands_point_follows_the_decimal_commas_of_another_column():
    filler = "0,5;7\n" * 30_000
    assert read(f"a;b\n{filler}0,5;1.500\n{filler}").columns[1].values.max() == 1500
