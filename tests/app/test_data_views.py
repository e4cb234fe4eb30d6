"""The Data, Evaluate and Predict tabs."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from mlpstudio import Model


def trained(name, epochs):
    model = Model(name)
    model.train(epochs)
    return model


def evaluated(app):
    tab = app.turn_to("Evaluate")
    app.qtbot.waitUntil(lambda: not tab.busy and bool(tab.page.importance.bars.bars))
    return tab


def test_the_data_tab_shows_rows_charts_and_balance(open_window):
    app = open_window(Model("wine"))
    tab, dataset = app.turn_to("Data"), app.model.dataset
    assert [bar.length for bar in tab.balance.bars] == [59, 71, 48]
    assert tab.table.text_at(0, 3) == "14.23"
    app.click(tab.table.viewport(), tab.table.visualRect(tab.table.cells.index(0, 4)).center())
    assert tab.column.choice.currentText() == dataset.schema.input_names[1]
    app.qtbot.waitUntil(lambda: tab.column.histogram.across.column.name == "malic acid")
    assert tab.column.histogram.histogram.counts.sum(axis=1).tolist() == [59, 71, 48]
    app.click(tab.column.chips.buttons[tab.column.line])
    assert tab.column.line.line.yData.tolist() == dataset.x[:, 1].tolist()
    app.click(tab.column.chips.buttons[tab.column.dots])
    assert sorted(tab.column.dots.dots.data["x"]) == sorted(dataset.x[:, 1])
    app.choose(tab.scatter.up, dataset.schema.input_names[2])
    assert sorted(tab.scatter.plot.dots.data["y"]) == sorted(dataset.x[:, 2])


def test_a_cell_of_the_confusion_matrix_lists_its_rows(open_window):
    model = trained("iris", 3)
    rows = model.split.validation
    actual = np.array(model.dataset.class_names)[model.dataset.y[rows]]
    predicted = model.predict(model.dataset.x[rows])
    confused = rows[(actual == "versicolor") & (predicted == "virginica")]
    app = open_window(model)
    page = evaluated(app).page
    assert page.scores.text_at(0, 1) == f"{(actual == predicted).mean():.1%}"
    app.click(page.matrix, page.matrix.cell(1, 2).center().toPoint())
    assert page.rows.rows.tolist() == confused.tolist()
    assert page.matrix.counts[1, 2] == len(confused) > 0
    app.click(app.tab.rival.buttons[2])
    assert np.count_nonzero(page.matrix.counts.sum(axis=0)) == 1


def test_regression_scores_are_in_the_targets_units_and_test_rows_are_optional(open_window):
    model = trained("three_inputs", 10)
    rows = model.split.validation
    errors = model.predict(model.dataset.x[rows]) - model.dataset.y[rows, 0]
    app = open_window(model)
    tab = evaluated(app)
    assert float(tab.page.scores.text_at(2, 1)) == pytest.approx(np.abs(errors).mean(), rel=1e-3)
    assert tab.page.rows.rows[0] == rows[np.abs(errors).argmax()]
    assert [bar.name for bar in tab.page.importance.bars.bars] == ["x3", "x1", "x2"]
    app.click(tab.set_aside)
    app.click(tab.part.buttons["test"])
    assert tab.count.text().startswith("150 rows")


def test_a_typed_row_gets_the_models_answer_and_a_wild_value_is_named(open_window):
    app = open_window(trained("iris", 100))
    tab = app.turn_to("Predict")
    for index, value in enumerate([5.1, 3.5, 1.4, 0.2]):
        app.type(tab.form.rows[index].box, value)
    assert tab.answer.answer.text() == "setosa"
    expected = app.model.probabilities([5.1, 3.5, 1.4, 0.2])[0]
    assert [bar.length for bar in tab.answer.bars.bars] == pytest.approx(expected)
    assert not tab.answer.note.isVisible()
    app.type(tab.form.rows[2].box, 140)
    assert "petal length" in tab.answer.note.text()


def oval(x, y, across, down, start=0.0, end=1.0):
    turns = 2 * np.pi * np.linspace(start, end, 14)
    return list(zip(x + across * np.sin(turns), y - down * np.cos(turns)))


DIGITS = {
    "0": [oval(50, 50, 20, 33)],
    "1": [[(50, 15), (50, 85)]],
    "2": [[*oval(48, 32, 18, 16, -0.25, 0.35), (30, 82), (72, 82)]],
    "3": [oval(48, 33, 18, 16, -0.2, 0.5) + oval(48, 66, 20, 17, 0, 0.7)],
    "4": [[(52, 15), (28, 60), (72, 60)], [(60, 35), (58, 85)]],
    "5": [[(68, 18), (36, 18), (33, 47), *oval(48, 64, 19, 19, -0.05, 0.68)]],
    "6": [[(58, 15), (40, 35), *oval(50, 67, 18, 17, 0.75, -0.25)]],
    "7": [[(30, 18), (70, 18), (45, 85)], [(38, 52), (72, 52)]],
    "8": [oval(50, 33, 15, 16), oval(50, 66, 17, 17)],
    "9": [[*oval(49, 33, 17, 16, 0.25, -0.75), (66, 60), (58, 84), (38, 84)]],
}


def test_drawn_digits_are_recognised(open_window):
    app = open_window(trained("digits", 40))
    tab, read = app.turn_to("Predict"), []
    scale = tab.pad.square.width() / 130  # small and off centre
    for strokes in DIGITS.values():
        app.click(tab.drawing.clear)
        assert tab.answer.answer.text() == "–"
        for stroke in strokes:
            points = (QPoint(round(x * scale), round(y * scale)) for x, y in stroke)
            app.drag(tab.pad, *(tab.pad.square.topLeft().toPoint() + each for each in points))
        read.append(tab.answer.answer.text())
    assert sum(a == b for a, b in zip(read, DIGITS)) >= 9, read


def test_a_whole_file_is_answered_and_saved_with_its_own_columns(open_window, tmp_path):
    app = open_window(trained("moons", 60))
    card = app.turn_to("Predict").file
    (tmp_path / "short.csv").write_text("name,x1\nAda,1\nBo,2\n")
    with app.answering(tmp_path / "short.csv"):
        app.click(card.open)
    assert 'lacks the column "x2"' in app.message()
    (tmp_path / "new.csv").write_text("name, X2 ,x1\nAda,2.2,-1.5\nBo,-2.2,1.5\n")
    with app.answering(tmp_path / "new.csv"):
        app.click(card.open)
    assert [card.sheet.text_at(line, 0) for line in (0, 1)] == ["0", "1"]
    with app.answering(tmp_path / "out"):
        app.click(card.save)
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["prediction"]) for row in saved] == [("Ada", "0"), ("Bo", "1")]
