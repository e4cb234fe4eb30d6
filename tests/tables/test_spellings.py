"""One table, written in many spellings, always reads as the same values."""

import csv
import datetime
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpstudio.tables.reader import read_table
from mlpstudio.tables.table import ReadOptions

NAMES = ["größe", "count", "day", "kind of pet"]
LABELS = ["cat", "émeu", "sea lion", "a, b", 'say "hi"', "<=50K", "x;y", "=1+1"]
EPOCH = datetime.date(1970, 1, 1)
# The first row leaves no doubt about the decimal mark or the order of dates.
FIRST = (1234.5, 7, datetime.date(2020, 3, 25), "dog")

ROWS = st.lists(
    st.tuples(
        st.none() | st.integers(-(10**10), 10**10).map(lambda n: n / 1000),
        st.integers(0, 10**7),
        st.dates(datetime.date(1950, 1, 1), datetime.date(2050, 1, 1)),
        st.sampled_from(LABELS),
    ),
    min_size=1,
    max_size=12,
)
SPELLINGS = st.fixed_dictionaries(
    {
        name: st.sampled_from(choices)
        for name, choices in {
            "separator": ",;\t| ",
            "marks": [("", "."), ("", ","), (",", "."), (".", ","), ("\xa0", ","), ("'", ".")],
            "dress": ["{}", "${}", "{} €"],
            "negative": ["-{}", "({})"],
            "missing": ["", "NA", "?", "#N/A", "NaN", "-"],
            "date": ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"],
            "quoting": [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
            "line_end": ["\n", "\r\n", "\r"],
            "encoding": ["utf-8", "utf-8-sig", "utf-16", "cp1252"],
            "title": [[], [["Pets of the town"], []], [["Exported:", "today"]]],
            "footer": [[], [[], []], [["Source: the town hall"]]],
        }.items()
    }
)


def write(rows, spelling):
    group, decimal = spelling["marks"]

    def number(value, dress="{}"):
        if value is None:
            return spelling["missing"] or "NA" * (spelling["separator"] == " ")
        text = dress.format(f"{abs(value):,}".translate({44: group, 46: decimal}))
        return spelling["negative"].format(text) if value < 0 else text

    cells = [
        [number(size, spelling["dress"]), number(count), day.strftime(spelling["date"]), label]
        for size, count, day, label in rows
    ]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=spelling["separator"],
        quoting=spelling["quoting"],
        lineterminator=spelling["line_end"],
    ).writerows([*spelling["title"], NAMES, *cells, *spelling["footer"]])
    return text.getvalue().encode(spelling["encoding"]), cells


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(ROWS, SPELLINGS)
def test_every_spelling_reads_the_same(tmp_path_factory, rows, spelling):
    rows = [FIRST, *rows]
    path = tmp_path_factory.getbasetemp() / "spelled.csv"
    data, cells = write(rows, spelling)
    path.write_bytes(data)
    table = read_table(path, ReadOptions(missing_codes={"*": ()}))  # 9999 is drawn as an amount
    assert [column.name for column in table.columns] == NAMES
    assert list(table.cells()) == cells
    size, count, day, label = table.columns
    sizes, counts, days, labels = zip(*rows)
    np.testing.assert_array_equal(size.values, np.array(sizes, float))
    assert count.values.tolist() == list(counts)
    assert day.values.tolist() == [(date - EPOCH).days for date in days]
    assert [label.categories[int(code)] for code in label.values] == list(labels)
