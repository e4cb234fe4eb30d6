import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from mlpstudio import Model, load
from mlpstudio_app.importing.columns import KIND, ROLE


@pytest.fixture
def pets(tmp_path):
    random, lines = np.random.default_rng(0), ["Our pets", "", "id;weight;coat;floor;animal"]
    for row in range(80):
        weight = f"{random.normal(20 if row % 2 else 4, 1):.1f}".replace(".", ",")
        coat = random.choice(["short", "long", "NA"])
        lines.append(f"{row + 1};{weight};{coat};{row % 3};{'émeu' if row % 2 else '<b>cat</b>'}")
    (tmp_path / "pets.csv").write_text("\n".join(lines), "cp1252")
    return tmp_path / "pets.csv"


def pick(app, dialog, line, place, text):
    columns = dialog.columns
    app.click(columns.viewport(), columns.visualRect(columns.cells.index(line, place)).center())
    [action] = [each for each in columns.menu.actions() if each.text() == text]
    app.click(columns.menu, columns.menu.actionGeometry(action).center())


def test_a_dropped_file_trains_after_one_click(open_window, pets):
    app, dropped = open_window(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(pets)])
    rest = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0)

    def look_and_train(dialog):
        assert dialog.heading.text() == "pets.csv: 80 rows, 5 columns"
        roles = [dialog.columns.text_at(line, ROLE).split()[0] for line in range(5)]
        assert roles == ["ignored", "input", "input", "input", "target"]
        assert "Our pets" in dialog.notes.toPlainText()
        app.click(dialog.train)

    app.player.set_speed(np.inf)
    with app.answering(look_and_train):
        QApplication.sendEvent(app.window, QDragEnterEvent(QPointF(600, 300), *rest))
        QApplication.sendEvent(app.window, QDropEvent(QPointF(600, 300), *rest))
    app.wait_until_still()
    assert app.model.predict({"weight": 21, "coat": "long", "floor": 0}).tolist() == ["émeu"]
    assert app.document.path is None


def test_every_guess_can_be_overruled(open_window, pets):
    app = open_window()

    def overrule(dialog):
        pick(app, dialog, 3, KIND, "category")
        pick(app, dialog, 0, ROLE, "input")
        assert dialog.columns.text_at(2, KIND).startswith("3 categories")
        pick(app, dialog, 2, KIND, "Marks such as NA are labels here")
        app.click(dialog.more)
        app.type(dialog.options.controls["skip_footer"], 10)
        app.choose(dialog.task, "a number")
        assert "holds text" in dialog.problem.text()
        assert not dialog.train.isEnabled()
        app.choose(dialog.target, "weight")
        app.click(dialog.use)

    with app.answering(pets, overrule):
        app.click(app.window.designer.data.open_table)
    schema = app.model.dataset.schema
    assert (len(app.model.dataset), schema.targets, schema.classes) == (70, ("weight",), ())
    assert {each.name: len(each.categories) for each in schema.inputs} == {
        "id": 0,
        "coat": 2,
        "floor": 3,
        "animal": 2,
    }


def test_pasted_cells_with_two_targets_and_a_validation_file(open_window, tmp_path):
    (tmp_path / "more.csv").write_text("C,B,A\n" + "".join(f"{n}.5,{n}.2,{n}\n" for n in range(7)))
    app = open_window()
    cells = "".join(f"{n % 17}.1\t{n}.25\t{n * n}.5\n" for n in range(40))
    QApplication.clipboard().setText("a\tb\tc\n" + cells)

    def choose(dialog):
        pick(app, dialog, 1, ROLE, "target")
        with app.answering(tmp_path / "more.csv"):
            app.click(dialog.validation)
        app.click(dialog.use)

    with app.answering(choose):
        app.press("Ctrl+V")
    assert app.model.dataset.schema.targets == ("b", "c")
    assert (len(app.model.split.train), len(app.model.split.validation)) == (40, 7)


def test_a_web_page_is_refused_and_a_cancelled_preview_changes_nothing(open_window, pets, tmp_path):
    (tmp_path / "page.csv").write_text("<!DOCTYPE html><html><body>404</body></html>")
    app = open_window()
    before = app.model
    app.window.files.open(tmp_path / "page.csv")
    assert "web page" in app.message()
    with app.answering(lambda dialog: dialog.reject()):
        app.window.files.open(pets)
    assert app.model is before


def test_an_export_from_the_menu_answers_as_the_saved_network(open_window, pets, tmp_path):
    app = open_window(Model(pets))
    app.train()
    app.document.save(tmp_path / "pets.mlp")
    with app.answering(tmp_path / "exported"):
        app.menu("Python file…")
    exported, row = {}, {"weight": 12.3, "coat": "short", "floor": 1}
    exec((tmp_path / "exported.py").read_text("utf-8"), exported)
    expected = load(tmp_path / "pets.mlp").probabilities(row)[0]
    assert list(exported["probabilities"](row).values()) == pytest.approx(expected)
