"""Made-up miniatures of what statistics offices, survey tools and instruments export."""

import numpy as np
import pytest

from mlpstudio import Model
from mlpstudio.tables.plan import propose
from mlpstudio.tables.reader import read_text

AMOUNTS = [i * 7 % 11 + 0.5 for i in range(24)]
MONTHS = "".join(f"{2020 + i // 12}-{i % 12 + 1:02},{x}\n" for i, x in enumerate(AMOUNTS))
ANSWERS = [
    [("Yes", "No")[i % 2], ("Tea", "Milk", "Juice")[i % 3], "AB"[i // 12]] for i in range(24)
]


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def names_of(table):
    return [column.name for column in table.columns]


@pytest.mark.parametrize(
    "details",
    [
        "Code,K7\nSource,MM\nPrefix,\nUnit,%\nRelease,17-01-2024\nNext,14 May 2024\nNotes,\n",
        "Number,010537304\nUpdated,10/03/2021 08:45\nPeriod,\n",
        ",2015=100\nFrequency,12\n",
    ],
)
def test_details_of_a_series_are_no_rows(details):
    table = read_text("Title,Price of tea\n" + details + MONTHS)
    assert names_of(table) == ["Title", "Price of tea"]
    assert table.columns[1].values.tolist() == AMOUNTS


@pytest.mark.parametrize("numbered", [False, True])
def test_questions_below_the_names_are_no_answers(numbered):
    rows = [["Q1", "Q2", "Q3"], ["Do you cook?", "What do you drink?", "Which group?"], *ANSWERS]
    if numbered:
        rows = [[first, *row] for first, row in zip(["time", "Time taken", *AMOUNTS], rows)]
    assert [row[-3:] for row in read_text(text_of(rows)).cells()] == ANSWERS


def test_a_rare_first_answer_is_an_answer():
    assert read_text(text_of([["Q1", "Q2", "Q3"], ["Maybe", "Water", "A"], *ANSWERS])).rows == 25


def test_one_label_that_comes_again_shows_that_there_is_no_header():
    rows = [[("ham", "spam")[i % 2], f"Message number {i}"] for i in range(20)]
    assert list(read_text(text_of(rows, "\t")).cells()) == rows


def test_a_header_among_texts_is_noted_only_if_it_is_in_doubt():
    assert "turn the header off" in read_text("Oslo,Norway\nRome,Italy\nBonn,Germany\n").notes[0]
    assert not read_text(text_of([["cooks", "drink", "group"], *ANSWERS])).notes


@pytest.mark.parametrize("names", [["900.5", "902.1", "903.8"], ["94255", "2018", "1000"]])
def test_numbers_far_from_their_columns_are_names(names):
    table = read_text(text_of([names, *([x, x / 2, i] for i, x in enumerate(AMOUNTS))]))
    assert (names_of(table), table.rows) == (names, 24)


@pytest.mark.parametrize("first", [[0, 0, 0], [130, 120, 140], [900, 101, 102]])
def test_an_unusual_first_row_of_numbers_is_data(first):
    rows = [first, *([100 + x, 100 + x / 2, 100 + i] for i, x in enumerate(AMOUNTS))]
    assert read_text(text_of(rows)).rows == 25


def test_rows_of_flagged_numbers_are_data():
    flags = ["bep", "r", "f", "n"]
    rows = [[f"R{i}", f"{x} {flags[i % 4]}", f"{i}(P)"] for i, x in enumerate(AMOUNTS)]
    rows += [["R24", ": @C", "(X)"], ["R25", "/", "250,000+"]]
    table = read_text(text_of([["geo", "2020-Q1", "2020-Q2"], *rows], "\t"))
    np.testing.assert_array_equal(table.columns[1].values, [*AMOUNTS, np.nan, np.nan])
    np.testing.assert_array_equal(table.columns[2].values, [*range(24), np.nan, 250_000])


def test_numbers_that_fill_their_fields_are_parted():
    rows = [[1990 + i, i % 12 + 1, 1000 + x if i % 3 else x, x - 3] for i, x in enumerate(AMOUNTS)]
    table = read_text("".join("{:4}{:2}{:6}{:4}\n".format(*row) for row in rows))
    assert np.transpose([column.values for column in table.columns]).tolist() == rows


def test_aligned_texts_are_cut_where_their_names_start():
    rows = [["sky", "heat", "play"]]
    rows += [
        [("sunny", "light rain")[i % 2], ("very hot", "mild")[i % 3 > 0], "no"] for i in range(9)
    ]
    table = read_text("".join("{:11}{:10}{}\n".format(*row) for row in rows))
    assert [names_of(table), *table.cells()] == rows


def test_short_remarks_around_aligned_numbers_do_not_join_columns():
    body = "".join(f" {1990 + i}" + f"{x:8}" * 9 + "\n" for i, x in enumerate(AMOUNTS))
    table = read_text(f"  1990  2013\n{body}  -99.99\n  Index 3.4 of the sea\n")
    assert (table.rows, len(table.columns)) == (24, 10)


def test_days_in_a_row_are_not_taken_for_months():
    table = read_text("day,v\n" + text_of([f"{day}/02/1970", day] for day in range(4, 12)))
    assert table.columns[0].values.tolist() == list(range(34, 42))


@pytest.mark.parametrize("cells", [("$5", "€6"), ("9:30", "1:15 PM"), ("5 kg", "6 lb")])
def test_a_column_of_mixed_units_is_left_out(cells):
    table = read_text(text_of([["x", "v", "y"], *([x, cells[x > 5], x * 2] for x in AMOUNTS)]))
    assert propose(table).roles == ("input", "ignored", "target")
    assert "mixes units" in propose(table).reasons[1]


def test_a_forgotten_percent_sign_means_the_same_in_rows_to_predict():
    marks = [f"{i * 4}{'%' * (i % 2)}" for i in range(24)]
    model = Model({"mark": marks, "y": AMOUNTS})
    model.train(1)
    assert sorted(model.dataset.x[:, 0]) == list(range(0, 96, 4))
    assert model.predict({"mark": "60%"}) == model.predict({"mark": 60})


@pytest.mark.parametrize("last", ["Longitude", "rain_flag", "Standard error (mm)", "Year"])
def test_what_only_describes_a_value_is_not_proposed(last):
    rows = [[1990 + i, x, i % 5] for i, x in enumerate(AMOUNTS)]
    assert propose(read_text(text_of([["Year", "rain", last], *rows]))).roles[1] == "target"


def test_comments_between_blocks_of_numbers_start_no_other_table():
    block = text_of(([x, x * 2] for x in AMOUNTS), " ")
    table = read_text(f"#(C) Nobody 1992\n# of two runs\n{block}\n#RUN = SECOND OF TWO\n{block}")
    assert table.columns[0].values.tolist() == AMOUNTS * 2


def test_a_count_below_the_rows_is_left_out_and_a_last_number_is_not():
    top = text_of([["n", "a", "b", "c", "d"], *([i, x, 1, x, 2] for i, x in enumerate(AMOUNTS))])
    assert read_text(top + ",,24,,\n").rows == 24
    assert read_text(top + "24,,,,\n").rows == 25


def test_a_list_of_extras_does_not_hide_the_price():
    rows = [
        [x * 100, x, *(i >> bit & 1 for bit in range(3) for _ in "ab")]
        for i, x in enumerate(AMOUNTS)
    ]
    assert propose(read_text(text_of([["km", "price", *"abcdef"], *rows]))).roles[1] == "target"


def test_first_rows_with_a_word_for_their_date_are_data():
    table = read_text("month,v\nNovember,4.5\nDecember,6\n" + MONTHS)
    assert table.columns[1].values.tolist() == [4.5, 6, *AMOUNTS]
