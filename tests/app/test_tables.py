import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from mlpstudio import Model, load
from mlpstudio.analysis.metrics import ClassScores
from mlpstudio_app.importing.columns import KIND, ROLE
from mlpstudio_app.workspaces.evaluate.page import verdict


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


def test_a_missing_code_can_be_kept_and_another_named(open_window, tmp_path):
    app, path = open_window(), tmp_path / "air.csv"
    rows = [f"{-200 if i % 9 == 0 else i + 0.5},{i % 7},{i * 1.5}" for i in range(27)]
    path.write_text("\n".join(["dust,pulse,ozone", *rows]))

    def overrule(dialog):
        assert [each.missing for each in dialog.draft.table.columns] == [3, 0, 0]
        assert dialog.keep_codes.text() == "Keep -200 as a value"
        app.click(dialog.keep_codes)
        assert not dialog.keep_codes.isVisible()
        pick(app, dialog, 1, KIND, "0 means missing")
        app.click(dialog.use)

    with app.answering(path, overrule):
        app.click(app.window.designer.data.open_table)
    assert np.isnan(app.model.dataset.x).sum(axis=0).tolist() == [0, 4]


def test_every_guess_can_be_overruled(open_window, pets):
    app = open_window()

    def overrule(dialog):
        pick(app, dialog, 3, KIND, "category")
        pick(app, dialog, 0, ROLE, "input")
        assert dialog.columns.text_at(2, KIND).startswith("3 categories")
        pick(app, dialog, 2, KIND, "Marks such as NA are labels here")
        assert dialog.more.isChecked()  # The file is not Unicode, so its encoding is on show.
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
            app.choose(dialog.split.validation, "a second file…")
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


def test_notes_stay_readable_and_the_target_can_be_changed_later(open_window, pets):
    app = open_window()

    def first(dialog):
        pick(app, dialog, 3, KIND, "category")
        app.click(dialog.use)

    def second(dialog):
        app.choose(dialog.target, "weight")
        app.click(dialog.use)

    assert not app.turn_to("Data").change.isVisible()
    with app.answering(first):
        app.window.files.open(pets)
    app.document.edit("Hold out more", {"data.validation_share": 0.4})
    tab = app.turn_to("Data")
    assert "Our pets" in tab.notes.toPlainText() and 'Left out "id"' in tab.notes.toPlainText()
    with app.answering(second):
        app.click(tab.change)
    schema = app.model.dataset.schema
    assert schema.targets == ("weight",) and schema.inputs[1].categories == ("0", "1", "2")
    app.document.undo_stack.undo()
    app.qtbot.waitUntil(lambda: 'Predicting "animal"' in tab.notes.toPlainText())


def test_typed_values_are_read_as_the_tables_own_cells(open_window, tmp_path):
    lines = "".join(f"{40 + n} kg,{50 + n}%,{1000 + 7 * n},{n}.5\n" for n in range(30))
    (tmp_path / "a.csv").write_text("weight,share,pay,y\n" + lines)
    app = open_window(Model(tmp_path / "a.csv"))
    form = app.turn_to("Predict").form
    for index, text in (0, "60kg"), (0, "130lb"), (1, "80"), (2, "1,250"):
        app.type(form.rows[index].box, text)
    assert form.values == [60, 0.8, 1250]
    assert [each.box.text() for each in form.rows.values()] == ["60 kg", "80%", "1250"]


def test_another_sheet_of_a_workbook_can_be_answered(open_window, pets, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        for name, weights in ("Old", [4, 5, 3, 9, 8, 7]), ("New", [21, 19]):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["weight", "coat", "floor"])
            for row, weight in enumerate(weights, 1):
                sheet.write_row(row, 0, [weight, "long", row % 3])
    app = open_window(Model(pets))
    card = app.turn_to("Predict").file
    with app.answering(tmp_path / "new.xlsx"):
        app.click(card.open)
    app.choose(card.sheets, "New")
    assert (card.sheet.cells.count, card.sheet.text_at(0, 2)) == (2, "21")


def test_the_verdict_claims_no_more_than_the_rows_show():
    def on(rows):
        actual = np.arange(rows) % 2
        return ClassScores(np.arange(rows), actual, np.eye(2)[actual])

    assert "about as well" in verdict(0.95, 0.9, 0.55, on(20))
    assert "beats" in verdict(0.95, 0.9, 0.55, on(200))
    assert "Too few" in verdict(0.9, 0.5, 0.0, on(3))
