"""Files that hold more than one table."""

import pytest

from mlpstudio.errors import StudioError
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import ReadOptions

PRINTED = """Regression of yield on heat

Residuals:
    Min      1Q  Median      3Q     Max
-3.8591 -1.6418 -0.4636  1.1940  5.6092

Coefficients:
            Estimate   Error       t
(Intercept) 27.61053 8.41993   3.279
heat        -4.35880 0.75270  -5.791

Residual standard error: 2.578 on 28 degrees of freedom
"""
SHEET = """Fit,,,,
R Square,0.96,,,
Observations,7,,,
,,,,
,df,SS,MS,F
Regression,2,96.0,48.0,48.0
Residual,4,4.0,1.0,
Total,6,100.0,,
,,,,
,Coefficient,Error,t,
Intercept,85.0,5.0,17.0,
Price,-8.0,1.0,-8.0,
"""
TRIAL = "Trial\n\nSource  DF   SS   MS\nModel    2  8.0  4.0\nError    4  2.0  0.5\n\n"
MEANS = "Group  Mean\nA       1.5\nB       2.5\nC       3.5\n\n"
ROWS = [[str(i), str(i * 7 % 11), f"{i * i}.5"] for i in range(12)]


def lines(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("text", [PRINTED, SHEET, (TRIAL + MEANS) * 9], ids=range(3))
def test_a_report_is_refused(text):
    with pytest.raises(StudioError, match="report with several small tables"):
        read_text(text)


def test_rows_to_skip_pick_a_table_from_a_report():
    table = read_text(SHEET, options=ReadOptions(skip_rows=7))
    assert table.columns[1].values.tolist() == [85, -8]


def test_data_below_a_report_is_read_whatever_its_prose_quotes():
    text = PRINTED + 'From "Crops".\n\nData:  a  b  c\n' + lines(ROWS, "  ")
    table = read_text(text)
    assert ([column.name for column in table.columns], list(table.cells())) == ([*"abc"], ROWS)


def test_settings_around_a_short_table_make_no_report():
    text = "Gain,2\nLamp,1\nUser,Ann\nRange,200,800\nSlit,1,2\n\na,b,c\n" + lines(ROWS[:6])
    assert list(read_text(text).cells()) == ROWS[:6]


def test_a_title_without_a_gap_may_start_another_table():
    text = "a,b,c\n" + lines(ROWS) + "Marks\npupil,maths,art\n1,55,61\n2,71,48\n"
    assert list(read_text(text).cells()) == ROWS
