"""The threshold in Evaluate, and scoring a file in Predict."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from mlpstudio import Model
from mlpstudio_app.plots.boundary import BoundaryPlot
from support import written


def strokes(path, rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2)).round(3)
    y = np.where(x.sum(axis=1) + random.logistic(size=rows) > 3.7, "yes", "no")
    cells = [[str(at), *map(str, row), label] for at, (row, label) in enumerate(zip(x, y), 1)]
    return written(path, ["id", "age", "sugar", "stroke"], cells), x, y


@pytest.fixture
def app(open_window, tmp_path):
    path, *_ = strokes(tmp_path / "old.csv", 1200, 0)
    model = Model(path, target="stroke", hidden=(4,), ramps=0, learning_rate=0.02, epochs=10)
    model.train()
    return open_window(model)


def test_the_matrix_follows_the_dragged_threshold_which_is_one_undo_step(app):
    model, tab = app.model, app.turn_to("Evaluate")
    app.qtbot.waitUntil(lambda: not tab.busy)
    page, corner = tab.page, app.window.transport.score
    slider, usual, before = page.threshold.slider, page.matrix.counts, corner.value.text()
    assert corner.caption.text() == page.scores.text_at(0, 0) == "Balanced accuracy"
    assert before == page.scores.text_at(0, 1)
    handle = QPoint(round(slider.width() * slider.value() / slider.maximum()), slider.height() // 2)
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=handle)
    for further in 20, 45:
        QTest.mouseMove(slider, handle + QPoint(further, 0))
    assert page.matrix.counts[:, 1].sum() < usual[:, 1].sum()
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=handle + QPoint(45, 0))
    assert app.model is model and model.history.epochs == 10
    chances = model.probabilities(model.dataset.x[model.split.validation])[:, 1]
    assert page.matrix.counts[:, 1].sum() == np.sum(chances > model.project.decision.threshold)
    app.qtbot.waitUntil(lambda: corner.value.text() == page.scores.text_at(0, 1) != before)
    app.press("Ctrl+Z")
    app.qtbot.waitUntil(lambda: np.array_equal(page.matrix.counts, usual))
    assert model.project.decision.threshold is None


def test_the_boundary_lies_at_the_threshold(app):
    app.document.edit("Change threshold", {"decision.threshold": 0.2})
    [plot] = [each for each in app.tab.findChildren(BoundaryPlot) if each.isVisible()]
    on_the_line = np.column_stack(plot.border.getData())
    assert app.model.probabilities(on_the_line)[:, 1] == pytest.approx(0.2, abs=0.01)


def test_predict_scores_a_file_with_the_target_and_saves_bare_answers(app, tmp_path):
    path, x, y = strokes(tmp_path / "new.csv", 300, 1)
    card, answers = app.turn_to("Predict").file, app.model.predict(x)
    with app.answering(path):
        app.click(card.open)
    assert card.judged.isVisible()
    assert card.judged.measures.text_at(1, 1) == f"{np.mean(answers == y):.1%}"
    app.choose(card.kept, "Only id and the answer")
    with app.answering(tmp_path / "out.csv"):
        app.click(card.save)
    expected = ["id,stroke", *(f"{at},{label}" for at, label in enumerate(answers, 1))]
    assert (tmp_path / "out.csv").read_text().splitlines() == expected
