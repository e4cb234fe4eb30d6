"""New rows that are written differently from the training table's."""

import runpy

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Model, StudioError, load, read_table, save
from mlpstudio.data.raw_rows import code_rows
from mlpstudio.files.exports import export
from mlpstudio.tables.plan import propose
from mlpstudio.tables.table import ReadOptions
from support import written


def table(tmp_path, name, **columns):
    return written(tmp_path / f"{name}.csv", list(columns), list(zip(*columns.values())))


def learned(tmp_path, spelling, name="size"):
    cells = {name: [spelling.format(n) for n in range(40, 80)], "y": [n**0.5 for n in range(40)]}
    model = Model(table(tmp_path, "old", **cells))
    model.train(1)
    save(model, tmp_path / "model.mlp")
    return load(tmp_path / "model.mlp")


@pytest.mark.parametrize(
    ("name", "spelling", "same", "other"),
    [
        ("size", "{} kg", "60 KGS", "60 lb"),
        ("size", "{} miles", "60 mi", "60 km"),
        ("size", "${}", "60 $", "€60"),
        ("size (cm)", "{}", "60cm", "60 in"),
    ],
)
def test_a_saved_model_takes_its_own_unit_and_no_other(tmp_path, name, spelling, same, other):
    model = learned(tmp_path, spelling, name)
    assert_array_equal(model.predict({name: same}), model.predict({name: 60}))
    with pytest.raises(StudioError, match=f'^".*convert "{other}"'):
        model.predict({name: other})
    for cells, row in ([other, other], 1), ([same, same, other], 3):
        with pytest.raises(StudioError, match=f"Row {row}: .*convert"):
            model.predict(table(tmp_path, "new", **{name: cells, "who": ["a", "b", "c"]}))


def test_a_percent_sign_on_one_side_only_is_refused(tmp_path):
    model = learned(tmp_path, "{}%")
    assert_allclose(model.predict({"size": "60%"}), model.predict({"size": 0.6}))
    with pytest.raises(StudioError, match=r"write 60 as 60% or 0\.6"):
        model.predict({"size": 60})
    with pytest.raises(StudioError, match="leave out the percent signs"):
        learned(tmp_path, "{}").predict(table(tmp_path, "new", size=["60%", "70%"], who="ab"))
    fractions = learned(tmp_path, "0.{}")  # as a workbook holds percentages
    assert_allclose(fractions.predict({"size": "60%"}), fractions.predict({"size": 0.6}))


def test_a_unit_draws_a_note_only_if_it_cannot_be_checked(tmp_path):
    new = table(tmp_path, "new", size=["50 kg", "60 kg"], who="ab")
    assert learned(tmp_path, "{} kg").predictions(new).notes == []
    assert "unit" in learned(tmp_path, "{}").predictions(new).notes[0]


def test_a_validation_table_must_agree_on_percent_signs(tmp_path):
    learned(tmp_path, "{}%")
    with pytest.raises(StudioError, match="learned as percentages"):
        Model(tmp_path / "old.csv", validation=table(tmp_path, "new", size=[50, 60], y=[1.5, 4]))


@pytest.mark.parametrize(
    ("spelling", "good", "bad"),
    [("{} m", ["60 m", 60], ["60 mm", "60%"]), ("{}%", ["60%", 0.6], [60, "60"])],
)
def test_an_exported_python_file_knows_the_unit(tmp_path, spelling, good, bad):
    model = learned(tmp_path, spelling)
    export(model, "python", tmp_path / "network.py")
    predict = runpy.run_path(tmp_path / "network.py")["predict"]
    assert_allclose([predict({"size": each}) for each in good], model.predict({"size": good}))
    for each in bad:
        with pytest.raises(ValueError, match=r"convert|percentages"):
            predict({"size": each})


def test_a_bad_cell_is_refused_with_its_row(tmp_path):
    with pytest.raises(StudioError, match='Row 3: "size" needs a number, not "big"'):
        learned(tmp_path, "{}").predict({"size": [50, "60", "big"]})


def test_coded_rows_are_not_taken_for_categories_named_by_numbers(tmp_path):
    model = Model(table(tmp_path, "cars", doors=["1", "2", "more"] * 9, y=[1.5, 7.5, 3.5] * 9))
    x = model.dataset.x
    assert_allclose(model.predict(x), model.answers(x)[:, 0], rtol=1e-5)
    assert_allclose(model.predict(np.array([[2]])), model.predict({"doors": "2"}))
    with pytest.raises(StudioError, match="has no category 0"):
        model.predict(np.array(x))


@pytest.mark.parametrize("cells", [[20240131, 20240201, 20240202], [45322, 45323, 45324]])
def test_dates_written_as_numbers_draw_a_note_and_can_be_made_dates(tmp_path, cells):
    path = table(tmp_path, "days", date=cells, y=[1.5, 0.2, 7.5])
    assert "set the column's kind to date" in read_table(path).notes[0]
    dated = read_table(path, ReadOptions(kinds={"date": "date"}))
    assert dated.columns[0].values.tolist() == [19753, 19754, 19755]
    schema = Model(dated).dataset.schema
    for value in "20240131", 20240131, np.array([20240131]), 19753, cells[0]:
        assert code_rows(schema, {"date": value}).x.tolist() == [[19753]]


def test_amounts_of_the_size_of_serial_dates_draw_no_note(tmp_path):
    assert not read_table(table(tmp_path, "pay", pay=[45322, 38000, 51000], y=[1, 5, 2])).notes


def test_a_forms_timestamp_is_left_out_but_a_logs_is_not(tmp_path):
    times = [f"2024-03-01 09:0{n}:00" for n in range(6)]
    for name, role in ("How tall?", "ignored"), ("height", "input"):
        path = table(tmp_path, "a", Timestamp=times, **{name: [4, 9, 2, 7, 1, 3]}, y="ababab")
        assert propose(read_table(path)).roles == (role, "input", "target")


@pytest.mark.parametrize("leaving_out", [{}, {"inputs": "How tall?"}, {"ignore": "Timestamp"}])
def test_a_form_is_not_split_by_its_timestamp_however_that_is_left_out(tmp_path, leaving_out):
    rows = [(f"2024-03-01 09:{n:02}:00", n * 37 % 61, "ab"[n * n % 7 % 2]) for n in range(60)]
    path = written(tmp_path / "form.csv", ["Timestamp", "How tall?", "y"], rows)
    assert Model(path, **leaving_out).project.data.split == "random"


def test_the_sheet_that_has_the_inputs_is_answered(tmp_path):
    model = learned(tmp_path, "{}")
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        other, wanted = book.add_worksheet("Other"), book.add_worksheet("New")
        for row in range(8):
            other.write_row(row, 0, [row * row, row + 0.5] if row else ["a", "b"])
        wanted.write_column(0, 0, ["size", 50, 60])
    assert_allclose(model.predict(tmp_path / "new.xlsx"), model.predict({"size": [50, 60]}))
