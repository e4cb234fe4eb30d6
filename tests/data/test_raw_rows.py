from datetime import date, datetime

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, StudioError, read_table
from mlpstudio.data.raw_rows import code_rows
from support import FRUIT_HEADER, assert_one_sentence, fruit_file, fruit_rows, written

NAMES = ["weight", "colour", "picked"]
ROWS = [[20.5, "blue", "2024-03-01"], [120, "red", "2024-03-02"]]
CODED = [[20.5, 0, 19783], [120, 2, 19784]]


class Frame:
    """As much of a data frame as is needed."""

    def __init__(self, **columns):
        self.columns, self._columns = list(columns), columns

    def __getitem__(self, name):
        return np.array(self._columns[name])


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    return Model(fruit_file(tmp_path_factory.mktemp("fruit"))).dataset.schema


def schema_of(tmp_path, header, rows, target=None, **spelling):
    return Model(
        written(tmp_path / "a.csv", header, rows, **spelling), target=target
    ).dataset.schema


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        np.array(ROWS),
        np.array(CODED),
        [[1, *row] for row in ROWS],
        [dict(zip(NAMES, row)) for row in ROWS],
        {" Picked": [date(2024, 3, 1), datetime(2024, 3, 2)], "COLOUR": [" Blue", "red"]}
        | {"weight": ["20.5", 120], "more": [1, 2]},
        Frame(
            picked=np.array(["2024-03-01", "2024-03-02"], "datetime64[ns]"),
            Colour=["blue", "red"],
            weight=[20.5, 120],
        ),
    ],
)
def test_every_form_of_rows_is_coded_alike(schema, rows):
    assert code_rows(schema, rows).x.tolist() == CODED


def test_one_row_no_rows_and_gaps(schema):
    for row in ROWS[0], dict(zip(NAMES, ROWS[0])):
        assert code_rows(schema, row).x.tolist() == CODED[:1]
    assert code_rows(schema, []).x.shape == (0, 3)
    assert np.isnan(code_rows(schema, [[None, np.nan, ""], ["?", "NA", None]]).x).all()


def test_a_number_that_is_no_code_is_a_new_category(schema):
    coded = code_rows(schema, np.array([[1, 2, 0], [1, 7, 0], [1, np.nan, 0]]))
    assert_array_equal(coded.x[:, 1], [2, 3, np.nan])
    assert coded.columns[1].categories[3] == "7.0"


def test_files_match_by_name_whatever_their_order_case_or_extra_columns(schema, tmp_path):
    rows = [[picked, "x", colour, weight] for weight, colour, picked in ROWS]
    path = written(tmp_path / "new.csv", ["PICKED", "more", " Colour ", "weight"], rows, ";")
    for form in path, str(path), read_table(path):
        assert code_rows(schema, form).x.tolist() == CODED


@pytest.mark.parametrize(("first", "second"), [("utf-8-sig", "utf-8"), ("utf-8", "utf-8-sig")])
def test_a_byte_order_mark_on_either_file_changes_nothing(tmp_path, first, second):
    schema = schema_of(tmp_path, FRUIT_HEADER[1:], [r[1:] for r in fruit_rows()], encoding=first)
    assert (
        code_rows(schema, written(tmp_path / "b.csv", NAMES, ROWS, ",", second)).x.tolist() == CODED
    )


def test_files_without_names_match_by_position_with_or_without_the_target(tmp_path):
    rows = [[label, weight, 1000 + weight] for _, weight, _, _, label in fruit_rows()]
    schema = schema_of(tmp_path, None, rows, target=1)
    for new in rows[:4], [row[1:] for row in rows[:4]]:
        coded = code_rows(schema, written(tmp_path / "b.csv", None, new))
        assert coded.x.tolist() == [row[1:] for row in rows[:4]]
        assert "training order" in coded.notes[-1]
    with pytest.raises(StudioError, match="cannot be told apart"):
        code_rows(schema, written(tmp_path / "b.csv", None, [[1.5, 2.5, 3.5, 4.5]] * 3))


def test_a_first_row_of_known_categories_is_data_and_one_of_known_names_is_not(tmp_path):
    rows = [[sky, heat, "ab"[sky == "sun"]] for sky in ("sun", "rain") for heat in ("hot", "cold")]
    schema = schema_of(tmp_path, None, rows * 5)
    for count in 1, 2:
        path = written(tmp_path / "b.csv", None, [["sun", "hot"], ["rain", "cold"]][:count])
        assert code_rows(schema, path).x.tolist() == [[1, 1], [0, 0]][:count]
    schema = schema_of(tmp_path, ["sky", "heat", "class"], rows * 5)
    with pytest.raises(StudioError, match='lacks the column "heat"'):
        code_rows(schema, written(tmp_path / "b.csv", ["sky", "class"], [["sun", "a"]]))


def test_labels_that_look_like_numbers_or_gaps_keep_their_meaning_in_a_short_file(tmp_path):
    rows = [[("1", "2A", "2B", "07")[n % 4], ("NA", "EU", "AS")[n % 3], n / 7] for n in range(48)]
    schema = schema_of(tmp_path, ["zone", "region", "cost"], rows)
    zone = schema.inputs[0].categories
    named = schema.edit({"inputs.1.categories": ["AS", "EU", "NA"]})
    new = written(tmp_path / "b.csv", ["zone", "region"], [["07", "NA"], ["1", "NA"]])
    for form in new, [[7, "NA"], [1.0, "NA"]]:
        assert code_rows(named, form).x.tolist() == [[zone.index("07"), 2], [zone.index("1"), 2]]


def test_doubtful_dates_and_numbers_are_read_as_the_training_table_was(tmp_path):
    rows = [[f"{n + 1:02}/02/2024", f"{n},25", f"{n % 5},5"] for n in range(25)]
    schema = schema_of(tmp_path, ["day", "size", "cost"], rows, separator=";")
    new = written(tmp_path / "b.csv", ["day", "size"], [["01/03/2024", "1,250"]], ";")
    for form in new, ["01/03/2024", "1,250"], ["01/03/2024", 1.25], ["2024-03-01", "1.25"]:
        assert_array_equal(code_rows(schema, form).x, [[19783, 1.25]])


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ({"weight": 1, "picked": None}, 'lacks the column "colour"'),
        ([dict(zip(NAMES, ROWS[0])), {"weight": 1}], 'Row 2 lacks the columns "colour", "picked"'),
        ({"Weight": 1, "WEIGHT": 2, "colour": "red", "picked": None}, 'one column "weight"'),
        ({"weight": [1, 2], "colour": ["red"], "picked": [None]}, "same number"),
        ([ROWS[0], ROWS[1][:2]], "same number"),
        ([1, "red"], "needs 3 values"),
        (["heavy", "red", None], '"weight" needs a number, not "heavy"'),
        ([1, "red", "soon"], '"picked" needs a date, not "soon"'),
        ([np.inf, "red", None], '"weight" holds an infinite'),
    ],
)
def test_unusable_rows_are_refused_with_the_cause(schema, rows, named):
    with pytest.raises(StudioError, match=named) as refusal:
        code_rows(schema, rows)
    assert_one_sentence(str(refusal.value))


def test_a_stray_word_among_numbers_is_missing_in_a_file_as_in_a_list(tmp_path):
    size, y = np.random.default_rng(0).uniform(0, 10, (2, 40))
    model = Model({"size": size, "tone": ["a", "b"] * 20, "y": y}, target="y")
    model.train(1)
    sizes, path = ["3", "pending", "7", "9"], tmp_path / "new.csv"
    path.write_text("size,tone\n" + "".join(f"{size},a\n" for size in sizes))
    expected = model.predict({"size": [3, None, 7, 9], "tone": ["a"] * 4})
    for rows in path, {"size": sizes, "tone": ["a"] * 4}:
        answers = model.predictions(rows)
        assert np.array_equal(answers.values, expected)
        assert any('"size" is missing in row 2' in note for note in answers.notes)
    with pytest.raises(StudioError, match='Row 2: "size" needs a number, not "pending"'):
        model.predict({"size": ["3", "pending", "late", "9"], "tone": ["a"] * 4})
