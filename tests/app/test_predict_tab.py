"""The window reads a raw value as Python does, and hands on no more than an export."""

import base64
import re

import pytest

from awkward_rows import MEANINGS, REFUSED, awkward_rows, saved_model
from mlpstudio import Dataset, Model
from private_rows import KEPT, SECRETS, customers_file
from support import trained, written


def test_predict_reads_typed_values_and_files_as_python_does(open_window, tmp_path):
    model = saved_model(tmp_path)
    app = open_window(model)
    tab = app.turn_to("Predict")
    for index, name in enumerate(list(MEANINGS)[:5]):
        for value, meaning in MEANINGS[name]:
            # In the box for percentages a typed 80 is 80%. Qt's test keys are Latin-1.
            if isinstance(value, str) and value.isascii() and value not in ("", "80"):
                before = tab.form.values[index]
                app.type(tab.form.rows[index].box, value.strip())
                gap = model.preparation.fill[index]
                expected = before if meaning == REFUSED else gap if meaning != meaning else meaning
                assert tab.form.values[index] == pytest.approx(expected, rel=1e-14), value

    rows = [row for row in awkward_rows() if not row.refused_column]
    path = written(tmp_path / "new.csv", list(MEANINGS), [row.texts() for row in rows], ";")
    with app.answering(path):
        app.click(tab.file.open)
    cells = tab.file.sheet.model()
    shown = [float(cells.index(at, 0).data()) for at in range(len(rows))]
    assert shown == pytest.approx([row.answer(model) for row in rows], rel=1e-4)


@pytest.mark.parametrize(
    ("first", "step", "typed"), [(1.7e12, 37, "1700000000123"), (0, 1e-300, "2.5e-300")]
)
def test_a_box_and_the_answer_keep_the_digits_that_matter(open_window, first, step, typed):
    x = [first + step * n for n in range(30)]
    model = trained(Dataset.from_arrays(x, x, classify=False), epochs=3)
    app = open_window(model)
    tab = app.turn_to("Predict")
    app.type(tab.form.rows[0].box, typed)
    assert (tab.form.values, tab.form.rows[0].box.text()) == ([float(typed)], typed)
    answer = float(tab.answer.answer.text().replace(",", ""))
    assert abs(answer - model.predict([float(typed)])[0]) < step / 10


def test_the_report_names_no_rare_category_and_an_export_lists_its_text(open_window, tmp_path):
    app = open_window(Model(customers_file(tmp_path), ignore="age"))  # so town is on an axis
    with app.answering(tmp_path / "report.html"):
        app.menu("Report…")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    figures = b" ".join(map(base64.b64decode, re.findall('base64,([^"]+)', page))).decode()
    assert all(f">{name}<" in figures for name in [*KEPT, "(rare)"])
    assert not re.search(SECRETS, page + figures, re.IGNORECASE)

    with app.answering(tmp_path / "network.py"):
        app.menu("Python file…")
    assert 'Categories of town: "Ayr", "Ely", "Rye"' in app.message()


@pytest.mark.parametrize("tick", ["x", "1"])
def test_a_tick_box_is_learned_and_can_be_left_empty(open_window, tmp_path, tick):
    rows = [(n * 37 % 101, tick * (n % 2), n * 37 % 101 + 200 * (n % 2)) for n in range(200)]
    model = Model(written(tmp_path / "houses.csv", ["area", "garage", "price"], rows))
    model.train()
    app = open_window(model)
    tab = app.turn_to("Predict")
    app.type(tab.form.rows[0].box, 50)
    for title, price in ("empty", 50), (tick, 250):
        app.choose(tab.form.rows[1].box, title)
        assert float(tab.answer.answer.text()) == pytest.approx(price, abs=12)


def test_a_space_within_a_typed_category_does_not_start_training(open_window, tmp_path):
    rows = [(["Agree", "Not at all", "Not sure"][n % 3], n % 3 + n / 90) for n in range(60)]
    app = open_window(Model(written(tmp_path / "survey.csv", ["view", "mark"], rows)))
    choice = app.turn_to("Predict").form.rows[0].box
    choice.setFocus()
    app.press("N, O, T, Space")
    app.press("S")
    assert (choice.currentText(), app.document.player.playing) == ("Not sure", False)
