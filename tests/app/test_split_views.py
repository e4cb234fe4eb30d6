import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mlpstudio import Model, save
from mlpstudio_app.importing.columns import ROLE
from mlpstudio_app.plots.date_ticks import date_labels, date_ticks
from mlpstudio_app.widgets.messages import Answer
from split_traps import subjects, written


@pytest.fixture
def visits(tmp_path):
    known, _ = subjects(0)
    return written(tmp_path / "visits.csv", {"ward": np.arange(960) % 12} | known)


def kind_of(model):
    return model.project.data.split, model.project.data.split_by


def roles(dialog):
    return "".join(role[:2] + " " for role in dialog.plan.roles).split()


def test_the_preview_says_why_and_can_be_overruled_as_the_designer_can(open_window, visits):
    app = open_window()

    def overrule(dialog):
        split = dialog.split
        assert (split.kind.currentText(), split.by.currentText()) == ("By group", "subject#")
        assert '80 subjects, named in "subject#"' in split.reason.text()
        app.choose(split.kind, "At random")
        assert "will show a better score" in split.reason.text() and not split.by.isVisible()
        app.choose(split.kind, "By group")
        app.choose(split.by, "ward")
        app.choose(split.test, "15% of the rows")
        assert "160 to test" in dialog.proposal.text()
        app.click(dialog.use)

    with app.answering(overrule):
        app.window.files.open(visits)
    assert kind_of(app.model) == ("group", "ward")
    kind, by = (app.window.designer.findChild(object, f"data.{n}") for n in ("split", "split_by"))
    app.choose(kind, "By time")
    assert kind_of(app.model) == ("time", None) and app.model.split.test.max() == 959
    app.choose(kind, "By group")
    assert kind_of(app.model) == ("group", "subject#") and by.currentText() == "subject#"


def test_test_rows_come_from_a_second_file(open_window, visits):
    app = open_window()

    def choose(dialog):
        with app.answering(
            written(visits.with_name("new.csv"), {"ward": [3] * 1500} | subjects(0)[1])
        ):
            app.choose(dialog.split.test, "a second file…")
        assert dialog.split.test.currentText() == "new.csv"
        app.click(dialog.use)

    with app.answering(choose):
        app.window.files.open(visits)
    assert [len(rows) for rows in app.model.split] == [672, 288, 1500]


def test_undoing_a_run_does_not_make_its_validation_rows_fit_for_testing(open_window):
    app = open_window(Model("iris"))
    app.document.edit("Seed", {"data.seed": 5, "data.validation_share": 0.6})
    app.model.train(1)
    validated = set(app.model.split.validation)
    app.document.undo_stack.undo()
    app.click(app.turn_to("Evaluate").set_aside)
    assert len(app.model.split.test) and validated.isdisjoint(app.model.split.test)


def test_shift_click_gives_a_range_of_columns_one_use(open_window, visits):
    app = open_window()

    def ignore_four(dialog):
        columns = dialog.columns

        def click(line, place, keys=Qt.KeyboardModifier.NoModifier):
            at = columns.visualRect(columns.cells.index(line, place)).center()
            QTest.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, keys, at)

        def pick(text):
            [action] = [each for each in columns.menu.actions() if each.text() == text]
            app.click(columns.menu, columns.menu.actionGeometry(action).center())

        click(3, 0)
        click(6, 0, Qt.KeyboardModifier.ShiftModifier)
        pick("ignored (4 columns)")
        assert roles(dialog) == ["in", "ig", "in", "ig", "ig", "ig", "ig", "in", "ta"]
        click(4, ROLE)
        pick("input (4 columns)")
        assert roles(dialog).count("ig") == 1
        dialog.reject()

    with app.answering(ignore_four):
        app.window.files.open(visits)


@pytest.mark.parametrize("table", ["beside", "elsewhere", "lost"])
def test_a_reopened_network_can_change_its_columns(open_window, visits, table):
    model = Model(visits, target="dose", ignore="ward,e", test_share=0.1, epochs=1)
    save(model, saved := visits.with_name("n.mlp"))
    moved = visits if table == "beside" else visits.rename(visits.with_name("moved.csv"))
    app = open_window()
    app.window.files.open(saved)

    def change(dialog):
        every = ["ig", "ig", "ta", "in", "in", "in", "in", "ig", "in"]
        assert roles(dialog) == (every[1:7] + every[8:] if table == "lost" else every)
        app.choose(dialog.target, "level")
        app.click(dialog.use)

    def press(answer):
        return lambda box: app.click(box.button(answer))

    first = {"beside": [], "elsewhere": [press(Answer.Open), moved], "lost": [press(Answer.No)]}
    with app.answering(*first[table], change):
        app.click(app.turn_to("Data").change)
    schema = app.model.dataset.schema
    assert (schema.targets, schema.input_names) == (("level",), ["dose", *"abcd"])
    assert np.array_equal(app.model.split.parts(), model.split.parts())
    assert schema.origin.files.tables


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("1987-05-03", "2013-01-01", ["1990", "2000", "2010"]),
        ("2020-11-20", "2021-10-05", ["Jan 2021", "Apr 2021", "Jul 2021", "Oct 2021"]),
        ("2023-12-20", "2024-01-09", ["25 Dec 2023", "1 Jan 2024", "8 Jan"]),
        ("2024-03-01T10", "2024-03-02T07", ["1 Mar 12:00", "18:00", "2 Mar 00:00", "06:00"]),
    ],
)
def test_date_ticks_are_round(first, last, labels):
    low, high = np.array([first, last], "M8[h]").astype(float) / 24
    step, ticks = date_ticks(low, high, (high - low) / 4)
    assert date_labels(ticks, step) == labels
